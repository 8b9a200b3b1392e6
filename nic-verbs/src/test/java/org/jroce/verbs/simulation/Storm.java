package org.jroce.verbs.simulation;

import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Packet;
import org.jroce.verbs.Transport;
import org.jroce.verbs.VirtualLink;

/** One direction of a link that drops, duplicates, reorders, corrupts, delays and marks. */
final class Storm implements VirtualLink.Weather {
    static final long LONGEST_DELAY_NS = 3 * Time.MILLISECOND_NS;

    private final SimulatedHost destination;
    private final LongSupplier clock;
    private final SplittableRandom random;
    private final double faultChance;
    private final double markChance;
    private final Packet packet = new Packet();

    Storm(SimulatedHost destination, LongSupplier clock, SplittableRandom random) {
        this.destination = destination;
        this.clock = clock;
        this.random = random;
        this.faultChance = 0.3 * random.nextDouble();
        this.markChance = random.nextBoolean() ? 0 : 0.2 * random.nextDouble();
    }

    @Override
    public void apply(byte[] sent, BiConsumer<byte[], Long> deliver) {
        packet.parse(Frame.of(sent));
        if (random.nextDouble() < markChance) {
            packet.markCongestion();
        }
        byte[] frame = packet.frame().toBytes();
        CheckedFlow flow = (packet.opcode().operation().isResponse() ? destination.outgoing : destination.incoming)
                .get(packet.bth().destinationQp());
        if (clock.getAsLong() < flow.outageEndNs) {
            return;
        }
        if (random.nextDouble() >= faultChance || (flow.transport == Transport.RC && flow.faultsLeft-- <= 0)) {
            deliver.accept(frame, 0L);
            return;
        }
        switch (random.nextInt(7)) {
            case 0 -> flow.outageEndNs = clock.getAsLong() + random.nextLong(20_000);
            case 1 -> {
                deliver.accept(frame, 0L);
                deliver.accept(frame, randomDelayNs());
            }
            case 2, 3 -> deliver.accept(frame, randomDelayNs());
            case 4 -> {
                frame[random.nextInt(frame.length)] ^= (byte) (1 << random.nextInt(8));
                deliver.accept(frame, 0L);
            }
            default -> {
                // Lost.
            }
        }
    }

    /** From swapping neighbours up to outlasting the ACK timeout. */
    private long randomDelayNs() {
        return random.nextLong(LONGEST_DELAY_NS >> random.nextInt(11));
    }
}
