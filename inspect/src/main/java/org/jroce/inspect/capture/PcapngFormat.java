package org.jroce.inspect.capture;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.agrona.BitUtil;
import org.jroce.core.units.Time;

/** Wireshark's format: blocks, of which some describe interfaces and some hold frames. */
final class PcapngFormat implements CaptureFormat {
    static final int SECTION = 0x0A0D0D0A;

    private static final int INTERFACE = 1;
    private static final int OLD_PACKET = 2;
    private static final int SIMPLE_PACKET = 3;
    private static final int ENHANCED_PACKET = 6;
    private static final int BYTE_ORDER_MAGIC = 0x1A2B3C4D;
    private static final int END_OF_OPTIONS = 0;
    private static final int IF_TSRESOL = 9;
    private static final int IF_TSOFFSET = 14;
    private static final int MAX_INTERFACES = 1 << 16;

    /** A type and a length before the body, and the length again after it. */
    private static final int FRAMING_BYTES = 12;

    private static final int PACKET_DATA = 28;

    private final ReadBuffer input;
    private final List<Interface> interfaces = new ArrayList<>();

    private record Interface(int linkType, long snapBytes, long ticksPerSecond, long offsetSeconds) {}

    PcapngFormat(ReadBuffer input) {
        this.input = input;
    }

    @Override
    public boolean next(CaptureRecord into) throws IOException {
        while (input.holds(1)) {
            input.require(FRAMING_BYTES);
            int type = (int) input.u32(0);
            if (type == SECTION) {
                input.bytes.order(BIG_ENDIAN);
                input.bytes.order(input.u32(8) == BYTE_ORDER_MAGIC ? BIG_ENDIAN : LITTLE_ENDIAN);
                interfaces.clear();
            }
            input.require(input.u32(4));
            int length = (int) input.u32(4);
            require(
                    length >= FRAMING_BYTES && length % 4 == 0 && input.u32(length - 4) == length,
                    "a block's two lengths differ");
            boolean holdsFrame = type == ENHANCED_PACKET || type == OLD_PACKET || type == SIMPLE_PACKET;
            if (type == INTERFACE) {
                addInterface(length);
            } else if (type == SIMPLE_PACKET) {
                readSimple(into, length);
            } else if (holdsFrame) {
                readPacket(into, length, type == OLD_PACKET ? input.u16(8) : input.u32(8));
            }
            input.skip(length);
            if (holdsFrame) {
                return true;
            }
        }
        return false;
    }

    private void addInterface(int length) throws IOException {
        require(
                length >= FRAMING_BYTES + 8 && interfaces.size() < MAX_INTERFACES,
                "an interface's block is too short, or one too many");
        long ticksPerSecond = 1_000_000;
        long offsetSeconds = 0;
        for (int at = 16; at + 8 <= length - 4 && input.u16(at) != END_OF_OPTIONS; ) {
            int valueBytes = input.u16(at + 2);
            int next = at + 4 + BitUtil.align(valueBytes, 4);
            if (input.u16(at) == IF_TSRESOL && valueBytes == 1) {
                byte code = input.bytes.get(input.start() + at + 4);
                ticksPerSecond = (long) Math.pow(code < 0 ? 2 : 10, code & 0x7F);
            } else if (input.u16(at) == IF_TSOFFSET && valueBytes == Long.BYTES && next <= length - 4) {
                offsetSeconds = input.bytes.getLong(input.start() + at + 4);
            }
            at = next;
        }
        interfaces.add(new Interface(input.u16(8), input.u32(12), ticksPerSecond, offsetSeconds));
    }

    private void readPacket(CaptureRecord into, int length, long number) throws IOException {
        require(
                length >= PACKET_DATA + 4 && input.u32(20) <= length - PACKET_DATA - 4,
                "a frame is longer than its block");
        Interface source = locate(into, number, PACKET_DATA, input.u32(20), input.u32(24));
        long perSecond = source.ticksPerSecond;
        long ticks = input.u32(12) << Integer.SIZE | input.u32(16);
        into.timeNs = (source.offsetSeconds + Long.divideUnsigned(ticks, perSecond)) * Time.SECOND_NS
                + Math.round(Long.remainderUnsigned(ticks, perSecond) * (1e9 / perSecond));
    }

    /** A simple packet block has no timestamp, so the frame keeps the time of the one before. */
    private void readSimple(CaptureRecord into, int length) throws IOException {
        require(length >= FRAMING_BYTES + 4, "a frame is longer than its block");
        long snapBytes =
                locate(into, 0, 12, Math.min(input.u32(8), length - FRAMING_BYTES - 4), input.u32(8)).snapBytes;
        into.storedBytes = snapBytes == 0 ? into.storedBytes : (int) Math.min(snapBytes, into.storedBytes);
    }

    private Interface locate(CaptureRecord into, long number, int at, long storedBytes, long wireBytes)
            throws IOException {
        require(number < interfaces.size(), "a frame is from an interface that was not described");
        Interface source = interfaces.get((int) number);
        into.linkType = source.linkType;
        into.capturePoint = number;
        into.offset = input.start() + at;
        into.storedBytes = (int) storedBytes;
        into.wireBytes = (int) Math.min(wireBytes, ReadBuffer.MAX_RECORD_BYTES);
        return source;
    }

    private static void require(boolean holds, String damage) throws IOException {
        if (!holds) {
            throw new IOException(damage);
        }
    }
}
