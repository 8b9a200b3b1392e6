package org.jroce.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jroce.core.units.Time;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What may be done to a queue while it is in use. */
class QueueChangesTest {
    @ParameterizedTest
    @EnumSource(names = {"RC", "UC"})
    void aDrainingQpFinishesTheSendThatHasBegunAndHoldsTheRest(Transport transport) throws InterruptedException {
        VirtualConnection link = new VirtualConnection(transport, 1, options -> options.lineRate(1e8));
        link.near.qp.post(
                link.near.writeTo(link.far).buffer(link.near.region).id(1),
                link.near.writeTo(link.far).id(2));
        link.pair.runUntil(() -> link.pair.count(0, "tx_packets") > 0, Time.SECOND_NS);

        link.near.qp.drain();
        link.near.qp.post(link.near.writeTo(link.far).id(3));
        assertThat(link.near.device.awaitEvent(Duration.ZERO)).isEmpty();
        assertThat(link.next(link.near.cq).id()).isOne();
        link.settle();

        assertThat(link.near.device.awaitEvent(Duration.ZERO).orElseThrow().kind())
                .isEqualTo(AsyncEvent.Kind.SEND_QUEUE_DRAINED);
        assertThat(link.near.qp.state()).isEqualTo(QueuePairState.SQD);
        assertThat(link.pair.count(1, "rx_write_requests")).isOne();
        link.perform(link.far, link.far.writeTo(link.near));
        link.settle();
        assertThat(link.pair.count(0, "rx_write_requests"))
                .as("it still serves its peer")
                .isOne();

        link.near.qp.resume();
        assertThat(List.of(link.next(link.near.cq).id(), link.next(link.near.cq).id()))
                .containsExactly(2L, 3L);
    }

    @Test
    void aResizedCqKeepsItsCompletionsAndTheirQps() {
        VirtualConnection link = new VirtualConnection();
        link.near.cq.resize(6);
        for (int round = 0; round < 30; round++) { // The ring wraps at another place in each round.
            LongStream.range(0, 5)
                    .forEach(id -> link.near.qp.post(link.near.writeTo(link.far).id(id)));
            link.settle();
            assertThatThrownBy(() -> link.near.cq.resize(4)).hasMessageContaining("more than 4 completions");
            if (round % 3 == 2) {
                link.near.cq.resize(5 + round % 2 * 100);
            }
            for (long id = 0; id < 5; id++) {
                Completion completion = link.next(link.near.cq);
                assertThat(List.of(completion.id(), completion.queuePair())).containsExactly(id, link.near.qp);
            }
        }
    }

    @Test
    void aResizedSrqKeepsItsRequestsInOrder() {
        VirtualConnection link = new VirtualConnection();
        SharedReceiveQueue shared = link.far.domain.createSharedReceiveQueue(2, 1);
        QueuePair taker = link.far.domain.createQueuePair(
                QueuePairOptions.builder(link.far.cq).sharedReceiveQueue(shared).build());
        link.near.qp.reset();
        link.near.qp.connect(taker.endpoint());
        taker.connect(link.near.qp.endpoint());
        List<Long> ids = new ArrayList<>();
        Runnable receiveOne = () -> {
            link.perform(link.near, new SendRequest().send());
            ids.add(link.next(link.far.cq).id());
        };
        shared.post(new ReceiveRequest().id(0), new ReceiveRequest().id(1));
        receiveOne.run();
        shared.post(new ReceiveRequest().id(2));

        assertThatThrownBy(() -> shared.resize(1)).hasMessageContaining("a depth of 2 or more");
        shared.resize(3);
        shared.post(new ReceiveRequest().id(3));

        assertThatThrownBy(() -> shared.post(new ReceiveRequest())).hasMessageContaining("it holds 3 requests");
        List.of(1, 2, 3).forEach(each -> receiveOne.run());
        assertThat(ids).containsExactly(0L, 1L, 2L, 3L);
    }

    @Test
    void aTimestampLiesBetweenThePostAndThePoll() {
        VirtualConnection link = new VirtualConnection();
        link.near.cq.enableTimestamps();
        long beforeNs = System.nanoTime();

        link.near.qp.post(link.near.writeTo(link.far));

        assertThat(link.next(link.near.cq).timestampNanos()).isBetween(beforeNs, System.nanoTime());
    }

    @Test
    void aParentDomainSharesItsProtectionButClosesAlone() {
        VirtualConnection link = new VirtualConnection();
        ProtectionDomain parent = link.near.domain.createParentDomain();
        MemoryRegion region = parent.allocate(8);

        assertThat(link.perform(link.near, link.near.writeTo(link.far).buffer(region)))
                .isEqualTo(CompletionStatus.SUCCESS);
        parent.close();

        assertThatThrownBy(() -> link.near.qp.post(link.near.writeTo(link.far).buffer(region)))
                .hasMessageContaining("closed");
        assertThat(link.perform(link.near, link.near.writeTo(link.far).buffer(link.near.region)))
                .isEqualTo(CompletionStatus.SUCCESS);
    }
}
