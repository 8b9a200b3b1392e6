package org.jroce.transport.unreliable;

import java.util.ArrayList;
import java.util.List;
import org.jroce.core.address.Gid;
import org.jroce.core.wire.Packet;

/** Which UD QPs are attached to which multicast groups. Each gets its own copy of a datagram (IBA 10.5). */
public final class MulticastGroups {
    /** Every multicast packet is compared with each attachment. */
    public static final int MAX_ATTACHMENTS = 1024;

    private final List<Member> members = new ArrayList<>();

    private record Member(Gid group, UdQueuePair qp) {}

    public boolean isFull() {
        return members.size() == MAX_ATTACHMENTS;
    }

    public void attach(Gid group, UdQueuePair qp) {
        members.add(new Member(group, qp));
    }

    public void detach(Gid group, UdQueuePair qp) {
        members.remove(new Member(group, qp));
    }

    /** Returns false if no QP is attached to the packet's group. */
    public boolean deliver(Packet packet, long nowNs) {
        boolean hasMember = false;
        for (int i = 0; i < members.size(); i++) {
            if (packet.isAddressedTo(members.get(i).group)) {
                members.get(i).qp.onPacket(packet, nowNs);
                hasMember = true;
            }
        }
        return hasMember;
    }
}
