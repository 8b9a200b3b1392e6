package org.jroce.run;

import static java.util.Objects.requireNonNull;

import org.jroce.core.address.Gid;
import org.jroce.core.cm.PrivateData;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.linux.sys.Errno;
import org.jroce.transport.cm.CmId;
import org.jroce.transport.qp.QpState;
import org.jspecify.annotations.Nullable;

/**
 * An {@code rdma_cm_id}: its addresses and its channel, and in the end either a listener or one exchange with a peer.
 */
final class HostedCmId extends Held {
    final ClientProcess program;
    final CmOptions options = new CmOptions();

    /** UD for {@code RDMA_PS_UDP}. */
    final Service service;

    private final Adapter adapter;
    private CmEventChannel channel;
    private CmAddress local = CmAddress.ANY;
    private CmAddress remote = CmAddress.ANY;
    private boolean holdsPort;
    private @Nullable Route route;
    private boolean isRouteResolved;
    /** Until the program has heard of a failure, it cannot try again, which bounds the events that wait. */
    private boolean isResolving;

    private boolean hasErrorWaiting;
    private @Nullable CmListener listener;
    private @Nullable CmExchange exchange;

    /** The listener that it came from, until the program has heard of it. */
    private @Nullable CmListener origin;

    HostedCmId(ClientProcess program, CmEventChannel channel, boolean isForDatagrams) {
        this.program = program;
        this.adapter = program.adapter;
        this.channel = channel;
        this.service = isForDatagrams ? Service.UD : Service.RC;
    }

    CmEventChannel channel() {
        return channel;
    }

    CmAddress local() {
        return local;
    }

    CmExchange exchange() {
        ErrnoException.check(exchange != null, "the ID has no connection");
        return requireNonNull(exchange);
    }

    void raise(CmEvent event) {
        channel.raise(this, event.typeCode(), event.details(local, remote));
    }

    void migrate(CmEventChannel to) {
        if (!to.equals(channel)) {
            channel.handOver(this, to);
            channel = to;
        }
        if (listener != null) {
            listener.unheard().forEach(child -> child.migrate(to));
        }
    }

    CmAddress bind(CmAddress wanted) {
        ErrnoException.check(!holdsPort && exchange == null, "the ID is bound already");
        CmAddress address = requireOwn(wanted.onDevice(adapter));
        local = new CmAddress(address.gid(), adapter.cmPorts.bind(service, address.port(), options));
        holdsPort = true;
        return local;
    }

    private CmAddress requireOwn(CmAddress address) {
        ErrnoException.check(
                address.isWildcard() || adapter.port.gids().contains(address.gid()),
                Errno.EADDRNOTAVAIL,
                address.gid() + " is not an address of the device, which has " + adapter.port.gids());
        return address;
    }

    void resolveAddress(CmAddress source, CmAddress destination, int timeoutMs) {
        ErrnoException.check(
                route == null && listener == null && !isResolving, "the ID has been resolved already, or listens");
        if (!holdsPort) {
            bind(source);
        }
        isResolving = true;
        Resolution.start(adapter, local, destination, timeoutMs, this::onResolved);
    }

    private void onResolved(Resolution found) {
        if (isReleased) {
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

    /** RoCE has no subnet manager to ask: the route came with the address. */
    void resolveRoute() {
        ErrnoException.check(
                route != null && !isRouteResolved, "rdma_resolve_route comes once, after rdma_resolve_addr");
        isRouteResolved = true;
        CmEvent event = new CmEvent(CmEvent.Type.ROUTE_RESOLVED);
        event.path = AddressAttributes.of(requireNonNull(route), options.trafficClass, adapter);
        raise(event);
    }

    CmAddress listen(int backlog) {
        ErrnoException.check(route == null && !isResolving, "the ID has a peer");
        if (!holdsPort) {
            bind(new CmAddress(Gid.ofIpv4(0), 0));
        }
        if (listener == null) {
            listener = new CmListener(this, backlog);
        }
        return local;
    }

    /** Makes this the passive end of a request that has come to a listener. */
    void receive(CmId request, CmListener from, int listenerHandle) {
        origin = from;
        route = request.route();
        isRouteResolved = true;
        local = new CmAddress(route.localGid(), from.port());
        remote = new CmAddress(route.remoteGid(), request.peerPort());
        exchange = CmExchange.passive(this, request, listenerHandle);
    }

    void connect(ConnectParameters parameters) {
        ErrnoException.check(isRouteResolved && exchange == null, "rdma_connect comes once, after rdma_resolve_route");
        exchange = CmExchange.active(this, requireNonNull(route), remote.port(), parameters);
    }

    void accept(ConnectParameters parameters) {
        exchange().accept(parameters);
    }

    void reject(PrivateData privateData) {
        exchange().reject(privateData);
    }

    /** For {@code rdma_init_qp_attr}. */
    QpAttributes qpAttributes(int stateCode) {
        QpState state = new QpAttributes().with(QpAttribute.STATE, stateCode).stateOr(QpState.RESET);
        if (service == Service.UD) {
            return CmQpAttributes.forDatagrams(state);
        }
        return state == QpState.INIT ? CmQpAttributes.toInit() : exchange().qpAttributes(state);
    }

    @Override
    void onEventTaken() {
        isResolving &= !hasErrorWaiting;
        hasErrorWaiting = false;
        if (origin != null) {
            origin.forget(this);
            origin = null;
        }
    }

    @Override
    void release() {
        if (exchange != null) {
            exchange.close();
        }
        if (listener != null) {
            listener.close();
        }
        if (holdsPort) {
            adapter.cmPorts.release(service, local.port(), options);
        }
        onEventTaken();
        channel.withdraw(this);
    }
}
