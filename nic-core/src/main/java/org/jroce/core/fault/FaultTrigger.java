package org.jroce.core.fault;

import java.util.random.RandomGenerator;

/** Decides which of the packets that a fault selects are harmed: every Nth of them, and those only by chance. */
public final class FaultTrigger {
    private final long every;
    private final double probability;
    private final RandomGenerator random;
    private long packetsSeen;

    public FaultTrigger(long every, double probability, RandomGenerator random) {
        this.every = every;
        this.probability = probability;
        this.random = random;
    }

    /** Call this once for each selected packet. */
    public boolean fires() {
        if (++packetsSeen < every) {
            return false;
        }
        packetsSeen = 0;
        return random.nextDouble() < probability;
    }
}
