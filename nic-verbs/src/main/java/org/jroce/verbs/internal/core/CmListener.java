package org.jroce.verbs.internal.core;

import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jroce.core.address.Gid;
import org.jroce.core.cm.ServiceId;
import org.jroce.transport.cm.CmId;
import org.jroce.transport.cm.ConnectionManager;

/**
 * Listens on one RDMA CM port. A request uses its listener until a front takes it, so it is rejected with the listener.
 */
public final class CmListener extends VerbsObject implements ConnectionManager.CmEventHandler {
    private final Context context;
    private final CmPortClaims claims;
    private final long serviceId;
    private final int backlog;
    private final Front front;
    private final Set<CmEndpoint> waiting = new LinkedHashSet<>();
    private volatile boolean hasWaiting;

    /** What a front may add to the rules for a request. */
    public interface Front {
        default boolean serves(Gid address) {
            return true;
        }

        default boolean hasRoom() {
            return true;
        }

        default void onRequest(CmEndpoint request) {}
    }

    private CmListener(Context context, CmPortClaims claims, long serviceId, int backlog, Front front) {
        super("listener");
        this.context = context;
        this.claims = claims;
        this.serviceId = serviceId;
        this.backlog = backlog;
        this.front = front;
    }

    /** Empty if this or another device on the interface listens on the port already. */
    public static Optional<CmListener> listen(
            Context context, CmPortClaims claims, long serviceId, int backlog, Front front) {
        if (!claims.hold(serviceId)) {
            return Optional.empty();
        }
        CmListener listener = new CmListener(context, claims, serviceId, backlog, front);
        if (!context.engine.connectionManager().listen(serviceId, listener)) {
            claims.release(serviceId);
            return Optional.empty();
        }
        listener.use(context);
        return Optional.of(listener);
    }

    public int port() {
        return ServiceId.port(serviceId);
    }

    /** Any thread may ask. */
    public boolean hasWaiting() {
        return hasWaiting;
    }

    /** The requests that the application has not taken yet, oldest first. */
    public Stream<CmEndpoint> waiting() {
        return waiting.stream();
    }

    /** Makes room in the backlog. The request stays open when the listener closes. */
    public void take(CmEndpoint request) {
        waiting.remove(request);
        hasWaiting = !waiting.isEmpty();
        request.stopUsing(this);
    }

    @Override
    public boolean serves(Gid address) {
        return front.serves(address);
    }

    @Override
    public boolean hasRoom() {
        return waiting.size() < backlog && front.hasRoom();
    }

    @Override
    public void onRequest(CmId id) {
        // While the connection lives, another device on the interface must not reject a late copy of its request.
        claims.hold(serviceId);
        CmEndpoint request = new CmEndpoint(context, id, () -> claims.release(serviceId));
        request.use(this);
        waiting.add(request);
        hasWaiting = true;
        front.onRequest(request);
    }

    @Override
    protected void release() {
        context.engine.connectionManager().stopListening(serviceId);
        claims.release(serviceId);
    }
}
