package org.jroce.linux.packet;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.agrona.concurrent.UnsafeBuffer;
import org.jroce.core.wire.GsoBatch;
import org.jroce.core.wire.Udp;

/**
 * The {@code virtio_net_hdr} that PACKET_VNET_HDR puts before each frame, in both directions. It says whether the frame
 * is a GSO batch, and gives the segment size.
 */
final class VnetHeader {
    static final int LENGTH = 10;

    private static final int FLAGS = 0;
    private static final int GSO_TYPE = 1;
    private static final int HEADERS_LENGTH = 2;
    private static final int SEGMENT_BYTES = 4;
    private static final int CHECKSUM_START = 6;
    private static final int CHECKSUM_OFFSET = 8;

    private static final byte NEEDS_CHECKSUM = 1;
    private static final byte GSO_UDP_L4 = 5;
    private static final short UDP_CHECKSUM_FIELD = 6;

    private VnetHeader() {}

    /** Packet sockets support UDP GSO from Linux 6.2 on. Older ones drop a batch that the kernel has merged. */
    static boolean kernelSupportsGso() {
        Matcher version = Pattern.compile("(\\d{1,4})\\.(\\d{1,3})").matcher(System.getProperty("os.version", ""));
        return version.lookingAt()
                && 1000 * Integer.parseInt(version.group(1)) + Integer.parseInt(version.group(2)) >= 6002;
    }

    /**
     * The kernel keeps as many bytes in one piece as the header's length says. With the whole frame there, it needs no
     * extra pages, and need not move the IP and UDP headers later. That saves a fifth of the time for 4 KiB.
     */
    static void writePlain(UnsafeBuffer memory, int at, int frameLength) {
        memory.putLong(at, 0);
        memory.putShort(at + HEADERS_LENGTH, (short) frameLength);
        memory.putShort(at + Long.BYTES, (short) 0);
    }

    /** A batch is kept in one piece too. */
    static void write(UnsafeBuffer memory, int at, GsoBatch batch) {
        memory.putByte(at + FLAGS, NEEDS_CHECKSUM);
        memory.putByte(at + GSO_TYPE, GSO_UDP_L4);
        memory.putShort(at + HEADERS_LENGTH, (short) batch.length());
        memory.putShort(at + SEGMENT_BYTES, (short) batch.segmentBytes());
        memory.putShort(at + CHECKSUM_START, (short) (batch.headersLength() - Udp.LENGTH));
        memory.putShort(at + CHECKSUM_OFFSET, UDP_CHECKSUM_FIELD);
    }

    /** The checksum and the segmentation that a frame still needs, in one word; 0 for none. */
    static long unfinishedWork(UnsafeBuffer memory, int at, int addedHeaderBytes) {
        if ((memory.getByte(at + FLAGS) & NEEDS_CHECKSUM) == 0) {
            return 0;
        }
        return (long) Byte.toUnsignedInt(memory.getByte(at + GSO_TYPE)) << 48
                | (long) Short.toUnsignedInt(memory.getShort(at + SEGMENT_BYTES)) << 32
                | (long) (Short.toUnsignedInt(memory.getShort(at + CHECKSUM_START)) + addedHeaderBytes) << 16
                | Short.toUnsignedInt(memory.getShort(at + CHECKSUM_OFFSET));
    }

    static void writeUnfinishedWork(UnsafeBuffer memory, int at, long work) {
        memory.putByte(at + FLAGS, work == 0 ? 0 : NEEDS_CHECKSUM);
        memory.putByte(at + GSO_TYPE, (byte) (work >>> 48));
        memory.putShort(at + HEADERS_LENGTH, (short) 0);
        memory.putShort(at + SEGMENT_BYTES, (short) (work >>> 32));
        memory.putShort(at + CHECKSUM_START, (short) (work >>> 16));
        memory.putShort(at + CHECKSUM_OFFSET, (short) work);
    }

    /** 0 if the frame is a single packet. */
    static int segmentBytes(UnsafeBuffer memory, int at) {
        return memory.getByte(at + GSO_TYPE) == GSO_UDP_L4
                ? Short.toUnsignedInt(memory.getShort(at + SEGMENT_BYTES))
                : 0;
    }
}
