package org.jroce.inspect.capture;

import static org.jroce.inspect.capture.HeaderCursor.ADDRESS_BYTES;
import static org.jroce.inspect.capture.HeaderCursor.NONE;
import static org.jroce.inspect.capture.HeaderCursor.TYPE_ETHERNET;

import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Ipv6;

/** Steps over the headers that lie below IP: Ethernet, its tags, and the tunnels that have an EtherType. */
final class LinkHeaders {
    static final int TYPE_MPLS = 0x8847;

    private static final int TYPE_MPLS_MULTICAST = 0x8848;
    private static final int TYPE_SERVICE_VLAN = 0x88A8;
    private static final int TYPE_OLD_SERVICE_VLAN = 0x9100;
    private static final int TYPE_VN_TAG = 0x8926;
    private static final int TYPE_E_TAG = 0x893F;
    private static final int TYPE_ARISTA = 0xD28B;
    private static final int TYPE_MACSEC = 0x88E5;
    private static final int TYPE_PBB = 0x88E7;
    private static final int TYPE_TRILL = 0x22F3;
    private static final int TYPE_NSH = 0x894F;
    private static final int TYPE_PPPOE = 0x8864;

    private static final int ARISTA_TIMESTAMP = 1;
    private static final int ARISTA_48_BITS = 0x20;
    private static final int MACSEC_HAS_SCI = 0x20;
    private static final int MACSEC_IS_ENCRYPTED = 0x0C;
    private static final int PPP_IPV4 = 0x21;
    private static final int PPP_IPV6 = 0x57;
    private static final int LABEL_BYTES = 4;
    private static final int CONTROL_WORD_BYTES = 4;

    private final HeaderCursor cursor;

    LinkHeaders(HeaderCursor cursor) {
        this.cursor = cursor;
    }

    /** Steps over one header, and returns false if it is none of these. */
    boolean open() {
        int at = cursor.at;
        return switch (cursor.type) {
            case TYPE_ETHERNET -> {
                cursor.addressesAt = at;
                cursor.tagControl = NONE;
                yield enterAfterType(at + ADDRESS_BYTES);
            }
            case Ethernet.TYPE_VLAN, TYPE_SERVICE_VLAN, TYPE_OLD_SERVICE_VLAN -> {
                cursor.tagControl = cursor.u16(at);
                yield enterAfterType(at + 2);
            }
            case TYPE_VN_TAG -> enterAfterType(at + 4);
            case TYPE_E_TAG -> enterAfterType(at + 6);
            case TYPE_ARISTA ->
                cursor.u16(at) == ARISTA_TIMESTAMP
                        && enterAfterType(at + ((cursor.u8(at + 3) & ARISTA_48_BITS) == 0 ? 12 : 10));
            case TYPE_MACSEC ->
                (cursor.u8(at) & MACSEC_IS_ENCRYPTED) == 0
                        && enterAfterType(at + ((cursor.u8(at) & MACSEC_HAS_SCI) == 0 ? 6 : 14));
            case TYPE_PPPOE ->
                (cursor.u16(at + 6) == PPP_IPV4 || cursor.u16(at + 6) == PPP_IPV6)
                        && cursor.enter(cursor.ipTypeAt(at + 8), at + 8);
            case TYPE_PBB -> {
                cursor.tunnelId = cursor.u32(at) & 0xFF_FFFF; // The I-SID.
                yield enterTunnel(TYPE_ETHERNET, at + 4);
            }
            case TYPE_TRILL -> enterTunnel(TYPE_ETHERNET, at + 6 + 4 * (cursor.u16(at) >> 6 & 0x1F));
            case TYPE_NSH -> {
                int length = 4 * (cursor.u8(at + 1) & 0x3F);
                yield length > 0 && enterTunnel(typeOfNextProtocol(cursor.u8(at + 3)), at + length);
            }
            case TYPE_MPLS, TYPE_MPLS_MULTICAST ->
                (cursor.u8(at + 2) & 1) == 0
                        ? cursor.enter(TYPE_MPLS, at + LABEL_BYTES)
                        : openBelowLabels(at + LABEL_BYTES);
            default -> false;
        };
    }

    /** NSH and VXLAN-GPE number their payloads alike. */
    static int typeOfNextProtocol(int protocol) {
        return switch (protocol) {
            case 1 -> Ethernet.TYPE_IPV4;
            case 2 -> Ethernet.TYPE_IPV6;
            case 3 -> TYPE_ETHERNET;
            case 4 -> TYPE_NSH;
            case 5 -> TYPE_MPLS;
            default -> NONE;
        };
    }

    /** MPLS does not say what it carries, and a MAC address may start as an IP header or a control word does. */
    private boolean openBelowLabels(int at) {
        if (cursor.u8(at) == 0 && looksLikeEthernet(at + CONTROL_WORD_BYTES)) {
            return enterTunnel(TYPE_ETHERNET, at + CONTROL_WORD_BYTES);
        }
        return enterTunnel(looksLikeEthernet(at) && !isIpFilling(at) ? TYPE_ETHERNET : cursor.ipTypeAt(at), at);
    }

    private boolean looksLikeEthernet(int at) {
        int type = cursor.u16(at + ADDRESS_BYTES);
        return switch (type) {
            case Ethernet.TYPE_IPV4, Ethernet.TYPE_IPV6 -> cursor.ipTypeAt(at + Ethernet.LENGTH) == type;
            case Ethernet.TYPE_ROCE_V1, Ethernet.TYPE_VLAN, TYPE_SERVICE_VLAN -> true;
            default -> false;
        };
    }

    /** Whether an IP header is here whose length fits the rest of the record, with or without an FCS. */
    private boolean isIpFilling(int at) {
        int type = cursor.ipTypeAt(at);
        int spare =
                cursor.end - at - (type == Ethernet.TYPE_IPV4 ? cursor.u16(at + 2) : Ipv6.LENGTH + cursor.u16(at + 4));
        return type != NONE && (spare == 0 || spare == Integer.BYTES);
    }

    private boolean enterAfterType(int typeAt) {
        return cursor.enter(cursor.u16(typeAt), typeAt + Short.BYTES);
    }

    private boolean enterTunnel(int type, int at) {
        cursor.tunnels++;
        return cursor.enter(type, at);
    }
}
