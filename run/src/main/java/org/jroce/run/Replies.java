package org.jroce.run;

import org.jroce.core.address.Gid;
import org.jroce.core.cm.PrivateData;

/** The fields of each {@link Call}'s reply. */
final class Replies {
    private Replies() {}

    /** Each field is a position in the list of descriptors that comes with the reply. */
    record HelloReply(int postRingFdIndex, int doorbellFdIndex) {}

    record DeviceAttributes(
            long guid,
            int pathMtuBytes,
            long speedMbps,
            int widthCode,
            int laneSpeedCode,
            int gids,
            int interfaceIndex,
            boolean isUp,
            int maxQps,
            int maxQueueDepth,
            int maxCqDepth,
            int maxReads,
            long maxMessageBytes,
            long maxRegionBytes,
            int maxObjects,
            int maxGroupAttachments,
            long maxMappings) {}

    record GidEntry(Gid gid) {}

    record Created(int handle) {}

    /** One descriptor comes with this reply. Only a CQ has a ring. */
    record CreatedWithFd(int handle, int ringBytes) {}

    record CreatedMr(int handle, int key) {}

    /** Work requests name an address handle by its number. */
    record CreatedAh(int handle, int number) {}

    /** Work requests name a QP or an SRQ by its number. The slot is its {@link PostRing.Slot}. */
    record CreatedQueue(int handle, int number, int slot) {}

    record ProgramAddress(long address) {}

    record SrqLimit(int limit) {}

    record DisconnectReply(boolean eventFollows) {}

    /** The subject is the handle of the object that the event is about, or 0 if no event was waiting. */
    record TakenEvent(int subject, int type, CmDetails cm) {}

    /** What an event of RDMA CM has beyond its type. An asynchronous event has {@link #NONE}. */
    record CmDetails(
            int status,
            int listener,
            CmAddress local,
            CmAddress remote,
            AddressAttributes path,
            int qpn,
            int qkey,
            int responderResources,
            int initiatorDepth,
            int retries,
            int rnrRetries,
            boolean usesSrq,
            PrivateData privateData) {
        static final CmDetails NONE = new CmDetails(
                0, 0, CmAddress.ANY, CmAddress.ANY, AddressAttributes.NONE, 0, 0, 0, 0, 0, 0, false, PrivateData.NONE);
    }
}
