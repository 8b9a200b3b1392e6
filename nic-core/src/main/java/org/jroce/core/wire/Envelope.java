package org.jroce.core.wire;

import org.agrona.concurrent.UnsafeBuffer;

/** Everything before the BTH, written once for a connection and then copied into each of its packets. */
public final class Envelope {
    private final Framing framing;
    private final int priority;
    private final byte[] template;

    public Envelope(Route route, int trafficClass, int udpSourcePort) {
        this.framing = route.framing();
        Vlan vlan = route.vlan();
        this.priority = vlan == null ? TrafficClass.priority(trafficClass) : vlan.priority();
        this.template = new byte[Ethernet.LENGTH + (vlan == null ? 0 : Ethernet.VLAN_TAG_LENGTH) + framing.length()];
        UnsafeBuffer bytes = new UnsafeBuffer(template);

        Ethernet ethernet = new Ethernet();
        ethernet.wrap(bytes, 0);
        ethernet.write(route.localMac(), route.nextHopMac(), vlan, framing.etherType());
        if (framing == Framing.ROCE_V2_IPV4) {
            Ipv4 ip = new Ipv4();
            ip.wrap(bytes, networkOffset());
            ip.write(route.localGid().ipv4(), route.remoteGid().ipv4(), trafficClass, route.hopLimit());
        } else {
            Ipv6 ip = new Ipv6();
            ip.wrap(bytes, networkOffset());
            int nextHeader = framing.hasUdp() ? Udp.PROTOCOL : Ipv6.NEXT_HEADER_BTH;
            ip.write(
                    route.localGid(), route.remoteGid(), trafficClass, route.flowLabel(), route.hopLimit(), nextHeader);
        }
        if (framing.hasUdp()) {
            Udp udp = new Udp();
            udp.wrap(bytes, template.length - Udp.LENGTH);
            udp.write(udpSourcePort);
        }
    }

    /** That of the VLAN tag if there is one, and otherwise that of the DSCP. */
    public int priority() {
        return priority;
    }

    Framing framing() {
        return framing;
    }

    int networkOffset() {
        return template.length - framing.length();
    }

    void copyTo(UnsafeBuffer frame) {
        frame.putBytes(0, template);
    }
}
