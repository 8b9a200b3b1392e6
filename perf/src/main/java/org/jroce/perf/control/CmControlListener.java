package org.jroce.perf.control;

import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.agrona.CloseHelper;
import org.jroce.perf.plan.Setup;
import org.jroce.perf.plan.Terms;
import org.jroce.report.RunFailure;
import org.jroce.verbs.ConnectionRequest;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceException;
import org.jroce.verbs.Listener;
import org.jroce.verbs.Transport;

/** A port of RDMA CM. Under {@code -R} the QPs under test come in by it too, so it listens before they can ask. */
public final class CmControlListener implements ControlListener {
    private static final int LOBBY_PLACES = 64;

    private final Device device;
    private final Listener connections;
    private final Listener forTest;
    private final Deque<ConnectionRequest> laterClients = new ArrayDeque<>();

    public CmControlListener(Device device, int port, Terms terms) {
        this.device = device;
        try {
            this.connections = device.listen(port);
        } catch (DeviceException e) {
            throw new RunFailure(e.getMessage() + ". Choose another with -p", e);
        }
        boolean datagrams = terms.transport() == Transport.UD && terms.setup() == Setup.CM_QPS;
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

    /** Call it before the client may ask for its QPs: a request that is there by then is another client's. */
    public void setOthersAside() throws InterruptedException {
        for (Optional<ConnectionRequest> request = connections.await(Duration.ZERO);
                request.isPresent();
                request = connections.await(Duration.ZERO)) {
            setAside(request.get());
        }
    }

    private void setAside(ConnectionRequest request) {
        if (laterClients.size() < LOBBY_PLACES) {
            laterClients.add(request);
        } else {
            request.close();
        }
    }

    /** The next request for a QP under test. One that shows itself to be another client's waits its turn. */
    public Optional<ConnectionRequest> awaitRequest(InetAddress client, Duration timeout) throws InterruptedException {
        Optional<ConnectionRequest> request = forTest.await(timeout);
        if (request.isPresent()
                && (CmChannel.isAskedFor(request.get())
                        || !request.get().peer().getAddress().equals(client))) {
            setAside(request.get());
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
