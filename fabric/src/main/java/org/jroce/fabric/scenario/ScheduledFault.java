package org.jroce.fabric.scenario;

import java.util.List;
import org.jroce.fabric.document.Entry;

/** Something that goes wrong for a time. */
public sealed interface ScheduledFault {
    Span span();

    /** From when, and until when. */
    record Span(long fromNs, long untilNs) {}

    /** @param rerouteNs how long the switches take to route round it, and back */
    record LinkDown(Span span, List<Integer> cables, long rerouteNs) implements ScheduledFault {}

    /** An outage begins at the start of each period. The span's end cuts the last one short. */
    record LinkFlap(Span span, List<Integer> cables, long rerouteNs, long downNs, long periodNs)
            implements ScheduledFault {}

    /** Each cable runs at a share of its own rate, and no faster than the limit, in both directions. */
    record SlowLink(Span span, List<Integer> cables, double share, double limitBps) implements ScheduledFault {
        public double rateBps(double ownBps) {
            return Math.min(share * ownBps, limitBps);
        }
    }

    /**
     * The switches lose what they hold, and their links go down.
     *
     * @param switches numbered from 0, as in the topology's list of them
     * @param cables all of theirs
     */
    record SwitchDown(Span span, List<Integer> switches, List<Integer> cables, long rerouteNs)
            implements ScheduledFault {}

    /** Each frame is lost with this chance, in both directions. */
    record Loss(Span span, List<Integer> cables, double rate) implements ScheduledFault {}

    /** The hosts take no frames, so their NICs pause the switch without end. */
    record PauseStorm(Span span, List<Integer> hosts) implements ScheduledFault {}

    static ScheduledFault of(Entry entry, Nodes nodes) {
        return new FaultReader(entry, nodes).read();
    }
}
