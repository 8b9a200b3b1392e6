package org.jroce.run;

import java.util.Locale;
import org.jroce.linux.sys.Errno;

/**
 * The control calls, each with the records of its request and its reply. This is the only definition: {@link CallCodec}
 * reads and writes the records, and the C library's {@code protocol.h} is generated from them. After a change,
 * {@code ProtocolTest} fails and says how to update that file.
 */
enum Call {
    HELLO(Requests.Hello.class, Replies.HelloReply.class),
    DESTROY(Requests.ByHandle.class, NoFields.class),
    TAKE_EVENT(Requests.ByHandle.class, Replies.TakenEvent.class),
    QUERY_DEVICE(NoFields.class, Replies.DeviceAttributes.class),
    QUERY_GID(Requests.QueryGid.class, Replies.GidEntry.class),
    OPEN_CONTEXT(NoFields.class, Replies.CreatedWithFd.class),
    ALLOC_PD(Requests.ByHandle.class, Replies.Created.class),
    ALLOC_PARENT_DOMAIN(Requests.ByHandle.class, Replies.Created.class),
    ALLOC_MW(Requests.AllocMw.class, Replies.CreatedMr.class),
    ADVISE_MR(Requests.AdviseMr.class, Replies.ProgramAddress.class),
    REG_MR(Requests.RegMr.class, Replies.CreatedMr.class),
    REREG_MR(Requests.ReregMr.class, Replies.CreatedMr.class),
    CREATE_AH(Requests.CreateAh.class, Replies.CreatedAh.class),
    CREATE_COMP_CHANNEL(Requests.ByHandle.class, Replies.CreatedWithFd.class),
    CREATE_CQ(Requests.CreateCq.class, Replies.CreatedWithFd.class),
    RESIZE_CQ(Requests.Resize.class, Replies.CreatedWithFd.class),
    OPEN_XRCD(Requests.OpenXrcd.class, Replies.Created.class),
    CREATE_SRQ(Requests.CreateSrq.class, Replies.CreatedQueue.class),
    MODIFY_SRQ(Requests.ModifySrq.class, NoFields.class),
    RESIZE_SRQ(Requests.Resize.class, NoFields.class),
    QUERY_SRQ(Requests.ByHandle.class, Replies.SrqLimit.class),
    CREATE_QP(Requests.CreateQp.class, Replies.CreatedQueue.class),
    CREATE_XRC_TARGET(Requests.ByHandle.class, Replies.CreatedQueue.class),
    OPEN_XRC_TARGET(Requests.OpenXrcTarget.class, Replies.CreatedQueue.class),
    ATTACH_MCAST(Requests.QpAndGroup.class, NoFields.class),
    DETACH_MCAST(Requests.QpAndGroup.class, NoFields.class),
    MODIFY_QP(Requests.ModifyQp.class, NoFields.class),
    QUERY_QP(Requests.ByHandle.class, Requests.QpValues.class),
    CREATE_EVENT_CHANNEL(NoFields.class, Replies.CreatedWithFd.class),
    CREATE_ID(Requests.CreateId.class, Replies.Created.class),
    MIGRATE_ID(Requests.MigrateId.class, NoFields.class),
    SET_OPTION(Requests.SetOption.class, NoFields.class),
    BIND_ADDR(Requests.BindAddr.class, CmAddress.class),
    RESOLVE_ADDR(Requests.ResolveAddr.class, NoFields.class),
    RESOLVE_ROUTE(Requests.ById.class, NoFields.class),
    INIT_QP_ATTR(Requests.InitQpAttr.class, Requests.QpValues.class),
    LISTEN(Requests.ListenOnId.class, CmAddress.class),
    JOIN_MULTICAST(Requests.JoinMulticast.class, NoFields.class),
    CONNECT(Requests.ConnectOrAccept.class, NoFields.class),
    ACCEPT(Requests.ConnectOrAccept.class, NoFields.class),
    REJECT(Requests.RejectPeer.class, NoFields.class),
    ESTABLISH(Requests.ById.class, NoFields.class),
    DISCONNECT(Requests.ById.class, Replies.DisconnectReply.class);

    record NoFields() {}

    final Class<? extends Record> request;
    final Class<? extends Record> reply;

    Call(Class<? extends Record> request, Class<? extends Record> reply) {
        this.request = request;
        this.reply = reply;
    }

    static Call of(int number) {
        ErrnoException.check(number >= 0 && number < values().length, Errno.EOPNOTSUPP, "there is no call " + number);
        return values()[number];
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
