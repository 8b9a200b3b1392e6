package org.jroce.perf.control;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.agrona.CloseHelper;
import org.jroce.perf.plan.ServerLimits;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.plan.TestParameters;
import org.jroce.report.RunFailure;
import org.jroce.verbs.ConnectionRequest;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceException;
import org.jroce.verbs.Listener;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;

/**
 * Listens on an RDMA CM port. Under {@code -R} the requests for the QPs under test arrive on the same port, so they are
 * sorted by the host that they come from. Any thread may use it.
 */
public final class CmControlListener implements ControlListener {
    private static final int MAX_BACKLOG = ServerLimits.MAX_CLIENTS;

    /** Another thread may take the awaited request from the listener, so a wait there is short. */
    private static final Duration WAIT = Duration.ofMillis(2);

    private final Device device;
    private final Listener connections;
    private final Listener forTest;
    private final Deque<ConnectionRequest> laterClients = new ArrayDeque<>();
    private final Map<InetAddress, Deque<ConnectionRequest>> connectingHosts = new HashMap<>();
    private final Transport transport;

    public CmControlListener(Device device, int port, TestParameters test) {
        this.device = device;
        this.transport = test.transport();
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
        try (ConnectionRequest request = nextClient()) {
            return request == null || request.transport() != Transport.RC
                    ? Optional.empty()
                    : Optional.of(CmChannel.accept(device, request));
        }
    }

    @Override
    public Optional<String> refuseNext(String reason) throws InterruptedException {
        try (ConnectionRequest request = nextClient()) {
            if (request == null || request.transport() != Transport.RC) {
                return Optional.empty();
            }
            String client = request.peer().getAddress().getHostAddress();
            request.reject((FailureNote.REFUSAL + reason).getBytes(US_ASCII));
            return Optional.of("refused the client " + client + ": " + reason);
        }
    }

    private synchronized @Nullable ConnectionRequest nextClient() throws InterruptedException {
        sortWaiting();
        return laterClients.poll();
    }

    /**
     * Call this before a client may ask for its QPs. Any request that has come by then is from another client.
     *
     * @return false while another client on that host connects its QPs, since their requests would look alike
     */
    public synchronized boolean tryExpect(InetAddress host) throws InterruptedException {
        sortWaiting();
        return connectingHosts.putIfAbsent(host, new ArrayDeque<>()) == null;
    }

    public synchronized void stopExpecting(InetAddress host) {
        requireNonNull(connectingHosts.remove(host)).forEach(this::sort);
    }

    /** The next request for a QP under test from an expected host, if one comes soon. */
    public Optional<ConnectionRequest> awaitRequest(InetAddress host) throws InterruptedException {
        Optional<ConnectionRequest> request = take(host);
        if (request.isPresent()) {
            return request;
        }
        forTest.await(WAIT).ifPresent(this::sort);
        return take(host);
    }

    private synchronized Optional<ConnectionRequest> take(InetAddress host) {
        return Optional.ofNullable(requireNonNull(connectingHosts.get(host)).poll());
    }

    private void sortWaiting() throws InterruptedException {
        for (Listener listener : List.of(connections, forTest)) {
            // The bound keeps a flood of requests from holding this thread.
            for (int i = 0; i < MAX_BACKLOG; i++) {
                Optional<ConnectionRequest> request = listener.await(Duration.ZERO);
                if (request.isEmpty()) {
                    break;
                }
                sort(request.get());
            }
        }
    }

    private synchronized void sort(ConnectionRequest request) {
        Deque<ConnectionRequest> queue = request.transport() != transport || CmChannel.isAskedFor(request)
                ? laterClients
                : connectingHosts.getOrDefault(request.peer().getAddress(), laterClients);
        if (queue.size() < MAX_BACKLOG) {
            queue.add(request);
        } else {
            request.close();
        }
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
