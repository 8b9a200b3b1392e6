package org.jroce.verbs.internal.core;

import org.agrona.CloseHelper;
import org.jroce.core.address.Gid;
import org.jroce.transport.unreliable.MulticastGroups;
import org.jroce.transport.unreliable.UdQueuePair;

/** One QP's membership of one multicast group. */
final class GroupAttachment extends VerbsObject {
    private final MulticastGroups groups;
    private final Gid group;
    private final UdQueuePair member;
    private final AutoCloseable portMembership;

    GroupAttachment(Qp qp, Gid group) {
        super("multicast attachment");
        if (!(qp.context instanceof UdQueuePair ud)) {
            throw new IllegalArgumentException("only a UD QP can join a multicast group");
        }
        if (!group.isMulticast()) {
            throw new IllegalArgumentException(group + " is not a multicast address");
        }
        this.groups = qp.pd.context.engine.multicastGroups();
        if (groups.isFull()) {
            throw new IllegalStateException(
                    "a device takes " + MulticastGroups.MAX_ATTACHMENTS + " attachments to multicast groups");
        }
        this.group = group;
        this.member = ud;
        this.portMembership = qp.pd.context.joinGroup.apply(group);
        groups.attach(group, member);
        use(qp);
    }

    @Override
    protected void release() {
        groups.detach(group, member);
        CloseHelper.close(portMembership);
    }
}
