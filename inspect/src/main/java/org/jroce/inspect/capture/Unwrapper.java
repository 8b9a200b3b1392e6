package org.jroce.inspect.capture;

import static org.jroce.inspect.capture.Layer.ADDRESS_BYTES;
import static org.jroce.inspect.capture.Layer.NONE;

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

    private final Layer layer;
    private final LinkHeaders linkHeaders;
    private final IpTunnels ipTunnels;
    private final Frame frame;
    private final byte[] addresses = new byte[ADDRESS_BYTES];

    Unwrapper(ByteBuffer window) {
        this.layer = new Layer(window);
        this.linkHeaders = new LinkHeaders(layer);
        this.ipTunnels = new IpTunnels(layer);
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
        enterLink(record);
        do {
            if (layer.at >= layer.end) {
                return null;
            }
        } while (linkHeaders.open() || ipTunnels.open());
        // One interface may show a packet both in its tunnel and out of it, and the second is then a copy.
        record.vantage ^= (long) (layer.tunnels & 0xFF) << 40;
        record.tunnelId = layer.tunnelId;
        record.isTunnelMarked = layer.isMarked;

        int start = layer.at - Ethernet.LENGTH - (layer.tagControl == NONE ? 0 : Ethernet.VLAN_TAG_LENGTH);
        int wireEnd = layer.isCut ? endByIpLength() : record.offset + record.wireBytes;
        if (start != layer.addressesAt || layer.tagControl != NONE) {
            writeHeader(start);
        }
        return frame.moveTo(start, layer.end - start, Math.max(layer.end, wireEnd) - start);
    }

    private void enterLink(Captured record) {
        int at = record.offset;
        layer.startOn(record);
        switch (record.linkType) {
            case ETHERNET -> layer.enter(Layer.TYPE_ETHERNET, at);
            case COOKED -> {
                record.vantage = record.vantage << 48 ^ layer.u16(at);
                layer.enter(layer.u16(at + 14), at + 16);
            }
            case COOKED_V2 -> {
                record.vantage = record.vantage << 48 ^ (long) layer.u16(at + 6) << 8 ^ layer.u8(at + 10);
                layer.enter(layer.u16(at), at + 20);
            }
            default -> layer.enter(layer.u8(at) >> 4 == 6 ? Ethernet.TYPE_IPV6 : Ethernet.TYPE_IPV4, at);
        }
    }

    /** RoCEv1's GRH has its length where IPv6 has. */
    private int endByIpLength() {
        return layer.at
                + (layer.type == Ethernet.TYPE_IPV4 ? layer.u16(layer.at + 2) : Ipv6.LENGTH + layer.u16(layer.at + 4));
    }

    private void writeHeader(int start) {
        Arrays.fill(addresses, (byte) 0);
        if (layer.addressesAt != NONE) {
            layer.bytes.get(layer.addressesAt, addresses);
        }
        layer.bytes.put(start, addresses);
        if (layer.tagControl != NONE) {
            layer.bytes.putInt(start + ADDRESS_BYTES, Ethernet.TYPE_VLAN << 16 | layer.tagControl);
        }
        layer.bytes.putShort(layer.at - Short.BYTES, (short) layer.type);
    }
}
