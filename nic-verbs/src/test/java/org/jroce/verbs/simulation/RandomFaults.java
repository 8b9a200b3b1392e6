package org.jroce.verbs.simulation;

import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jroce.core.fault.Action;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.verbs.Transport;
import org.jroce.verbs.VirtualLink;

/**
 * Chooses faults at random for one direction of a link, but no more for an RC flow than its retries can repair. A harsh
 * link has no such limit for packets of selective repeat, and may reorder all of them.
 */
final class RandomFaults implements Predicate<Frame> {
    static final long LONGEST_DELAY_NS = 3 * Time.MILLISECOND_NS;

    private final VirtualLink link;
    private final SimulatedHost destination;
    private final LongSupplier clock;
    private final SplittableRandom random;
    private final double faultChance;
    private final double markChance;
    private final boolean isHarsh;
    private final long jitterNs;
    private final Packet packet = new Packet();

    RandomFaults(
            VirtualLink link, SimulatedHost destination, LongSupplier clock, SplittableRandom random, boolean isHarsh) {
        this.link = link;
        this.destination = destination;
        this.clock = clock;
        this.random = random;
        this.isHarsh = isHarsh;
        this.jitterNs = isHarsh && random.nextBoolean() ? 1 + random.nextLong(100_000) : 0;
        this.faultChance = 0.3 * random.nextDouble();
        this.markChance = random.nextBoolean() ? 0 : 0.2 * random.nextDouble();
    }

    @Override
    public boolean test(Frame frame) {
        packet.parse(frame);
        if (random.nextDouble() < markChance) {
            link.apply(Action.MARK, 0, frame);
        }
        boolean isAnswer = packet.opcode().operation().isResponse() || packet.opcode() == Opcode.FEEDBACK;
        CheckedFlow flow = (isAnswer ? destination.outgoing : destination.incoming)
                .get(packet.bth().destinationQp());
        if (clock.getAsLong() < flow.outageEndNs) {
            return false;
        }
        boolean isUnlimited = flow.transport != Transport.RC || (isHarsh && packet.isSelective());
        if (random.nextDouble() >= faultChance || (!isUnlimited && flow.faultsLeft-- <= 0)) {
            return jitterNs == 0 || !packet.isSelective() || link.apply(Action.DELAY, random.nextLong(jitterNs), frame);
        }
        if (packet.isSelective() && packet.opcode() != Opcode.FEEDBACK && random.nextInt(7) == 0) {
            packet.trim(new Icrc());
            return true;
        }
        return switch (random.nextInt(7)) {
            case 0 -> {
                flow.outageEndNs = clock.getAsLong() + random.nextLong(20_000);
                yield false;
            }
            case 1 -> link.apply(Action.DUPLICATE, randomDelayNs(), frame);
            case 2, 3 -> link.apply(Action.DELAY, randomDelayNs(), frame);
            case 4 -> link.apply(Action.CORRUPT, randomBitOf(frame), frame);
            default -> link.apply(Action.DROP, 0, frame);
        };
    }

    /** Any bit of the frame. Bits are counted from the payload, so those of the headers have negative numbers. */
    private long randomBitOf(Frame frame) {
        return 8L * (random.nextInt(frame.storedLength()) - packet.payloadOffset()) + random.nextInt(8);
    }

    /** From swapping neighbours up to outlasting the ACK timeout. */
    private long randomDelayNs() {
        return random.nextLong(LONGEST_DELAY_NS >> random.nextInt(11));
    }
}
