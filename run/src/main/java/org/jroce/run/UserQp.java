package org.jroce.run;

import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.linux.sys.Errno;
import org.jroce.transport.qp.Peer;
import org.jroce.transport.qp.QpState;
import org.jroce.transport.queue.QueueShape;
import org.jroce.verbs.internal.core.Cq;
import org.jroce.verbs.internal.core.EventType;
import org.jroce.verbs.internal.core.Pd;
import org.jroce.verbs.internal.core.Qp;
import org.jroce.verbs.internal.core.QpAttribute;
import org.jroce.verbs.internal.core.QpAttributes;
import org.jroce.verbs.internal.core.Srq;
import org.jroce.verbs.internal.core.VerbsObject;
import org.jspecify.annotations.Nullable;

/** An {@code ibv_qp}. */
class UserQp extends UserObject {
    static final int CONNECTED_HEAP_BYTES = 5 << 10;

    final Qp qp;

    private final UserContext context;
    private final PostRing.Slot slot;
    private final long heapBytes;
    /** {@code ibv_query_qp} returns the address as the program gave it, for as long as the QP has this route. */
    private @Nullable Route routeGiven;

    private AddressAttributes addressGiven = AddressAttributes.NONE;

    static UserQp create(ClientProcess program, Requests.CreateQp request) {
        Pd pd = program.handles.get(request.pd(), Pd.class);
        Cq sendCq = program.handles.get(request.sendCq(), Cq.class);
        Cq receiveCq = program.handles.get(request.receiveCq(), Cq.class);
        Srq srq = program.handles.getOptional(request.srq(), Srq.class);
        Service service = serviceOf(request.type());
        QueueShape sends = QueueSizes.check(request.send(), "send");
        QueueShape receives = QueueSizes.check(request.receive(), "recv");
        long heapBytes = CONNECTED_HEAP_BYTES + QueueSizes.heapBytes(sends) + QueueSizes.heapBytes(receives);
        try {
            Qp qp = new Qp(pd, new Qp.InitAttributes(service, sendCq, receiveCq, srq, sends, receives, null));
            UserQp created = new UserQp(UserContext.of(pd.context), qp, qp, heapBytes);
            created.takePosts();
            return created;
        } catch (IllegalStateException e) {
            // Either a CQ has overrun, or the device has no QP number left.
            int errno = sendCq.ring.isOverrun() || receiveCq.ring.isOverrun() ? Errno.EINVAL : Errno.ENOMEM;
            throw new ErrnoException(errno, String.valueOf(e.getMessage()));
        }
    }

    /** @param object the QP itself, unless several processes may hold it */
    UserQp(UserContext context, VerbsObject object, Qp qp, long heapBytes) {
        super(context.program, object);
        this.context = context;
        this.qp = qp;
        this.heapBytes = heapBytes;
        this.slot = program.posts.new Slot();
    }

    private void takePosts() {
        qp.publishStateTo(state -> slot.publishState(QpAttributes.codeOf(state)));
        qp.context.sendQueue().publishRetiredTo(slot::publishSends);
        if (qp.context.ownsReceiveQueue()) {
            qp.context.receiveQueue().requests().publishRetiredTo(slot::publishReceives);
        }
        program.qpns.add(qp.context.qpn());
    }

    /** From an {@code ibv_qp_type}. */
    private static Service serviceOf(int type) {
        return switch (type) {
            case 2 -> Service.RC;
            case 3 -> Service.UC;
            case 4 -> Service.UD;
            case 9 -> Service.XRC;
            default -> throw new ErrnoException(Errno.EOPNOTSUPP, "a QP is RC, UC, UD or XRC");
        };
    }

    /** This may ask the kernel for a route, so it must not run on the engine's thread. */
    static QpAttributes attributesIn(Requests.ModifyQp request, SharedDevice device) {
        Requests.QpValues given = request.attributes();
        QpAttributes attributes = new QpAttributes().resumingReadsWithFirst(device.resumesReadsWithFirst);
        given.values().forEach((attribute, value) -> {
            if ((given.mask() & attribute.flag) != 0) {
                attributes.with(attribute, attribute.check(value));
            }
        });
        ErrnoException.check(
                given.mask() == attributes.mask(),
                Errno.EOPNOTSUPP,
                "there are no alternate paths, and a QP has no rate limit and keeps its size");
        return attributes.has(QpAttribute.AV)
                ? attributes.withPath(
                        given.address().resolve(device, request.waitedMs()),
                        given.address().trafficClass())
                : attributes;
    }

    static boolean isToReadyToReceive(Requests.ModifyQp request) {
        Requests.QpValues given = request.attributes();
        return (given.mask() & QpAttribute.STATE.flag) != 0
                && given.values().getOrDefault(QpAttribute.STATE, 0L) == QpAttributes.codeOf(QpState.RTR);
    }

    static Requests.QpValues valuesOf(QpAttributes attributes, SharedDevice device) {
        Map<QpAttribute, Long> values = new EnumMap<>(QpAttribute.class);
        attributes.given().forEach(each -> values.put(each, Integer.toUnsignedLong(attributes.get(each))));
        Route route = attributes.route();
        return new Requests.QpValues(
                attributes.mask(),
                values,
                route == null ? AddressAttributes.NONE : AddressAttributes.of(route, attributes.trafficClass(), device),
                false);
    }

    Replies.CreatedQueue describe() {
        return new Replies.CreatedQueue(handle, qp.context.qpn(), slot.number);
    }

    void modify(QpAttributes change, AddressAttributes address) {
        qp.modify(change);
        if (change.has(QpAttribute.AV)) {
            routeGiven = change.route();
            addressGiven = address;
            warnIfPathMtuIsTooLarge();
        }
    }

    /** Linux lets this pass, and small messages then work. */
    private void warnIfPathMtuIsTooLarge() {
        Peer peer = qp.context.peer();
        int carriedBytes = program.device.activePathMtuBytes();
        if (peer != null && !peer.envelope().isLoopback() && peer.connection().pathMtuBytes() > carriedBytes) {
            program.tell(
                    "path MTUs",
                    "modify_qp: the path MTU is " + peer.connection().pathMtuBytes() + ", but "
                            + program.device.port.name() + " carries " + carriedBytes
                            + ", so longer messages will be lost");
        }
    }

    Requests.QpValues query() {
        QpAttributes attributes = qp.query();
        Requests.QpValues all = valuesOf(attributes, program.device);
        AddressAttributes address = Objects.equals(routeGiven, attributes.route()) ? addressGiven : all.address();
        return new Requests.QpValues(all.mask(), all.values(), address, qp.context.isDraining());
    }

    @Override
    public void onEvent(EventType type, String message) {
        if (type != EventType.QP_LAST_WQE_REACHED && type != EventType.SQ_DRAINED) {
            program.tell("QPs", String.format("QP 0x%06x: %s", qp.context.qpn(), message));
        }
        context.raise(type, this);
    }

    @Override
    long cost(ResourceLimit what) {
        return what == ResourceLimit.HEAP ? heapBytes : 0;
    }

    @Override
    void release() {
        context.withdraw(this);
        program.qpns.remove(qp.context.qpn());
        slot.close();
    }
}
