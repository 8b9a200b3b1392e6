package org.jroce.inspect.drawing;

import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.MutableInteger;

/** Chooses the connections that get pictures, and gives each frame to the pictures that it belongs in. */
public final class CaptureDrawings {
    public static final int MAX_CONNECTIONS = 100;
    public static final int MAX_HOST_PAIRS = 20;
    public static final int MAX_ARROWS = 6000;

    /** For each kind of frame in a plot. The plots of a page with many connections are coarser, to keep it small. */
    private static final int MAX_SPOTS = 2000;

    private static final int MAX_SPOTS_OF_MANY = 400;
    private static final int MANY_CONNECTIONS = 20;

    private final PsnPlot overview = new PsnPlot();
    private final NavigableMap<Integer, Drawing> connections = new TreeMap<>();
    private final Map<LadderEnds, Ladders> hostPairs = new LinkedHashMap<>();
    private final Int2ObjectHashMap<Interest> interests = new Int2ObjectHashMap<>();
    private final MutableInteger spareArrows = new MutableInteger(MAX_ARROWS);
    private boolean lacksHostPairs;

    /** The pictures of one connection. */
    public record Drawing(PsnPlot plot, Ladders ladders) {}

    /** The names at the top of a ladder. */
    public record LadderEnds(String left, String right) {}

    /** Why a connection deserves its pictures, from the weakest reason to the strongest. */
    private enum Interest {
        NONE,
        CONGESTION,
        FAULT,
        NAMED_BY_FINDING;

        static Interest in(DrawnFrame frame) {
            if (frame.isNamed) {
                return NAMED_BY_FINDING;
            }
            return frame.events.isEmpty()
                    ? NONE
                    : frame.events.iterator().next().isFault() ? FAULT : CONGESTION;
        }
    }

    /** The events of the whole capture, also those of the connections that have no picture. */
    public PsnPlot overview() {
        return overview;
    }

    /** By their numbers. */
    public NavigableMap<Integer, Drawing> connections() {
        return connections;
    }

    public Map<LadderEnds, Ladders> hostPairs() {
        return hostPairs;
    }

    /** Whether there were more than {@link #MAX_HOST_PAIRS}. */
    public boolean lacksHostPairs() {
        return lacksHostPairs;
    }

    /**
     * Announces a frame that will be added. If there is no room for its connection, that may take the place of a duller
     * one. The earlier this is known, the more of the frames before it are drawn.
     */
    public void expect(int connection, DrawnFrame frame) {
        Interest interest = Interest.in(frame);
        Interest before = interests.get(connection);
        if (before != null && before.compareTo(interest) >= 0) {
            return;
        }
        interests.put(connection, interest);
        connections.computeIfAbsent(connection, key -> new Drawing(new PsnPlot(), new Ladders(spareArrows)));
        if (connections.size() > MAX_CONNECTIONS) {
            Comparator<Integer> dullestFirst = Comparator.<Integer, Interest>comparing(
                            number -> interests.getOrDefault(number.intValue(), Interest.NONE))
                    .thenComparing(number -> number != connection);
            connections.remove(Collections.min(connections.descendingKeySet(), dullestFirst));
        }
    }

    public void add(int connection, DrawnFrame frame) {
        expect(connection, frame);
        overview.addEvents(frame, 0, MAX_SPOTS);
        Drawing drawing = connections.get(connection);
        if (drawing == null) {
            return;
        }
        drawing.ladders.add(frame);
        // A pause is in one connection's ladder, but it stops them all. The plots take it from the overview.
        if (!frame.events.contains(FrameEvent.PAUSE) && !frame.events.contains(FrameEvent.RESUME)) {
            drawing.plot.add(frame, maxSpots());
        }
    }

    /** Adds the events of a frame that was itself added long ago, and so is too late for a ladder. */
    public void addEvents(int connection, DrawnFrame frame) {
        expect(connection, frame);
        overview.addEvents(frame, 0, MAX_SPOTS);
        Drawing drawing = connections.get(connection);
        if (drawing != null) {
            drawing.plot.relativePsns.accept(frame.relativePsn);
            drawing.plot.addEvents(frame, frame.relativePsn, maxSpots());
        }
    }

    /** Adds a frame that belongs to no connection. */
    public void add(String source, String destination, DrawnFrame frame) {
        overview.addEvents(frame, 0, MAX_SPOTS);
        LadderEnds reverse = new LadderEnds(destination, source);
        frame.goesRight = !hostPairs.containsKey(reverse);
        LadderEnds ends = frame.goesRight ? new LadderEnds(source, destination) : reverse;
        if (hostPairs.containsKey(ends) || hostPairs.size() < MAX_HOST_PAIRS || frame.isNamed) {
            hostPairs.computeIfAbsent(ends, key -> new Ladders(spareArrows)).add(frame);
        } else {
            lacksHostPairs = true;
        }
    }

    /** Is called after the last frame. */
    public void finish() {
        connections.values().forEach(drawing -> drawing.plot.mergeDownTo(maxSpots()));
    }

    private int maxSpots() {
        return connections.size() > MANY_CONNECTIONS ? MAX_SPOTS_OF_MANY : MAX_SPOTS;
    }
}
