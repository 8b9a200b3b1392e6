package org.jroce.inspect.capture;

import static java.nio.ByteOrder.BIG_ENDIAN;

import java.nio.ByteBuffer;
import org.jroce.core.address.MacAddress;
import org.jroce.core.wire.Ethernet;

/** The position reached in one record's headers, and what the outer headers have said about the packet inside. */
final class HeaderCursor {
    static final int NONE = -1;
    static final int ADDRESS_BYTES = 2 * MacAddress.LENGTH;

    /** The EtherType of a whole Ethernet frame: Transparent Ethernet Bridging. */
    static final int TYPE_ETHERNET = 0x6558;

    final ByteBuffer bytes;

    /** The EtherType of what starts at {@link #at}. */
    int type;

    int at;
    int end;

    /** Where the latest Ethernet header has its addresses, and what its innermost VLAN tag holds. */
    int addressesAt;

    int tagControl;
    int tunnels;
    long tunnelId;

    /** Whether the IP header of a tunnel around it is marked CE. */
    boolean isMarked;

    /** Whether a tunnel carries only the start of it, as a first fragment or a truncating mirror does. */
    boolean isCut;

    HeaderCursor(ByteBuffer input) {
        this.bytes = input.duplicate().order(BIG_ENDIAN);
    }

    void startOn(CaptureRecord record) {
        end = record.offset + record.storedBytes;
        addressesAt = NONE;
        tagControl = NONE;
        isCut = false;
        forgetTunnels();
    }

    void forgetTunnels() {
        tunnels = 0;
        tunnelId = CaptureRecord.NO_TUNNEL_ID;
        isMarked = false;
    }

    /** Moves on, unless the type is {@link #NONE}. Returns whether it did. */
    boolean enter(int nextType, int nextAt) {
        if (nextType != NONE) {
            type = nextType;
            at = nextAt;
        }
        return nextType != NONE;
    }

    /** The EtherType of the IP packet that starts here, by its version. */
    int ipTypeAt(int start) {
        return switch (u8(start) >> 4) {
            case 4 -> Ethernet.TYPE_IPV4;
            case 6 -> Ethernet.TYPE_IPV6;
            default -> NONE;
        };
    }

    /** 0 past the end. */
    int u8(int index) {
        return index < end ? Byte.toUnsignedInt(bytes.get(index)) : 0;
    }

    int u16(int index) {
        return u8(index) << 8 | u8(index + 1);
    }

    long u32(int index) {
        return (long) u16(index) << 16 | u16(index + 2);
    }
}
