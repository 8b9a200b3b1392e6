package org.jroce.inspect;

import java.util.HexFormat;
import org.jroce.core.wire.Ethernet;

/** The headers that put a frame, or its IPv4 packet, into each kind of tunnel. Where they have an ID, it is 42. */
enum Tunnel {
    VXLAN(udp(4789) + "0800000000002a00", true, true),
    VXLAN_ON_LINUX_PORT(udp(8472) + "0800000000002a00", true, true),
    VXLAN_OVER_IPV6(ipv6(17) + "c00012b500000000" + "0800000000002a00", true, true),
    VXLAN_IN_A_VLAN("81006007" + udp(4789) + "0800000000002a00", true, true),
    VXLAN_GPE(udp(4790) + "0c00000100002a00", false, true),
    VXLAN_GPE_AND_NSH(udp(4790) + "0c00000400002a00" + "0fc20203000001ff", true, true),
    GENEVE(udp(6081) + "0200655800002a00" + "0102030100000000", true, true),
    GRE(ipv4(47) + "00000800", false, false),
    GRE_WITH_EVERY_FIELD(ipv4(47) + "b0006558" + "00000000" + "0000002a" + "00000001", true, true),
    GRE_IN_UDP(udp(4754) + "00000800", false, false),
    ERSPAN_OF_VXLAN(
            ipv4(47) + "100088be00000001" + "1000000100000000" + "02".repeat(12) + udp(4789) + "0800000000002a00",
            true,
            true),
    IP_IN_IP(ipv4(4), false, false),
    IP_IN_IP_WITH_AH(ipv4(51) + "04040000" + "00".repeat(20), false, false),
    IP_IN_IPV6_WITH_OPTIONS(ipv6(60) + "0400040104010100", false, false),
    SRV6(ipv6(43) + "8f02040000000000" + "fd".repeat(16), true, false),
    ETHERIP(ipv4(97) + "3000", true, false),
    MPLS("8847" + "00010040" + "00011140", false, false),
    MPLS_WITH_A_CONTROL_WORD("8847" + "00011140" + "00000000", true, false),
    MPLS_WITHOUT_A_CONTROL_WORD("8847" + "00011140", true, false),
    MPLS_IN_UDP(udp(6635) + "00011140", false, false),
    MPLS_IN_IP(ipv4(137) + "00011140", false, false),
    GTP_U(udp(2152) + "34ff000000000001" + "00000085" + "01100100", false, false),
    LISP(udp(4341) + "00".repeat(8), false, false),
    CAPWAP(udp(5247) + "0010020000000000", true, false),
    TZSP(udp(37_008) + "01000001" + "00" + "0a0105" + "01", true, false),
    PBB("88e7" + "0000002a", true, true),
    TRILL("22f3" + "003f00010002", true, false),
    PPPOE("8864" + "110000010000" + "0021", false, false),
    VN_TAG("8926" + "00000001" + "0800", false, false),
    E_TAG("893f" + "000000010000" + "0800", false, false),
    ARISTA_TIMESTAMP_64("d28b" + "00010010" + "0000000100000002" + "0800", false, false),
    ARISTA_TIMESTAMP_48("d28b" + "00010120" + "000100000002" + "0800", false, false),
    MACSEC_IN_THE_CLEAR("88e5" + "200000000001" + "0200000000010001" + "0800", false, false);

    final boolean hasId;

    private final String headers;
    private final boolean carriesEthernet;

    Tunnel(String headers, boolean carriesEthernet, boolean hasId) {
        this.headers = headers;
        this.carriesEthernet = carriesEthernet;
        this.hasId = hasId;
    }

    byte[] around(byte[] frame) {
        HexFormat hex = HexFormat.of();
        return hex.parseHex(
                "02".repeat(12) + headers + hex.formatHex(frame, carriesEthernet ? 0 : Ethernet.LENGTH, frame.length));
    }

    private static String ipv4(int protocol) {
        return "0800" + "4502000000000000" + "40%02x0000".formatted(protocol) + "c6130001c6130002";
    }

    private static String ipv6(int nextHeader) {
        return "86dd" + "602000000000%02x40".formatted(nextHeader) + "fd".repeat(32);
    }

    private static String udp(int port) {
        return ipv4(17) + "c000%04x00000000".formatted(port);
    }
}
