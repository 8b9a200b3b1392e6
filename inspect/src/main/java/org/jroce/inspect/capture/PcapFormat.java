package org.jroce.inspect.capture;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.IOException;
import org.jroce.core.units.Time;

/** The classic format: one header, and then a record for each frame. */
final class PcapFormat implements Format {
    private static final int MICROSECONDS = 0xA1B2C3D4;
    private static final int NANOSECONDS = 0xA1B23C4D;
    private static final int FILE_HEADER_BYTES = 24;
    private static final int RECORD_HEADER_BYTES = 16;

    private final Window window;
    private final long fractionNs;
    private final int linkType;

    PcapFormat(Window window) throws IOException {
        this.window = window;
        window.require(FILE_HEADER_BYTES);
        window.bytes.order(isMagic((int) window.u32(0)) ? BIG_ENDIAN : LITTLE_ENDIAN);
        this.fractionNs = (int) window.u32(0) == NANOSECONDS ? 1 : 1000;
        this.linkType = (int) window.u32(20) & 0xFFFF; // The rest tells of an FCS, which the IP length does too.
        window.skip(FILE_HEADER_BYTES);
    }

    static boolean startsWith(int word) {
        return isMagic(word) || isMagic(Integer.reverseBytes(word));
    }

    private static boolean isMagic(int word) {
        return word == MICROSECONDS || word == NANOSECONDS;
    }

    @Override
    public boolean next(Captured into) throws IOException {
        if (!window.holds(1)) {
            return false;
        }
        window.require(RECORD_HEADER_BYTES);
        window.require(RECORD_HEADER_BYTES + window.u32(8));
        into.timeNs = window.u32(0) * Time.SECOND_NS + window.u32(4) * fractionNs;
        into.storedBytes = (int) window.u32(8);
        into.wireBytes = (int) Math.min(window.u32(12), Window.MAX_RECORD_BYTES);
        into.offset = window.start() + RECORD_HEADER_BYTES;
        into.linkType = linkType;
        into.vantage = 0;
        window.skip(RECORD_HEADER_BYTES + into.storedBytes);
        return true;
    }
}
