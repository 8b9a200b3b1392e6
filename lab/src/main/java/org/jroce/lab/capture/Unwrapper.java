package org.jroce.lab.capture;

import static java.nio.ByteOrder.BIG_ENDIAN;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jroce.core.address.MacAddress;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Ipv6;
import org.jspecify.annotations.Nullable;

/**
 * Finds the innermost frame of a record, under cooked headers, further VLAN tags and ERSPAN, and leaves it as plain
 * Ethernet with at most one tag.
 */
final class Unwrapper {
    private static final int ETHERNET = 1;
    private static final int RAW_IP = 101;
    private static final int COOKED = 113;
    private static final int RAW_IPV4 = 228;
    private static final int RAW_IPV6 = 229;
    private static final int COOKED_V2 = 276;

    private static final int TYPE_SERVICE_VLAN = 0x88A8;
    private static final int TYPE_OLD_SERVICE_VLAN = 0x9100;
    private static final int GRE = 47;
    private static final int GRE_ETHERNET = 0x6558;
    private static final int GRE_ERSPAN = 0x88BE;
    private static final int GRE_ERSPAN_III = 0x22EB;
    private static final int ADDRESS_BYTES = 2 * MacAddress.LENGTH;
    private static final int NONE = -1;

    private final ByteBuffer bytes;
    private final Frame frame;
    private final byte[] addresses = new byte[ADDRESS_BYTES];

    private int end;
    private int addressesAt;
    private int tagControl;
    private int type;
    private int payloadAt;

    Unwrapper(ByteBuffer window) {
        this.bytes = window.duplicate().order(BIG_ENDIAN);
        this.frame = new Frame(window);
    }

    static boolean knows(int linkType) {
        return switch (linkType) {
            case ETHERNET, RAW_IP, COOKED, RAW_IPV4, RAW_IPV6, COOKED_V2 -> true;
            default -> false;
        };
    }

    /** Null if too little of it is there. It may write over the end of the record's header. */
    @Nullable
    Frame unwrap(Captured record) {
        int at = record.offset;
        end = at + record.storedBytes;
        switch (record.linkType) {
            case ETHERNET -> enter(at, u16(at + ADDRESS_BYTES), at + Ethernet.LENGTH);
            case COOKED -> {
                record.vantage = record.vantage << 48 ^ u16(at);
                enter(NONE, u16(at + 14), at + 16);
            }
            case COOKED_V2 -> {
                record.vantage = record.vantage << 48 ^ (long) u16(at + 6) << 8 ^ u8(at + 10);
                enter(NONE, u16(at), at + 20);
            }
            default -> enter(NONE, u8(at) >> 4 == 6 ? Ethernet.TYPE_IPV6 : Ethernet.TYPE_IPV4, at);
        }
        for (int inner = mirroredFrame(); inner != NONE; inner = mirroredFrame()) {
            enter(inner, u16(inner + ADDRESS_BYTES), inner + Ethernet.LENGTH);
        }
        if (payloadAt >= end) {
            return null;
        }
        int start = payloadAt - Ethernet.LENGTH - (tagControl == NONE ? 0 : Ethernet.VLAN_TAG_LENGTH);
        if (start != addressesAt) {
            writeHeader(start);
        }
        return frame.moveTo(start, end - start, Math.max(end, at + record.wireBytes) - start);
    }

    private void enter(int start, int firstType, int after) {
        addressesAt = start;
        tagControl = NONE;
        type = firstType;
        payloadAt = after;
        while (type == Ethernet.TYPE_VLAN || type == TYPE_SERVICE_VLAN || type == TYPE_OLD_SERVICE_VLAN) {
            tagControl = u16(payloadAt);
            type = u16(payloadAt + 2);
            payloadAt += Ethernet.VLAN_TAG_LENGTH;
        }
        if (tagControl != NONE && start != NONE && payloadAt <= end) {
            bytes.putShort(start + ADDRESS_BYTES, (short) Ethernet.TYPE_VLAN);
        }
    }

    /** Where the frame starts that a mirror port has wrapped in GRE. */
    private int mirroredFrame() {
        boolean isIpv4 = type == Ethernet.TYPE_IPV4;
        if (!(isIpv4 || type == Ethernet.TYPE_IPV6) || u8(payloadAt + (isIpv4 ? 9 : 6)) != GRE) {
            return NONE;
        }
        int gre = payloadAt + (isIpv4 ? 4 * (u8(payloadAt) & 0x0F) : Ipv6.LENGTH);
        int flags = u8(gre);
        int after = gre + 4 + 4 * Integer.bitCount(flags & 0xB0); // A checksum, a key and a sequence number.
        return switch (u16(gre + 2)) {
            case GRE_ETHERNET -> after;
            case GRE_ERSPAN -> after + ((flags & 0x10) == 0 ? 0 : 8); // Type I has neither that number nor a header.
            case GRE_ERSPAN_III -> after + 12 + 8 * (u8(after + 11) & 1);
            default -> NONE;
        };
    }

    private void writeHeader(int start) {
        Arrays.fill(addresses, (byte) 0);
        if (addressesAt != NONE) {
            bytes.get(addressesAt, addresses);
        }
        bytes.put(start, addresses);
        if (tagControl != NONE) {
            bytes.putInt(start + ADDRESS_BYTES, Ethernet.TYPE_VLAN << 16 | tagControl);
        }
        bytes.putShort(payloadAt - Short.BYTES, (short) type);
    }

    /** 0 past the end. */
    private int u8(int at) {
        return at < end ? Byte.toUnsignedInt(bytes.get(at)) : 0;
    }

    private int u16(int at) {
        return u8(at) << 8 | u8(at + 1);
    }
}
