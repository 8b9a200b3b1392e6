package org.jroce.verbs;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jroce.transport.cm.CmState;
import org.jroce.verbs.internal.core.CmEndpoint;
import org.jroce.verbs.internal.core.CmListener;

/**
 * Listens on one port of RDMA CM. Closing it rejects the requests not yet decided, and leaves connections alone. As
 * thread-safe as its device.
 */
public final class Listener extends Resource implements Waitable {
    private final Device device;
    private final CmListener listener;

    Listener(Device device, CmListener listener) {
        super(device.driver, listener);
        this.device = device;
        this.listener = listener;
    }

    public int port() {
        return listener.port();
    }

    /** Takes the oldest request, waiting for one if need be. With a timeout of zero it only looks. */
    public Optional<ConnectionRequest> await(Duration timeout) throws InterruptedException {
        requireOpen();
        long timeoutNs = TimeUnit.NANOSECONDS.convert(timeout);
        long startNs = device.engine.clockNs();
        while (driver.await(this::isReady, timeoutNs - (device.engine.clockNs() - startNs))) {
            Optional<ConnectionRequest> request =
                    call(() -> listener.waiting().findFirst().flatMap(this::take));
            if (request.isPresent()) {
                return request;
            }
        }
        return Optional.empty();
    }

    boolean isReady() {
        return listener.hasWaiting() || isClosed();
    }

    private Optional<ConnectionRequest> take(CmEndpoint request) {
        listener.take(request);
        if (request.id.state() != CmState.REQ_RECEIVED) {
            request.close(); // The peer has given up meanwhile.
            return Optional.empty();
        }
        return Optional.of(new ConnectionRequest(device, listener, request));
    }

    @Override
    public String toString() {
        return "Listener on port " + port() + " of " + device.name();
    }
}
