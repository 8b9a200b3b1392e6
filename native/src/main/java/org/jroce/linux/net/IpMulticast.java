package org.jroce.linux.net;

import org.jroce.core.address.Gid;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.sys.Struct;

/** Membership of IP multicast groups. The kernel opens the card's address filter, and tells switches by IGMP or MLD. */
public final class IpMulticast {
    private static final int IPPROTO_IP = 0;
    private static final int IPPROTO_IPV6 = 41;
    private static final int IP_ADD_MEMBERSHIP = 35;
    private static final int IPV6_ADD_MEMBERSHIP = 20;

    private IpMulticast() {}

    /** The interface is a member until the result is closed. */
    public static Descriptor join(HostInterface port, Gid group) {
        String action = "join the multicast group " + group + " on " + port.name();
        byte[] address = group.toInetAddress().getAddress();
        // Both struct ip_mreqn and struct ipv6_mreq begin with the group, and end with the interface.
        Struct request = new Struct(group.isIpv4() ? 12 : 20);
        request.putBytes(0, address);
        request.putInt(request.capacity() - Integer.BYTES, port.index());
        Descriptor socket = Descriptor.socket(Descriptor.familyOf(group), LibC.SOCK_DGRAM, 0, action);
        try {
            socket.set(
                    group.isIpv4() ? IPPROTO_IP : IPPROTO_IPV6,
                    group.isIpv4() ? IP_ADD_MEMBERSHIP : IPV6_ADD_MEMBERSHIP,
                    request,
                    action);
            return socket;
        } catch (LinuxException e) {
            socket.close();
            throw e;
        }
    }
}
