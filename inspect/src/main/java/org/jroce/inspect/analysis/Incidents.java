package org.jroce.inspect.analysis;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jroce.inspect.capture.CaptureRecord;
import org.jroce.inspect.drawing.FrameEvent;
import org.jspecify.annotations.Nullable;

/** The first incidents of a capture. The rest are only counted. */
final class Incidents {
    static final int MAX_KEPT = 1000;

    private final List<Incident> kept = new ArrayList<>();
    private final @Nullable RecentFrames recentFrames;
    private long total;

    /** @param recentFrames null if no page is to be drawn */
    Incidents(@Nullable RecentFrames recentFrames) {
        this.recentFrames = recentFrames;
    }

    void add(Incident incident) {
        total++;
        // A NAK and a bad ICRC show in the packet itself, and each Go-Back-N resend is drawn, with an incident or not.
        FrameEvent event = switch (incident.kind) {
            case GAP -> FrameEvent.GAP;
            case LATE -> FrameEvent.LATE;
            case DUPLICATE -> FrameEvent.DUPLICATE;
            case TIMEOUT -> FrameEvent.TIMEOUT;
            case TRIMMED -> FrameEvent.TRIMMED;
            case SELECTIVE_RESEND -> FrameEvent.RESEND;
            default -> null;
        };
        if (event != null) {
            draw(event, incident, incident.packets, incident.frame);
        }
        if (kept.size() < MAX_KEPT) {
            kept.add(incident);
        }
    }

    /** Draws the event in this frame, at the incident's PSN. */
    void draw(FrameEvent event, Incident incident, long packets, long frame) {
        if (recentFrames != null) {
            recentFrames.onVerdict(new RecentFrames.FrameVerdict(
                    event, incident.stream, incident.sequence, packets, frame, incident.timeNs));
        }
    }

    /** Draws a packet as one that continues a resend. */
    void drawResent(ObservedStream stream, long sequence, CaptureRecord record) {
        if (recentFrames != null) {
            recentFrames.onVerdict(
                    new RecentFrames.FrameVerdict(null, stream, sequence, 1, record.number(), record.timeNs()));
        }
    }

    /** @param count how many they are, with those that were not kept */
    void withdraw(Predicate<Incident> which, long count) {
        kept.removeIf(which);
        total -= count;
    }

    long total() {
        return total;
    }

    Stream<Finding> findings() {
        return kept.stream().map(Incident::toFinding);
    }
}
