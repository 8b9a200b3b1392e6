package org.jroce.cc;

import org.jroce.core.address.MacAddress;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.PauseFrame;
import org.jroce.core.wire.TrafficClass;

/** The pauses that this end of a cable wants. XOFF asks for the longest pause, again and again, until XON ends it. */
public final class PauseRequests {
    private final MacAddress source;
    private final long refreshNs;
    private final PauseFrame pause = new PauseFrame();
    private int wanted;
    private int announced;
    private long nextRefreshNs = Time.NEVER;

    public PauseRequests(MacAddress source, double rateBps) {
        this.source = source;
        // Refresh after half of the pause, so that the frame arrives in time even if it waits behind another.
        this.refreshNs = PauseFrame.durationNs(PauseFrame.MAX_QUANTA, rateBps) / 2;
    }

    public void xoff(int priorities) {
        wanted |= priorities;
    }

    public void xon(int priorities) {
        wanted &= ~priorities;
    }

    /** Makes a frame due that resumes those of the priorities for which no pause is wanted. */
    public void repeatXon(int priorities) {
        announced |= priorities & ~wanted;
    }

    public int wanted() {
        return wanted;
    }

    /** When the next frame should leave; a time that has passed means now. */
    public long dueNs() {
        return wanted == announced ? nextRefreshNs : 0;
    }

    /** Builds the frame that is due. The view is good until the frame's memory is used again. */
    public PauseFrame write(Frame frame, long nowNs) {
        pause.layOut(frame, source);
        for (int priority = 0; priority < TrafficClass.PRIORITIES; priority++) {
            if (((wanted | announced) >> priority & 1) != 0) {
                pause.quanta(priority, (wanted >> priority & 1) != 0 ? PauseFrame.MAX_QUANTA : 0);
            }
        }
        announced = wanted;
        nextRefreshNs = wanted == 0 ? Time.NEVER : nowNs + refreshNs;
        return pause;
    }
}
