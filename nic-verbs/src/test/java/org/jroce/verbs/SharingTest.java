package org.jroce.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.jroce.core.units.Time;
import org.junit.jupiter.api.Test;

/** What one QP does must not starve another. */
class SharingTest {
    private final Completion completion = new Completion();

    @Test
    void aQpThatIsStuckWithTheWholeWindowHoldsUpAnotherOnlyBriefly() {
        VirtualPair pair = new VirtualPair(1, false, options -> options, options -> options);
        ConnectionEnd stuck = new ConnectionEnd(pair.devices.get(0), qp -> qp);
        ConnectionEnd near = new ConnectionEnd(pair.devices.get(0), qp -> qp);
        ConnectionEnd far = new ConnectionEnd(pair.devices.get(1), qp -> qp);
        ConnectionEnd.connect(near, far);
        stuck.qp.connect(
                new Endpoint(far.qp.endpoint().address(), 5, 0),
                ConnectOptions.builder().ackTimeout(0).build());
        stuck.qp.post(stuck.writeTo(far).buffer(stuck.domain.allocate(1 << 20)));
        pair.runUntil(() -> false, Time.MILLISECOND_NS);
        assertThat(pair.count(0, "tx_packets")).isEqualTo(128);

        near.qp.post(near.writeTo(far).buffer(near.region));
        assertThat(pair.runUntil(() -> near.cq.poll(completion), 60 * Time.MILLISECOND_NS))
                .isTrue();
        assertThat(completion.isSuccess()).isTrue();
    }

    @Test
    void readsFromASlowResponderTakeTurnsShortEnoughForTheirTimeouts() {
        VirtualPair pair = new VirtualPair(1, false, options -> options, options -> options.lineRate(5e6));
        List<ConnectionEnd> readers = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            ConnectionEnd near = new ConnectionEnd(pair.devices.get(0), qp -> qp);
            ConnectionEnd far = new ConnectionEnd(pair.devices.get(1), qp -> qp);
            ConnectionEnd.connect(near, far);
            near.qp.post(new SendRequest()
                    .read(far.region.address(), far.region.remoteKey())
                    .buffer(near.region));
            readers.add(near);
        }
        for (ConnectionEnd reader : readers) {
            assertThat(pair.runUntil(() -> reader.cq.poll(completion), 5 * Time.SECOND_NS))
                    .isTrue();
            assertThat(completion.status()).isEqualTo(CompletionStatus.SUCCESS);
        }
    }

    @Test
    void aSharedReceiveThatAClosedQpWasFillingIsFlushed() {
        VirtualPair pair = new VirtualPair(1, false, options -> options, options -> options);
        ConnectionEnd near = new ConnectionEnd(pair.devices.get(0), qp -> qp);
        ConnectionEnd far = new ConnectionEnd(pair.devices.get(1), qp -> qp);
        SharedReceiveQueue shared = far.domain.createSharedReceiveQueue(4, 1);
        QueuePair taker = far.domain.createQueuePair(
                QueuePairOptions.builder(far.cq).sharedReceiveQueue(shared).build());
        taker.connect(near.qp.endpoint());
        near.qp.connect(taker.endpoint());
        shared.post(new ReceiveRequest().buffer(far.region).id(9));
        near.qp.post(new SendRequest().buffer(near.region));
        pair.runUntil(() -> pair.count(1, "rx_packets") > 0, Time.SECOND_NS);

        taker.close();
        assertThat(far.cq.poll(completion)).isTrue();
        assertThat(completion).hasToString("RECEIVE 9 of 0 bytes: FLUSHED");
    }
}
