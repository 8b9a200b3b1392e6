package org.jroce.core.wire;

import org.jroce.core.address.Gid;
import org.jspecify.annotations.Nullable;

/** What stands between the Ethernet header and the BTH. */
public enum Framing {
    ROCE_V2_IPV4(Ethernet.TYPE_IPV4, Ipv4.LENGTH, Udp.LENGTH),
    ROCE_V2_IPV6(Ethernet.TYPE_IPV6, Ipv6.LENGTH, Udp.LENGTH),
    ROCE_V1(Ethernet.TYPE_ROCE_V1, Ipv6.LENGTH, 0);

    private final int etherType;
    private final int networkHeaderLength;
    private final int udpLength;

    Framing(int etherType, int networkHeaderLength, int udpLength) {
        this.etherType = etherType;
        this.networkHeaderLength = networkHeaderLength;
        this.udpLength = udpLength;
    }

    public static Framing roceV2For(Gid gid) {
        return gid.isIpv4() ? ROCE_V2_IPV4 : ROCE_V2_IPV6;
    }

    static @Nullable Framing ofEtherType(int etherType) {
        return switch (etherType) {
            case Ethernet.TYPE_IPV4 -> ROCE_V2_IPV4;
            case Ethernet.TYPE_IPV6 -> ROCE_V2_IPV6;
            case Ethernet.TYPE_ROCE_V1 -> ROCE_V1;
            default -> null;
        };
    }

    int etherType() {
        return etherType;
    }

    int networkHeaderLength() {
        return networkHeaderLength;
    }

    public boolean hasUdp() {
        return udpLength > 0;
    }

    int length() {
        return networkHeaderLength + udpLength;
    }
}
