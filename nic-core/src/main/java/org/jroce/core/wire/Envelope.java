package org.jroce.core.wire;

import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.agrona.concurrent.UnsafeBuffer;

/** A template of the Ethernet, IP and UDP headers, written once for a connection and copied into each packet. */
public final class Envelope {
    /** While no flyweight has ever lain on an array, the JIT compiles them all for native memory, which is faster. */
    private static final ThreadLocal<UnsafeBuffer> DRAFT =
            ThreadLocal.withInitial(() -> new UnsafeBuffer(ByteBuffer.allocateDirect(GsoHeaders.MAX_LENGTH)));

    private final Route route;
    private final Supplier<FirstHop> firstHop;
    private final Framing framing;
    private final int trafficClass;
    private final int udpSourcePort;
    private final boolean isLoopback;
    private final byte[] template;

    /** The first hop that the template was written for. */
    private FirstHop written;

    public Envelope(Route route, int trafficClass, int udpSourcePort) {
        Vlan vlan = route.vlan();
        this.route = route;
        this.firstHop = route.firstHop();
        this.framing = route.framing();
        this.trafficClass = trafficClass;
        this.udpSourcePort = udpSourcePort;
        this.isLoopback = route.isLoopback();
        this.template = new byte[Ethernet.LENGTH + (vlan == null ? 0 : Ethernet.VLAN_TAG_LENGTH) + framing.length()];
        this.written = firstHop.get();
        writeTemplate();
    }

    private void writeTemplate() {
        UnsafeBuffer bytes = DRAFT.get();
        bytes.setMemory(0, template.length, (byte) 0);
        Ethernet ethernet = new Ethernet();
        ethernet.wrap(bytes, 0);
        ethernet.write(written.localMac(), written.nextHopMac(), route.vlan(), framing.etherType());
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
        bytes.getBytes(0, template);
    }

    /** That of the VLAN tag if there is one, and otherwise that of the DSCP. */
    public int priority(DscpMap map) {
        Vlan vlan = route.vlan();
        return vlan == null ? map.priorityOf(TrafficClass.dscp(trafficClass)) : vlan.priority();
    }

    public boolean isLoopback() {
        return isLoopback;
    }

    Framing framing() {
        return framing;
    }

    int networkOffset() {
        return template.length - framing.length();
    }

    @SuppressWarnings("ReferenceEquality") // A first hop is replaced when it changes, and this runs for every packet.
    void copyTo(UnsafeBuffer frame) {
        FirstHop current = firstHop.get();
        if (current != written) {
            written = current;
            writeTemplate();
        }
        frame.putBytes(0, template);
    }
}
