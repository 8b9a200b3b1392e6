package org.jroce.transport.fuzz;

import java.nio.ByteBuffer;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Ipv4;
import org.jroce.core.wire.Ipv6;
import org.jroce.core.wire.Packet;

/** Makes good what a mutation breaks, or nearly every mutant would end at the checks on entry. */
final class Repair {
    private Repair() {}

    /** Sets the IP and UDP lengths to those of the frame. */
    static void lengths(byte[] frame) {
        if (frame.length < Ethernet.LENGTH + Ethernet.VLAN_TAG_LENGTH) {
            return;
        }
        ByteBuffer bytes = ByteBuffer.wrap(frame);
        boolean tagged = bytes.getChar(Ethernet.LENGTH - 2) == Ethernet.TYPE_VLAN;
        int ip = Ethernet.LENGTH + (tagged ? Ethernet.VLAN_TAG_LENGTH : 0);
        int type = bytes.getChar(ip - 2);
        int udp = ip + (type == Ethernet.TYPE_IPV4 ? Ipv4.LENGTH : Ipv6.LENGTH);
        if (frame.length < udp + 6) {
            return;
        }
        if (type == Ethernet.TYPE_IPV4) {
            bytes.putChar(ip + 2, (char) (frame.length - ip));
        } else {
            bytes.putChar(ip + 4, (char) (frame.length - udp));
        }
        if (type != Ethernet.TYPE_ROCE_V1) {
            bytes.putChar(udp + 4, (char) (frame.length - udp));
        }
    }

    /** Sets the IPv4 checksum and the ICRC, if the frame has a place for them. */
    static void checksums(Frame frame) {
        Packet packet = new Packet();
        if (packet.parse(frame) == Packet.Shape.ROCE && packet.isWhole()) {
            packet.seal(packet.isIpv4() ? packet.ipv4().id() : 0, new Icrc());
        }
    }
}
