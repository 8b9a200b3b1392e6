package org.jroce.core.wire;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jroce.core.address.MacAddress;

/**
 * A PFC frame (IEEE 802.1Qbb). It asks the other end of one cable to hold some priorities back, and is never forwarded.
 *
 * <pre>
 * 01:80:c2:00:00:01 | source | 0x8808 | 0x0101 | the priorities that it speaks of | eight times | zeros
 * </pre>
 *
 * <p>A time counts quanta of 512 bit times, and 0 means resume.
 */
public final class PauseFrame extends Header {
    /** The shortest Ethernet frame, without its FCS. */
    public static final int LENGTH = 60;

    public static final int MAX_QUANTA = 0xFFFF;

    private static final MacAddress DESTINATION = new MacAddress(0x0180_C200_0001L);
    private static final int QUANTUM_BITS = 512;
    private static final int OPCODE_PFC = 0x0101;

    private static final int TYPE = 12;
    private static final int OPCODE = 14;
    private static final int PRIORITIES = 16;
    private static final int TIMES = 18;

    private final Ethernet ethernet = new Ethernet();

    public static long durationNs(int quanta, double rateBps) {
        return (long) Math.ceil(1e9 * quanta * QUANTUM_BITS / rateBps);
    }

    /** Returns whether this is a PFC frame. The older pause of a whole link (802.3x) is not one. */
    public boolean parse(Frame frame) {
        wrap(frame.bytes(), 0);
        return frame.storedLength() >= TIMES + TrafficClass.PRIORITIES * Short.BYTES
                && get16(TYPE) == Ethernet.TYPE_MAC_CONTROL
                && get16(OPCODE) == OPCODE_PFC;
    }

    /** Starts a PFC frame that names no priority yet. */
    public void layOut(Frame frame, MacAddress source) {
        frame.bytes().setMemory(0, LENGTH, (byte) 0);
        frame.length(LENGTH);
        ethernet.wrap(frame.bytes(), 0);
        ethernet.write(source, DESTINATION, null, Ethernet.TYPE_MAC_CONTROL);
        wrap(frame.bytes(), 0);
        put16(OPCODE, OPCODE_PFC);
    }

    /** Returns a mask with a bit for each priority that the frame names. */
    public int priorities() {
        return get8(PRIORITIES + 1);
    }

    public int quanta(int priority) {
        return get16(TIMES + priority * Short.BYTES);
    }

    public void quanta(int priority, int quanta) {
        put16(PRIORITIES, priorities() | 1 << priority);
        put16(TIMES + priority * Short.BYTES, quanta);
    }

    @Override
    public String toString() {
        return describe(
                TIMES + TrafficClass.PRIORITIES * Short.BYTES,
                () -> get16(TYPE) == Ethernet.TYPE_MAC_CONTROL ? describeTimes() : "no PauseFrame");
    }

    private String describeTimes() {
        return IntStream.range(0, TrafficClass.PRIORITIES)
                .filter(priority -> (priorities() >> priority & 1) != 0)
                .mapToObj(priority -> quanta(priority) == 0
                        ? "resume priority " + priority
                        : "pause priority " + priority + " for " + quanta(priority) + " quanta")
                .collect(Collectors.joining(", ", "PFC ", ""));
    }
}
