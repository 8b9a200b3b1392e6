package org.jroce.perf.control;

import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.agrona.CloseHelper;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.plan.TestParameters;
import org.jroce.report.RunFailure;
import org.jroce.verbs.ConnectionRequest;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceException;
import org.jroce.verbs.Listener;
import org.jroce.verbs.Transport;

/** Listens on an RDMA CM port. Under {@code -R} the requests for the QPs under test arrive on the same port. */
public final class CmControlListener implements ControlListener {
    private static final int MAX_BACKLOG = 64;

    private final Device device;
    private final Listener connections;
    private final Listener forTest;
    private final Deque<ConnectionRequest> laterClients = new ArrayDeque<>();

    public CmControlListener(Device device, int port, TestParameters test) {
        this.device = device;
        try {
            this.connections = device.listen(port);
        } catch (DeviceException e) {
            throw new RunFailure(e.getMessage() + ". Choose another with -p", e);
        }
        boolean datagrams = test.transport() == Transport.UD && test.setup() == SetupMethod.CM_QPS;
        this.forTest = datagrams ? device.listenForDatagrams(port) : connections;
    }

    @Override
    public Optional<ControlChannel> poll() throws InterruptedException {
        try (ConnectionRequest request =
                laterClients.isEmpty() ? connections.await(Duration.ZERO).orElse(null) : laterClients.remove()) {
            return request == null || request.transport() != Transport.RC
                    ? Optional.empty()
                    : Optional.of(CmChannel.accept(device, request));
        }
    }

    /** Call this before the client may ask for its QPs. Any request that has come by then is from another client. */
    public void deferOtherClients() throws InterruptedException {
        for (Optional<ConnectionRequest> request = connections.await(Duration.ZERO);
                request.isPresent();
                request = connections.await(Duration.ZERO)) {
            defer(request.get());
        }
    }

    private void defer(ConnectionRequest request) {
        if (laterClients.size() < MAX_BACKLOG) {
            laterClients.add(request);
        } else {
            request.close();
        }
    }

    /** The next request for a QP under test. A request from another client is queued for a later test. */
    public Optional<ConnectionRequest> awaitRequest(InetAddress client, Duration timeout) throws InterruptedException {
        Optional<ConnectionRequest> request = forTest.await(timeout);
        if (request.isPresent()
                && (CmChannel.isAskedFor(request.get())
                        || !request.get().peer().getAddress().equals(client))) {
            defer(request.get());
            return Optional.empty();
        }
        return request;
    }

    @Override
    public String name() {
        return "RDMA CM port " + connections.port();
    }

    @Override
    public void close() {
        CloseHelper.closeAll(connections, forTest);
    }
}
