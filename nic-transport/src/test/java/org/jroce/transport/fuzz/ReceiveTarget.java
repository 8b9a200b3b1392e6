package org.jroce.transport.fuzz;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.transport.queue.Verb;

/**
 * The fuzz target for the receive path: {@code tools/fuzz receive}. An input is two bytes of {@link Victim} options and
 * then {@link Step}s. {@link ReceiveSeeds} writes the same format.
 */
public final class ReceiveTarget {
    // A frame's flags. With none set it is repaired, and the engine runs at once.
    static final int KEEP_LENGTHS = 1;
    static final int KEEP_CHECKSUMS = 2;
    static final int BATCHED = 4;
    static final int MARKED = 8;
    static final int NO_ACK_REQUEST = 16;
    static final int PATCHED = 32;
    static final int RESIZED = 64;
    static final int PARTLY_STORED = 128;

    private static final Step[] STEPS = Step.values();
    private static final Verb[] VERBS = Verb.values();
    private static final int MAX_STEPS = 200;

    enum Step {
        /** A frame made from fields, so that one mutation changes one decision. */
        PACKET,
        /** A frame given byte for byte. */
        RAW,
        TIME,
        POST,
        /** The link fills or empties, or reports a backlog. */
        LINK,
        DEREGISTER,
        RECONNECT,
        OFFER,
        /** A {@link #PACKET} with a JETH. */
        NUMBERED,
        FEEDBACK
    }

    private ReceiveTarget() {}

    /**
     * Plays the input twice, with different secrets. What is sent must be the same: that finds a leak of one byte, and
     * is not fooled by an input that holds the secret itself.
     */
    public static void fuzzerTestOneInput(byte[] input) {
        List<byte[]> first = play(input, (byte) 0xA5).link.sent;
        List<byte[]> second = play(input, (byte) 0x5A).link.sent;
        for (int i = 0; i < Math.max(first.size(), second.size()); i++) {
            if (i >= Math.min(first.size(), second.size()) || !Arrays.equals(first.get(i), second.get(i))) {
                throw new AssertionError("sent frame " + i + " depends on secret memory: "
                        + (i < first.size() ? HexFormat.of().formatHex(first.get(i)) : "it is missing"));
            }
        }
    }

    static Victim play(byte[] bytes, byte secret) {
        Input input = new Input(bytes);
        Victim victim = new Victim(input.u16(), secret);
        for (int steps = 0; steps < MAX_STEPS && input.hasMore(); steps++) {
            switch (input.oneOf(STEPS)) {
                case PACKET -> packet(victim, input, false);
                case NUMBERED -> packet(victim, input, true);
                case OFFER -> offer(victim, input);
                case FEEDBACK -> feedback(victim, input);
                case RAW -> arrive(victim, input, input.u8(), input.take(input.u16()));
                case TIME -> victim.pass(1L << input.u8() % 36);
                case POST -> post(victim, input);
                case LINK -> {
                    int state = input.u8();
                    victim.link.full = (state & 1) != 0;
                    victim.link.backlogged = (state & 2) != 0;
                }
                case DEREGISTER -> victim.memory.close();
                case RECONNECT -> victim.reconnect(input.oneOf(FuzzedQp.EXPOSED));
            }
        }
        victim.finish();
        return victim;
    }

    private static void packet(Victim victim, Input input, boolean isNumbered) {
        int flags = input.u8();
        FuzzedQp lane = input.oneOf(FuzzedQp.EXPOSED);
        Victim.Fields fields = new Victim.Fields(
                Opcode.of(input.u8()),
                input.s8(),
                input.u16() % (2 * Victim.MTU),
                input.oneOf(Area.ALL),
                input.s16(),
                Integer.toUnsignedLong(input.s16()),
                input.u8());
        Packet packet = victim.layOut(lane, fields, (flags & MARKED) != 0, (flags & NO_ACK_REQUEST) == 0);
        arrive(
                victim,
                input,
                flags,
                isNumbered
                        ? ExtensionFrames.numbered(packet, input)
                        : packet.frame().toBytes());
    }

    private static void offer(Victim victim, Input input) {
        int flags = input.u8();
        FuzzedQp lane = input.oneOf(FuzzedQp.EXPOSED);
        arrive(victim, input, flags, ExtensionFrames.offer(victim, lane, input.s8(), input.u8()));
    }

    private static void feedback(Victim victim, Input input) {
        int flags = input.u8();
        arrive(victim, input, flags, ExtensionFrames.feedback(victim, input.oneOf(FuzzedQp.EXPOSED), input));
    }

    private static void arrive(Victim victim, Input input, int flags, byte[] original) {
        byte[] bytes =
                Arrays.copyOf(original, Math.max(0, original.length + ((flags & RESIZED) != 0 ? input.s8() : 0)));
        if ((flags & PATCHED) != 0 && bytes.length > 0) {
            for (int patches = 1 + input.u8() % 4; patches > 0; patches--) {
                bytes[input.u8() % bytes.length] ^= (byte) input.u8();
            }
        }
        if ((flags & KEEP_LENGTHS) == 0) {
            Repair.lengths(bytes);
        }
        Frame frame = Frame.of(bytes);
        if ((flags & KEEP_CHECKSUMS) == 0) {
            Repair.checksums(frame);
        }
        if ((flags & PARTLY_STORED) != 0) {
            frame.moveTo(0, Math.min(bytes.length, input.u8()), bytes.length);
        }
        victim.deliver(frame);
        if ((flags & BATCHED) == 0) {
            victim.settle();
        }
    }

    private static void post(Victim victim, Input input) {
        victim.post(
                input.oneOf(FuzzedQp.EXPOSED),
                input.oneOf(VERBS),
                input.oneOf(Area.ALL),
                input.s16(),
                input.u16(),
                input.u8());
        victim.settle();
    }
}
