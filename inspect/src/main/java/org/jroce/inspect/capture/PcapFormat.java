package org.jroce.inspect.capture;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.IOException;
import org.jroce.core.units.Time;

/** The classic format: one header, and then a record for each frame. */
final class PcapFormat implements CaptureFormat {
    private static final int MICROSECONDS = 0xA1B2C3D4;
    private static final int NANOSECONDS = 0xA1B23C4D;
    private static final int FILE_HEADER_BYTES = 24;
    private static final int RECORD_HEADER_BYTES = 16;

    private final ReadBuffer input;
    private final long fractionNs;
    private final int linkType;

    PcapFormat(ReadBuffer input) throws IOException {
        this.input = input;
        input.require(FILE_HEADER_BYTES);
        input.bytes.order(isMagic((int) input.u32(0)) ? BIG_ENDIAN : LITTLE_ENDIAN);
        this.fractionNs = (int) input.u32(0) == NANOSECONDS ? 1 : 1000;
        this.linkType = (int) input.u32(20) & 0xFFFF; // The upper bits describe an FCS, which we do not need.
        input.skip(FILE_HEADER_BYTES);
    }

    static boolean startsWith(int word) {
        return isMagic(word) || isMagic(Integer.reverseBytes(word));
    }

    private static boolean isMagic(int word) {
        return word == MICROSECONDS || word == NANOSECONDS;
    }

    @Override
    public boolean next(CaptureRecord into) throws IOException {
        if (!input.holds(1)) {
            return false;
        }
        input.require(RECORD_HEADER_BYTES);
        input.require(RECORD_HEADER_BYTES + input.u32(8));
        into.timeNs = input.u32(0) * Time.SECOND_NS + input.u32(4) * fractionNs;
        into.storedBytes = (int) input.u32(8);
        into.wireBytes = (int) Math.min(input.u32(12), ReadBuffer.MAX_RECORD_BYTES);
        into.offset = input.start() + RECORD_HEADER_BYTES;
        into.linkType = linkType;
        into.capturePoint = 0;
        input.skip(RECORD_HEADER_BYTES + into.storedBytes);
        return true;
    }
}
