package org.jroce.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.jroce.core.units.Time;
import org.junit.jupiter.api.Test;

class XrcTest {
    private final VirtualConnection link =
            new VirtualConnection(Transport.RC, 1, options -> options.fault("drop,every=7"));
    private final XrcDomain domain = link.far.device.createXrcDomain();
    private final QueuePair target = domain.createTarget();
    private final QueuePair initiator = link.near.domain.createQueuePair(
            QueuePairOptions.builder(link.near.cq).xrcInitiator().build());

    /** Each stands for a process, with a protection domain and a completion queue of its own. */
    private final List<ConnectionEnd> receivers =
            List.of(new ConnectionEnd(link.far.device, qp -> qp), new ConnectionEnd(link.far.device, qp -> qp));

    private final List<SharedReceiveQueue> queues = receivers.stream()
            .map(each -> each.domain.createSharedReceiveQueue(4, 1, domain, each.cq))
            .toList();

    XrcTest() {
        initiator.connect(target.endpoint());
        target.connect(initiator.endpoint());
    }

    @Test
    void oneConnectionReachesEachQueueAndItsMemoryDespiteLoss() {
        for (int i = 0; i < 2; i++) {
            ConnectionEnd receiver = receivers.get(i);
            int number = queues.get(i).number();
            queues.get(i)
                    .post(new ReceiveRequest()
                            .buffer(receiver.region, 0, 30_000)
                            .id(i));
            link.near.put(29_990, "for " + i);
            receiver.put(40_000, "from " + i);
            initiator.post(
                    new SendRequest()
                            .send()
                            .buffer(link.near.region, 0, 30_000)
                            .sharedReceiveQueue(number)
                            .unsignalled(),
                    new SendRequest()
                            .read(receiver.region.address() + 31_000, receiver.region.remoteKey())
                            .buffer(link.near.region, 31_000, 30_000)
                            .sharedReceiveQueue(number));

            assertThat(link.next(link.near.cq).status()).isEqualTo(CompletionStatus.SUCCESS);
            Completion received = link.next(receiver.cq);
            assertThat(List.of(received.id(), received.queuePair())).containsExactly((long) i, target);
            assertThat(receiver.text(29_990, 5) + link.near.text(40_000, 6)).isEqualTo("for " + i + "from " + i);
        }
        assertThat(link.pair.count(0, "retransmitted_packets")).isPositive();
    }

    @Test
    void aKeyCountsOnlyWithAQueueOfItsOwnProtectionDomain() {
        initiator.post(link.near
                .writeTo(receivers.get(0))
                .inline(new byte[1])
                .sharedReceiveQueue(queues.get(1).number()));

        assertThat(link.next(link.near.cq).status()).isEqualTo(CompletionStatus.REMOTE_ACCESS_ERROR);
    }

    @Test
    void aWindowThatServesAnotherQpCannotBeInvalidated() {
        MemoryWindow window = link.far.domain.createWindow(MemoryWindow.WindowType.TYPE_2);
        link.perform(link.far, new SendRequest().bind(window, link.far.region, 0, 8, Access.REMOTE_WRITE));
        SharedReceiveQueue queue = link.far.domain.createSharedReceiveQueue(1, 1, domain, link.far.cq);
        queue.post(new ReceiveRequest());

        initiator.post(new SendRequest().sendAndInvalidate(window.remoteKey()).sharedReceiveQueue(queue.number()));

        assertThat(link.next(link.near.cq).status()).isEqualTo(CompletionStatus.REMOTE_INVALID_REQUEST);
        assertThat(link.perform(
                        link.near,
                        new SendRequest()
                                .write(link.far.region.address(), window.remoteKey())
                                .inline(new byte[8])))
                .isEqualTo(CompletionStatus.SUCCESS);
    }

    @Test
    void aQueueOfAnotherXrcDomainIsUnknown() {
        ConnectionEnd receiver = receivers.get(0);
        SharedReceiveQueue other =
                receiver.domain.createSharedReceiveQueue(1, 1, link.far.device.createXrcDomain(), receiver.cq);
        other.post(new ReceiveRequest());

        initiator.post(new SendRequest().send().sharedReceiveQueue(other.number()));

        assertThat(link.next(link.near.cq).status()).isEqualTo(CompletionStatus.REMOTE_INVALID_REQUEST);
        assertThat(target.failure().orElseThrow()).contains("names no shared receive queue");
    }

    @Test
    void aQueueThatClosesInMidMessageGetsNoCompletion() {
        ConnectionEnd receiver = receivers.get(0);
        queues.get(0).post(new ReceiveRequest().buffer(receiver.region));
        initiator.post(new SendRequest()
                .send()
                .buffer(link.near.region)
                .sharedReceiveQueue(queues.get(0).number()));
        link.pair.runUntil(() -> link.pair.count(1, "rx_message_bytes") > 0, Time.SECOND_NS);

        queues.get(0).close();

        assertThat(link.next(link.near.cq).status()).isEqualTo(CompletionStatus.REMOTE_INVALID_REQUEST);
        assertThat(receiver.cq.poll(new Completion())).isFalse();
    }

    @Test
    void aRequestThatNamesNoQueueIsRefusedAtOnce() {
        assertThatThrownBy(() -> initiator.post(new SendRequest().send()))
                .hasMessageContaining("names a shared receive queue");
        assertThatThrownBy(() -> target.post(new SendRequest().send())).hasMessageContaining("takes no requests");
    }
}
