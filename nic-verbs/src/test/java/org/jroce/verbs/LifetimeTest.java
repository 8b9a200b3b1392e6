package org.jroce.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Objects close in any order. */
@ParameterizedClass
@EnumSource(Threading.class)
@Timeout(120)
class LifetimeTest {
    private static final Duration LONG = Duration.ofSeconds(60);

    @Parameter
    Threading threading;

    private final MemoryNetwork network = MemoryNetwork.open();

    private ConnectionEnd addHost() {
        return new ConnectionEnd(
                network.addDevice(DeviceOptions.builder().threading(threading).build()),
                qp -> qp.sendDepth(4).receiveDepth(4));
    }

    @AfterEach
    void close() {
        network.close();
    }

    @Test
    void tryWithResourcesClosesQueuesBeforeTheirDomain() {
        ConnectionEnd host = addHost();
        SharedReceiveQueue shared = host.domain.createSharedReceiveQueue(4, 1);
        QueuePair qp = host.domain.createQueuePair(
                QueuePairOptions.builder(host.cq).sharedReceiveQueue(shared).build());

        try (ProtectionDomain pd = host.domain;
                CompletionQueue cq = host.cq;
                shared) {
            qp.init();
        }

        assertThatThrownBy(qp::init).hasMessage("the queue pair is closed");
        assertThatThrownBy(() -> host.cq.poll(new Completion())).hasMessage("the completion queue is closed");
        assertThatThrownBy(() -> shared.armLimit(1)).hasMessage("the shared receive queue is closed");
    }

    @Test
    void aQueueThatIsClosedEarlyServesItsQpsToTheEndAndTakesNoNewOne() throws InterruptedException {
        ConnectionEnd near = addHost();
        ConnectionEnd far = addHost();
        ConnectionEnd.connect(near, far);

        near.cq.close();
        near.qp.post(near.writeTo(far));

        assertThat(near.next().isSuccess()).isTrue();
        assertThatThrownBy(() -> near.domain.createQueuePair(
                        QueuePairOptions.builder(near.cq).build()))
                .hasMessage("the completion queue is closed");
        near.qp.close();
        assertThatThrownBy(() -> near.cq.poll(new Completion())).hasMessage("the completion queue is closed");
    }

    @Test
    void closingAListenerRejectsAnUndecidedRequestAndLeavesAnAcceptedOne() throws InterruptedException {
        ConnectionEnd server = addHost();
        Listener listener = server.device.listen(7471);
        InetSocketAddress address = new InetSocketAddress("198.18.0.1", 7471);
        Connection accepted = addHost().qp.connect(address);
        Connection served = listener.await(LONG).orElseThrow().accept(server.qp);
        Connection undecided = addHost().qp.connect(address);
        ConnectionRequest request = listener.await(LONG).orElseThrow();

        listener.close();

        assertThatThrownBy(() -> undecided.awaitEstablished(LONG)).hasMessageContaining("its application refused");
        assertThatThrownBy(() -> request.reject(new byte[0])).hasMessage("the connection request is closed");
        assertThat(served.awaitEstablished(LONG)).isTrue();
        assertThat(accepted.state()).isEqualTo(ConnectionState.ESTABLISHED);
    }

    @Test
    void aFlushThatOverrunsAnotherQueueFailsTheQpsOfThatQueueToo() {
        ConnectionEnd host = addHost();
        List<CompletionQueue> queues = Stream.generate(() -> host.device.createCompletionQueue(1))
                .limit(20)
                .toList();
        List<QueuePair> chain = new ArrayList<>();
        for (int i = 0; i + 1 < queues.size(); i++) {
            chain.add(host.domain.createQueuePair(QueuePairOptions.builder(queues.get(i))
                    .receiveCompletions(queues.get(i + 1))
                    .build()));
            chain.get(i).init();
            chain.get(i).post(Stream.generate(ReceiveRequest::new).limit(20).toArray(ReceiveRequest[]::new));
        }

        chain.get(0).fail();
        host.device.counters(); // The device's own thread runs a pass between two control calls.
        host.device.progress();

        assertThat(chain).allMatch(qp -> qp.state() == QueuePairState.ERROR);
    }
}
