package org.jroce.inspect.capture;

import static org.jroce.inspect.capture.HeaderCursor.NONE;
import static org.jroce.inspect.capture.HeaderCursor.TYPE_ETHERNET;
import static org.jroce.inspect.capture.LinkHeaders.TYPE_MPLS;

import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Ipv4;
import org.jroce.core.wire.Ipv6;
import org.jroce.core.wire.TrafficClass;
import org.jroce.core.wire.Udp;

/** Steps into an IP packet that is a tunnel, or that carries a mirror port's copy of a frame. */
final class IpTunnels {
    private static final int HOP_BY_HOP = 0;
    private static final int IPV4_IN_IP = 4;
    private static final int IPV6_IN_IP = 41;
    private static final int ROUTING = 43;
    private static final int FRAGMENT = 44;
    private static final int GRE = 47;
    private static final int AUTHENTICATION = 51;
    private static final int DESTINATION_OPTIONS = 60;
    private static final int ETHERIP = 97;
    private static final int MPLS_IN_IP = 137;
    private static final int ETHERNET_IN_IP = 143;

    private static final int GTP_U_PORT = 2152;
    private static final int LISP_PORT = 4341;
    private static final int GRE_PORT = 4754;
    private static final int VXLAN_PORT = 4789;
    private static final int VXLAN_GPE_PORT = 4790;
    private static final int CAPWAP_DATA_PORT = 5247;
    private static final int GENEVE_PORT = 6081;
    private static final int MPLS_PORT = 6635;
    private static final int LINUX_VXLAN_PORT = 8472;
    private static final int TZSP_PORT = 37_008;

    private static final int IPV4_MORE_FRAGMENTS = 0x2000;
    private static final int IPV4_FRAGMENT_OFFSET = 0x1FFF;
    private static final int GRE_CHECKSUM = 0x80;
    private static final int GRE_KEY = 0x20;
    private static final int GRE_SEQUENCE = 0x10;
    private static final int GRE_ERSPAN = 0x88BE;
    private static final int GRE_ERSPAN_III = 0x22EB;
    private static final int ERSPAN_TRUNCATED = 0x04;
    private static final int GPE_HAS_NEXT_PROTOCOL = 0x04;
    private static final int CAPWAP_IS_WIRELESS_OR_FRAGMENT = 0x0180;
    private static final int GTP_G_PDU = 0xFF;
    private static final int GTP_HAS_EXTENSIONS = 0x04;
    private static final int GTP_HAS_LONG_HEADER = 0x07;
    private static final int TZSP_ETHERNET = 1;
    private static final int TZSP_PADDING = 0;
    private static final int TZSP_END = 1;

    private final HeaderCursor cursor;

    /** What is known of the IP packet that is being opened, which counts only if it turns out to be a tunnel. */
    private boolean isMarked;

    private int fragmentEnd;

    IpTunnels(HeaderCursor cursor) {
        this.cursor = cursor;
    }

    /** Steps over the IP header and the tunnel's own, and returns false if it is no tunnel. */
    boolean open() {
        int at = cursor.at;
        fragmentEnd = NONE;
        if (cursor.type == Ethernet.TYPE_IPV6) {
            isMarked = TrafficClass.ecn(cursor.u8(at + 1) >> 4) == TrafficClass.CE;
            return openPayload(cursor.u8(at + 6), at + Ipv6.LENGTH);
        }
        int headerBytes = 4 * (cursor.u8(at) & 0x0F);
        if (cursor.type != Ethernet.TYPE_IPV4
                || headerBytes < Ipv4.LENGTH
                || (cursor.u16(at + 6) & IPV4_FRAGMENT_OFFSET) != 0) {
            return false;
        }
        isMarked = TrafficClass.ecn(cursor.u8(at + 1)) == TrafficClass.CE;
        fragmentEnd = (cursor.u16(at + 6) & IPV4_MORE_FRAGMENTS) == 0 ? NONE : at + cursor.u16(at + 2);
        return openPayload(cursor.u8(at + 9), at + headerBytes);
    }

    private boolean openPayload(int firstProtocol, int start) {
        int protocol = firstProtocol;
        int at = start;
        for (int bytes = extensionBytes(protocol, at);
                bytes > 0 && at < cursor.end;
                bytes = extensionBytes(protocol, at)) {
            if (protocol == FRAGMENT && (cursor.u8(at + 3) & 1) != 0) {
                fragmentEnd = cursor.at + Ipv6.LENGTH + cursor.u16(cursor.at + 4);
            }
            protocol = cursor.u8(at);
            at += bytes;
        }
        return switch (protocol) {
            case Udp.PROTOCOL -> openUdp(cursor.u16(at + 2), at + Udp.LENGTH);
            case GRE -> openGre(at);
            case IPV4_IN_IP, IPV6_IN_IP -> enterTunnel(cursor.ipTypeAt(at), at);
            case MPLS_IN_IP -> enterTunnel(TYPE_MPLS, at);
            case ETHERNET_IN_IP -> enterTunnel(TYPE_ETHERNET, at);
            case ETHERIP -> enterTunnel(TYPE_ETHERNET, at + 2);
            default -> false;
        };
    }

    /** 0 if it is no extension header, or is that of a later fragment, which has no headers after it. */
    private int extensionBytes(int protocol, int at) {
        return switch (protocol) {
            case HOP_BY_HOP, ROUTING, DESTINATION_OPTIONS -> 8 * (cursor.u8(at + 1) + 1);
            case AUTHENTICATION -> 4 * (cursor.u8(at + 1) + 2);
            case FRAGMENT -> cursor.u16(at + 2) >> 3 == 0 ? 8 : 0;
            default -> 0;
        };
    }

    /** Only the destination port counts, since RoCE's source port may be any number. */
    private boolean openUdp(int port, int at) {
        return switch (port) {
            case VXLAN_PORT, LINUX_VXLAN_PORT -> enterByVni(at, TYPE_ETHERNET, 8);
            case VXLAN_GPE_PORT ->
                enterByVni(
                        at,
                        (cursor.u8(at) & GPE_HAS_NEXT_PROTOCOL) == 0
                                ? TYPE_ETHERNET
                                : LinkHeaders.typeOfNextProtocol(cursor.u8(at + 3)),
                        8);
            case GENEVE_PORT -> enterByVni(at, cursor.u16(at + 2), 8 + 4 * (cursor.u8(at) & 0x3F));
            case CAPWAP_DATA_PORT ->
                cursor.u8(at) == 0 // Otherwise DTLS follows.
                        && (cursor.u16(at + 2) & CAPWAP_IS_WIRELESS_OR_FRAGMENT) == 0
                        && enterTunnel(TYPE_ETHERNET, at + 4 * (cursor.u8(at + 1) >> 3));
            case GRE_PORT -> openGre(at);
            case MPLS_PORT -> enterTunnel(TYPE_MPLS, at);
            case LISP_PORT -> enterTunnel(cursor.ipTypeAt(at + 8), at + 8);
            case GTP_U_PORT -> cursor.u8(at + 1) == GTP_G_PDU && openGtp(at);
            case TZSP_PORT -> cursor.u16(at + 2) == TZSP_ETHERNET && openTzsp(at + 4);
            default -> false;
        };
    }

    private boolean openGre(int at) {
        int flags = cursor.u8(at);
        int after = at + 4 + 4 * Integer.bitCount(flags & (GRE_CHECKSUM | GRE_KEY | GRE_SEQUENCE));
        int type = cursor.u16(at + 2);
        if (type == GRE_ERSPAN && (flags & GRE_SEQUENCE) == 0) {
            return enterMirror(after); // Type I has neither that number nor a header.
        }
        if (type == GRE_ERSPAN || type == GRE_ERSPAN_III) {
            cursor.isCut |= (cursor.u8(after + 2) & ERSPAN_TRUNCATED) != 0;
            return enterMirror(after + (type == GRE_ERSPAN ? 8 : 12 + 8 * (cursor.u8(after + 11) & 1)));
        }
        if ((flags & GRE_KEY) != 0) {
            cursor.tunnelId = cursor.u32(at + ((flags & GRE_CHECKSUM) == 0 ? 4 : 8));
        }
        return enterTunnel(type, after);
    }

    /** Each header ends with the type of the next, and an extension starts with its length. */
    private boolean openGtp(int start) {
        int flags = cursor.u8(start);
        int at = start + ((flags & GTP_HAS_LONG_HEADER) == 0 ? 8 : 12);
        while ((flags & GTP_HAS_EXTENSIONS) != 0 && cursor.u8(at - 1) != 0 && cursor.u8(at) != 0) {
            at += 4 * cursor.u8(at);
        }
        return enterTunnel(cursor.ipTypeAt(at), at);
    }

    private boolean openTzsp(int firstTag) {
        int at = firstTag;
        while (at < cursor.end && cursor.u8(at) != TZSP_END) {
            at += cursor.u8(at) == TZSP_PADDING ? 1 : 2 + cursor.u8(at + 1);
        }
        return enterMirror(at + 1);
    }

    /** VXLAN and Geneve have the VNI in the same place. */
    private boolean enterByVni(int header, int type, int headerBytes) {
        cursor.tunnelId = cursor.u32(header + 4) >> 8;
        return enterTunnel(type, header + headerBytes);
    }

    private boolean enterTunnel(int type, int at) {
        if (type == NONE) {
            return false;
        }
        cursor.tunnels++;
        cursor.isMarked |= isMarked;
        return enter(type, at);
    }

    /** The tunnels around a mirrored copy, and their marks, say nothing about the original packet. */
    private boolean enterMirror(int at) {
        cursor.forgetTunnels();
        return enter(TYPE_ETHERNET, at);
    }

    private boolean enter(int type, int at) {
        if (fragmentEnd != NONE) {
            cursor.end = Math.min(cursor.end, fragmentEnd);
            cursor.isCut = true;
        }
        return cursor.enter(type, at);
    }
}
