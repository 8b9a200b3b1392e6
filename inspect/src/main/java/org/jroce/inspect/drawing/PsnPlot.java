package org.jroce.inspect.drawing;

import java.util.EnumMap;
import java.util.LongSummaryStatistics;
import java.util.Map;

/** The packets and the events of a connection over time, or only the events of a whole capture. */
public final class PsnPlot {
    public final Map<DrawnFrame.Role, Spots> packets = new EnumMap<>(DrawnFrame.Role.class);
    public final Map<FrameEvent, Spots> events = new EnumMap<>(FrameEvent.class);
    public final LongSummaryStatistics timesNs = new LongSummaryStatistics();
    public final LongSummaryStatistics relativePsns = new LongSummaryStatistics();

    void add(DrawnFrame frame, int maxSpots) {
        DrawnFrame.Role role = frame.role;
        if (role != null) {
            relativePsns.accept(frame.relativePsn);
            packets.computeIfAbsent(role, key -> new Spots())
                    .add(frame.number, frame.timeNs, frame.relativePsn, maxSpots);
        }
        addEvents(frame, frame.relativePsn, maxSpots);
    }

    void addEvents(DrawnFrame frame, long relativePsn, int maxSpots) {
        timesNs.accept(frame.timeNs);
        for (FrameEvent event : frame.events) {
            events.computeIfAbsent(event, key -> new Spots())
                    .add(frame.number, frame.timeNs, event.isFault() ? relativePsn : 0, maxSpots);
        }
    }

    void mergeDownTo(int maxSpots) {
        packets.values().forEach(spots -> spots.mergeDownTo(maxSpots));
        events.values().forEach(spots -> spots.mergeDownTo(maxSpots));
    }
}
