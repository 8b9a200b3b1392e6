package org.jroce.perf.control;

import java.net.InetAddress;
import java.time.Duration;
import java.util.Optional;
import org.agrona.CloseHelper;
import org.jroce.perf.plan.Setup;
import org.jroce.perf.plan.Terms;
import org.jroce.verbs.ConnectionRequest;
import org.jroce.verbs.Device;
import org.jroce.verbs.Listener;
import org.jroce.verbs.Transport;

/** A port of RDMA CM. Under {@code -R} the QPs under test come in by it too, so it listens before they can ask. */
public final class CmDoor implements Door {
    private final Device device;
    private final Listener connections;
    private final Listener forTest;

    public CmDoor(Device device, int port, Terms terms) {
        this.device = device;
        this.connections = device.listen(port);
        boolean datagrams = terms.transport() == Transport.UD && terms.setup() == Setup.CM_QPS;
        this.forTest = datagrams ? device.listenForDatagrams(port) : connections;
    }

    @Override
    public Optional<ControlChannel> poll() throws InterruptedException {
        try (ConnectionRequest request = connections.await(Duration.ZERO).orElse(null)) {
            return request == null || request.transport() != Transport.RC
                    ? Optional.empty()
                    : Optional.of(CmChannel.accept(device, request));
        }
    }

    /** The next request for a QP under test. One from another host than the client's is turned away. */
    public Optional<ConnectionRequest> awaitRequest(InetAddress client, Duration timeout) throws InterruptedException {
        Optional<ConnectionRequest> request = forTest.await(timeout);
        if (request.isPresent() && !request.get().peer().getAddress().equals(client)) {
            request.get().close();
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
