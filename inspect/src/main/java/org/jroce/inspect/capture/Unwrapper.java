package org.jroce.inspect.capture;

import static org.jroce.inspect.capture.HeaderCursor.ADDRESS_BYTES;
import static org.jroce.inspect.capture.HeaderCursor.NONE;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Ipv6;
import org.jspecify.annotations.Nullable;

/**
 * Finds the innermost packet of a record, under cooked headers, tags and tunnels, and leaves it as plain Ethernet with
 * at most one tag.
 */
final class Unwrapper {
    private static final int ETHERNET = 1;
    private static final int RAW_IP = 101;
    private static final int COOKED = 113;
    private static final int RAW_IPV4 = 228;
    private static final int RAW_IPV6 = 229;
    private static final int COOKED_V2 = 276;

    private final HeaderCursor cursor;
    private final LinkHeaders linkHeaders;
    private final IpTunnels ipTunnels;
    private final Frame frame;
    private final byte[] addresses = new byte[ADDRESS_BYTES];

    Unwrapper(ByteBuffer input) {
        this.cursor = new HeaderCursor(input);
        this.linkHeaders = new LinkHeaders(cursor);
        this.ipTunnels = new IpTunnels(cursor);
        this.frame = new Frame(input);
    }

    static boolean knows(int linkType) {
        return switch (linkType) {
            case ETHERNET, RAW_IP, COOKED, RAW_IPV4, RAW_IPV6, COOKED_V2 -> true;
            default -> false;
        };
    }

    /** Null if too little of it is there. It may write over the end of the record's header. */
    @Nullable
    Frame unwrap(CaptureRecord record) {
        enterLink(record);
        do {
            if (cursor.at >= cursor.end) {
                return null;
            }
        } while (linkHeaders.open() || ipTunnels.open());
        // One interface may show a packet both in its tunnel and out of it, and the second is then a copy.
        record.capturePoint ^= (long) (cursor.tunnels & 0xFF) << 40;
        record.tunnelId = cursor.tunnelId;
        record.isTunnelMarked = cursor.isMarked;

        int start = cursor.at - Ethernet.LENGTH - (cursor.tagControl == NONE ? 0 : Ethernet.VLAN_TAG_LENGTH);
        int wireEnd = cursor.isCut ? endByIpLength() : record.offset + record.wireBytes;
        if (start != cursor.addressesAt || cursor.tagControl != NONE) {
            writeHeader(start);
        }
        return frame.moveTo(start, cursor.end - start, Math.max(cursor.end, wireEnd) - start);
    }

    private void enterLink(CaptureRecord record) {
        int at = record.offset;
        cursor.startOn(record);
        switch (record.linkType) {
            case ETHERNET -> cursor.enter(HeaderCursor.TYPE_ETHERNET, at);
            case COOKED -> {
                record.capturePoint = record.capturePoint << 48 ^ cursor.u16(at);
                cursor.enter(cursor.u16(at + 14), at + 16);
            }
            case COOKED_V2 -> {
                record.capturePoint = record.capturePoint << 48 ^ (long) cursor.u16(at + 6) << 8 ^ cursor.u8(at + 10);
                cursor.enter(cursor.u16(at), at + 20);
            }
            default -> cursor.enter(cursor.u8(at) >> 4 == 6 ? Ethernet.TYPE_IPV6 : Ethernet.TYPE_IPV4, at);
        }
    }

    /** RoCEv1's GRH has its length where IPv6 has. */
    private int endByIpLength() {
        return cursor.at
                + (cursor.type == Ethernet.TYPE_IPV4
                        ? cursor.u16(cursor.at + 2)
                        : Ipv6.LENGTH + cursor.u16(cursor.at + 4));
    }

    private void writeHeader(int start) {
        Arrays.fill(addresses, (byte) 0);
        if (cursor.addressesAt != NONE) {
            cursor.bytes.get(cursor.addressesAt, addresses);
        }
        cursor.bytes.put(start, addresses);
        if (cursor.tagControl != NONE) {
            cursor.bytes.putInt(start + ADDRESS_BYTES, Ethernet.TYPE_VLAN << 16 | cursor.tagControl);
        }
        cursor.bytes.putShort(cursor.at - Short.BYTES, (short) cursor.type);
    }
}
