package org.jroce.run;

import java.util.Map;
import org.jroce.core.address.Gid;
import org.jroce.core.cm.PrivateData;
import org.jroce.verbs.internal.core.QpAttribute;

/**
 * The fields of each {@link Call}'s request. A field that is named after an object holds that object's handle, or 0 for
 * none. The values come from another process, so the code that uses a value must check it.
 */
final class Requests {
    private Requests() {}

    /** The identity page is mapped only in the calling program. The service checks for it before each copy. */
    record Hello(long identityPageAddress) {}

    record ByHandle(int handle) {}

    record QueryGid(int index) {}

    record MrAttributes(int pd, long address, long lengthBytes, long iova, int access) {}

    record RegMr(MrAttributes attributes) {}

    record AllocMw(int pd, int type) {}

    record AdviseMr(int pd, int lkey, long address, long lengthBytes, boolean isForWriting) {}

    record ReregMr(int mr, MrAttributes attributes) {}

    /** The library repeats this request while ARP is unanswered, and says for how long it has waited. */
    record CreateAh(int pd, AddressAttributes address, long waitedMs) {}

    record CreateCq(int context, int channel, long depth, boolean hasTimestamps) {}

    record Resize(int queue, long depth) {}

    /** Processes share a domain by naming the same file. One without a file is private. */
    record OpenXrcd(int context, boolean hasFile, long fileSystem, long inode, boolean creates, boolean isExclusive) {}

    record OpenXrcTarget(int xrcd, int qpn) {}

    record QpAndGroup(int qp, Gid group) {}

    record QueueCapacity(long depth, long maxEntries, long maxInlineBytes) {}

    record CreateSrq(int pd, QueueCapacity capacity, int xrcd, int cq) {}

    record ModifySrq(int srq, long limit) {}

    record CreateQp(int pd, int sendCq, int receiveCq, int srq, int type, QueueCapacity send, QueueCapacity receive) {}

    /** An {@code ibv_qp_attr} and its mask. Two calls also have it as their reply. */
    record QpValues(int mask, Map<QpAttribute, Long> values, AddressAttributes address, boolean isDraining) {}

    /** The library repeats this request in the same way as {@link CreateAh}. */
    record ModifyQp(int qp, QpValues attributes, long waitedMs) {}

    record CreateId(int channel, boolean isForDatagrams) {}

    /** A request about one {@code rdma_cm_id}. */
    interface IdRequest {
        int id();
    }

    record ById(int id) implements IdRequest {}

    record MigrateId(int id, int channel) implements IdRequest {}

    record SetOption(int id, int name, long value) implements IdRequest {}

    record BindAddr(int id, CmAddress address) implements IdRequest {}

    record ResolveAddr(int id, CmAddress source, CmAddress destination, int timeoutMs) implements IdRequest {}

    record InitQpAttr(int id, int state) implements IdRequest {}

    record JoinMulticast(int id, Gid group) implements IdRequest {}

    record ListenOnId(int id, int backlog) implements IdRequest {}

    record ConnParam(
            int qp,
            long qpn,
            boolean usesSrq,
            long responderResources,
            long initiatorDepth,
            long retries,
            long rnrRetries,
            PrivateData privateData) {}

    record ConnectOrAccept(int id, ConnParam parameters) implements IdRequest {}

    record RejectPeer(int id, PrivateData privateData) implements IdRequest {}
}
