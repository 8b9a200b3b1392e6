package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.agrona.CloseHelper;
import org.jroce.verbs.AsyncEvent;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionQueue;
import org.jroce.verbs.CompletionStatus;
import org.jroce.verbs.ConnectOptions;
import org.jroce.verbs.Connection;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.Listener;
import org.jroce.verbs.PathOptions;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.QueuePairOptions;
import org.jroce.verbs.SendRequest;

/** Two devices in this JVM, each in its namespace, with an RC connection through RDMA CM between them. */
final class CmPair implements AutoCloseable {
    private static final int PORT = 7471;

    final Device client;
    final Device server;
    private final List<QueuePair> qps = new ArrayList<>();
    private final List<CompletionQueue> cqs = new ArrayList<>();
    private final Namespace clientHost;

    CmPair(Lan lan, DeviceOptions options) {
        this(lan.client, "wire0", lan.server, "wire0", options);
    }

    CmPair(Namespace clientHost, String clientPort, Namespace serverHost, String serverPort, DeviceOptions options) {
        this.clientHost = clientHost;
        client = clientHost.call(() -> Device.open(clientPort, options));
        server = serverHost.call(() -> Device.open(serverPort, options));
    }

    /** The QPs retry for half a minute, which is long enough for the kernel to find a neighbour again. */
    Connection connect(String address, PathOptions.Builder path) throws InterruptedException {
        qps.clear();
        cqs.clear();
        for (Device device : List.of(client, server)) {
            cqs.add(device.createCompletionQueue(4));
            qps.add(device.createProtectionDomain()
                    .createQueuePair(
                            QueuePairOptions.builder(cqs.get(cqs.size() - 1)).build()));
        }
        ConnectOptions options =
                ConnectOptions.builder().ackTimeout(20).path(path.build()).build();
        try (Listener listener = clientHost.call(() -> server.listen(PORT))) {
            Connection connection =
                    clientHost.call(() -> qps.get(0).connect(new InetSocketAddress(address, PORT), options));
            Connection accepted = listener.await(Wait.TIMEOUT).orElseThrow().accept(qps.get(1));
            assertThat(connection.awaitEstablished(Wait.TIMEOUT) && accepted.awaitEstablished(Wait.TIMEOUT))
                    .isTrue();
            return connection;
        }
    }

    void assertBothCanWrite() throws InterruptedException {
        Completion done = new Completion();
        for (int side = 0; side < 2; side++) {
            qps.get(side).post(new SendRequest().write(0, 0));
            assertThat(cqs.get(side).await(done, Wait.TIMEOUT)).isTrue();
            assertThat(done.status()).as(qps.get(side).failure().orElse("")).isEqualTo(CompletionStatus.SUCCESS);
        }
    }

    /** Ignores events of other kinds. */
    static void awaitEvent(Device device, AsyncEvent.Kind kind) throws InterruptedException {
        AsyncEvent event;
        do {
            event = device.awaitEvent(Wait.TIMEOUT).orElseThrow();
        } while (event.kind() != kind);
        assertThat(event.source()).isSameAs(device);
    }

    @Override
    public void close() {
        CloseHelper.closeAll(client, server);
    }
}
