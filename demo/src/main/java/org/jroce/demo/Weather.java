package org.jroce.demo;

import java.util.SplittableRandom;
import org.jroce.core.link.FaultLink;
import org.jroce.core.link.Link;

/** The faults on the demo's link. The demo changes them as it goes, and both NICs' threads read them. */
final class Weather {
    private volatile double lossProbability;
    private volatile double markProbability;

    void set(double lossProbability, double markProbability) {
        this.lossProbability = lossProbability;
        this.markProbability = markProbability;
    }

    /** Subjects what one NIC sends to the weather. */
    Link applyTo(Link link, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        return new FaultLink(link, packet -> {
            double draw = random.nextDouble();
            if (draw < lossProbability) {
                return FaultLink.Fate.DROP;
            }
            return 1 - draw <= markProbability ? FaultLink.Fate.MARK_CE : FaultLink.Fate.DELIVER;
        });
    }
}
