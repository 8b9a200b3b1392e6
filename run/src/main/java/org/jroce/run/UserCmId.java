package org.jroce.run;

import static java.util.Objects.requireNonNull;

import org.jroce.core.address.Gid;
import org.jroce.core.cm.QpOffer;
import org.jroce.core.cm.ServiceId;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.linux.sys.Errno;
import org.jroce.transport.memory.Rights;
import org.jroce.transport.qp.QpState;
import org.jroce.verbs.internal.core.CmEndpoint;
import org.jroce.verbs.internal.core.CmListener;
import org.jroce.verbs.internal.core.QpAttributes;
import org.jroce.verbs.internal.core.VerbsObject;
import org.jspecify.annotations.Nullable;

/** An {@code rdma_cm_id}: its addresses and its event channel, and later either a listener or one connection. */
final class UserCmId extends UserObject implements CmListener.Front {
    /** The QP allows every remote operation, because each region's own rights still limit the peer. */
    private static final int REMOTE_RIGHTS =
            Rights.REMOTE_WRITE | Rights.REMOTE_READ | Rights.REMOTE_ATOMIC | Rights.FLUSH_GLOBAL;

    final CmOptions options = new CmOptions();

    /** UD for {@code RDMA_PS_UDP}. */
    final Service service;

    private final SharedDevice device;
    private EventChannel channel;
    private CmAddress local = CmAddress.ANY;
    private CmAddress remote = CmAddress.ANY;
    private boolean holdsPort;
    private @Nullable Route route;
    private boolean isRouteResolved;
    /** Stays true until the program takes the event of a failure, so that retries cannot pile up events. */
    private boolean isResolving;

    private boolean hasErrorWaiting;
    private @Nullable CmListener listener;
    private @Nullable UserCmConnection connection;

    /** The listener that made this ID, until the program takes the event that announces it. */
    private @Nullable CmListener origin;

    UserCmId(EventChannel channel, Service service) {
        super(channel.program, new VerbsObject("ID"));
        this.device = program.device;
        this.channel = channel;
        this.service = service;
        object.use(channel.object);
    }

    CmAddress local() {
        return local;
    }

    UserCmConnection connection() {
        ErrnoException.check(connection != null, "the ID has no connection");
        return requireNonNull(connection);
    }

    void raise(CmEvent event) {
        channel.raise(this, event.typeCode(), event.details(local, remote));
    }

    void migrate(EventChannel to) {
        if (!to.equals(channel)) {
            channel.handOver(this, to);
            object.stopUsing(channel.object);
            object.use(to.object);
            channel = to;
        }
        if (listener != null) {
            listener.waiting().forEach(request -> ((UserCmConnection) request.owner()).owner.migrate(to));
        }
    }

    CmAddress bind(CmAddress wanted) {
        ErrnoException.check(!holdsPort && connection == null, "the ID is bound already");
        CmAddress address = requireOwn(wanted.onDevice(device));
        local = new CmAddress(address.gid(), device.cmPorts.bind(service, address.port(), options));
        holdsPort = true;
        return local;
    }

    private CmAddress requireOwn(CmAddress address) {
        ErrnoException.checkProbe(
                address.isWildcard() || device.port.gids().contains(address.gid()),
                Errno.EADDRNOTAVAIL,
                address.gid() + " is not an address of the device, which has " + device.port.gids());
        return address;
    }

    void resolveAddress(CmAddress source, CmAddress destination, int timeoutMs) {
        ErrnoException.check(
                route == null && listener == null && !isResolving, "the ID has been resolved already, or listens");
        if (!holdsPort) {
            bind(source);
        }
        isResolving = true;
        Resolution.start(device, local, destination, timeoutMs, this::onResolved);
    }

    private void onResolved(Resolution found) {
        if (object.isClosed()) {
            return;
        }
        ErrnoException failure = found.failure();
        CmEvent event = new CmEvent(failure == null ? CmEvent.Type.ADDR_RESOLVED : CmEvent.Type.ADDR_ERROR);
        if (failure == null) {
            route = requireNonNull(found.route());
            local = new CmAddress(route.localGid(), local.port());
            isResolving = false;
        } else {
            program.tell("addresses", Call.RESOLVE_ADDR + ": " + failure.getMessage());
            event.status = -failure.errno();
            hasErrorWaiting = true;
        }
        remote = found.destination();
        raise(event);
    }

    /** RoCE has no subnet manager to ask for a path, so the route was found together with the address. */
    void resolveRoute() {
        ErrnoException.check(
                route != null && !isRouteResolved, "rdma_resolve_route comes once, after rdma_resolve_addr");
        isRouteResolved = true;
        CmEvent event = new CmEvent(CmEvent.Type.ROUTE_RESOLVED);
        event.path = AddressAttributes.of(requireNonNull(route), options.trafficClass, device);
        raise(event);
    }

    /** RoCE has no subnet manager to ask, so the event follows at once. The library then attaches the ID's QP. */
    void joinMulticast(Gid group) {
        ErrnoException.check(service == Service.UD, "multicast needs the port space RDMA_PS_UDP");
        ErrnoException.check(!local.isWildcard(), "the ID must first be bound to an address, or have resolved one");
        ErrnoException.check(group.isMulticast(), group + " is not a multicast address");
        ErrnoException.check(channel.waitingEvents() < HandleTable.MAX_OBJECTS, Errno.ENOMEM, "too many events wait");
        CmEvent event = new CmEvent(CmEvent.Type.MULTICAST_JOIN);
        Route toGroup = requireNonNull(device.findRoute(local.gid(), group, 0));
        event.path = AddressAttributes.of(toGroup, options.trafficClass, device);
        event.peer = new QpOffer(0, Bth.MULTICAST_QPN, 0, 0, 0, 0, false);
        event.qkey = ServiceId.DATAGRAM_QKEY;
        raise(event);
    }

    CmAddress listen(int backlog) {
        ErrnoException.check(route == null && !isResolving, "the ID has a peer");
        if (!holdsPort) {
            bind(new CmAddress(Gid.ofIpv4(0), 0));
        }
        if (listener == null) {
            int most = device.limits.backlog();
            listener = CmListener.listen(
                            device.cmContext,
                            device.cmPortClaims,
                            ServiceId.of(service, local.port()),
                            backlog > 0 ? Math.min(backlog, most) : most,
                            this)
                    .orElseThrow(() -> new ErrnoException(
                            Errno.EADDRINUSE, "somebody listens on RDMA CM port " + local.port() + " already"));
            listener.use(object);
        }
        return local;
    }

    @Override
    public boolean serves(Gid address) {
        return local.covers(address) && (!options.isFamilyOnly || local.gid().isIpv4() == address.isIpv4());
    }

    @Override
    public boolean hasRoom() {
        return program.handles.hasRoomForId();
    }

    /** As under Linux, each request gets an ID of its own. */
    @Override
    public void onRequest(CmEndpoint request) {
        UserCmId child = program.handles.add(new UserCmId(channel, service));
        Route back = request.id.route();
        child.options.ackTimeoutCode = options.ackTimeoutCode;
        child.origin = listener;
        child.route = back;
        child.isRouteResolved = true;
        child.local = new CmAddress(back.localGid(), local.port());
        child.remote = new CmAddress(back.remoteGid(), request.id.peerPort());
        child.connection = UserCmConnection.passive(child, request, handle);
    }

    void connect(Requests.ConnParam parameters) {
        ErrnoException.check(
                isRouteResolved && connection == null, "rdma_connect comes once, after rdma_resolve_route");
        connection = UserCmConnection.active(this, requireNonNull(route), remote.port(), parameters);
    }

    /** For {@code rdma_init_qp_attr}. */
    QpAttributes qpAttributes(QpState state) {
        return switch (state) {
            case INIT -> QpAttributes.toInit(service, service == Service.UD ? ServiceId.DATAGRAM_QKEY : REMOTE_RIGHTS);
            case RTR ->
                service == Service.UD
                        ? new QpAttributes().withState(state)
                        : connection().qpAttributes(state);
            case RTS ->
                service == Service.UD ? QpAttributes.toRts(0) : connection().qpAttributes(state);
            case RESET, SQD, ERROR ->
                throw new ErrnoException(Errno.EINVAL, "RDMA CM has no attributes for state " + state);
        };
    }

    @Override
    boolean destroysUsers() {
        return true;
    }

    @Override
    void onEventTaken() {
        isResolving &= !hasErrorWaiting;
        hasErrorWaiting = false;
        if (origin != null) {
            origin.take(connection().endpoint);
            origin = null;
        }
    }

    @Override
    void release() {

        if (holdsPort) {
            device.cmPorts.release(service, local.port(), options);
        }
        onEventTaken();
        channel.withdraw(this);
    }
}
