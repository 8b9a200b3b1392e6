package org.jroce.transport.qp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.jroce.core.observe.Counter;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.Verb;
import org.junit.jupiter.api.Test;

class QpStateTest {
    private Bench nic = new Bench(setup -> setup.connected = false);

    @Test
    void theResponderWorksFromRtrOn() {
        nic.qp.toInit(-1);
        nic.post(Verb.RECEIVE, 8);
        nic.inject("SEND_ONLY 0 8B AckReq");
        nic.expectSilence();
        assertThat(nic.count(Counter.RX_QP_NOT_READY)).isOne();

        nic.toReadyToReceive();
        nic.inject("SEND_ONLY 0 8B AckReq");
        nic.expect("ACK 0 msn=1");
    }

    @Test
    void noStateCanBeSkipped() {
        assertThatThrownBy(() -> nic.toReadyToReceive()).hasMessageContaining("this one is in RESET");
        assertThatThrownBy(() -> nic.qp.toError("test")).hasMessageContaining("from RESET to ERROR");
        nic.qp.toInit(0);
        assertThatThrownBy(() -> nic.rc().toReadyToSend(0, Bench.retries(14, 7, 7)))
                .hasMessageContaining("this one is in INIT");
    }

    @Test
    void errorFlushesAHalfFilledReceiveFirstAndThenAllThatIsPostedLater() {
        nic.connect();
        nic.post(Verb.RECEIVE, 2000);
        nic.post(Verb.RECEIVE, 2000);
        nic.inject("SEND_FIRST 0 1024B");
        nic.qp.toError("test");
        nic.post(Verb.SEND, 8);
        nic.expectCompletions("RECEIVE 0 FLUSHED", "RECEIVE 1 FLUSHED", "SEND 2 FLUSHED");
        nic.expectSilence();
    }

    @Test
    void resetForgetsEverythingAndTheQpCanBeConnectedAgain() {
        nic.connect();
        nic.post(Verb.SEND, 8);
        nic.takeSent();
        nic.qp.toReset();
        nic.after(10 * Bench.TIMEOUT_NS);
        nic.expectSilence();
        nic.expectCompletions();

        nic.connect();
        nic.post(Verb.SEND, 9);
        nic.expect("SEND_ONLY 0 9B AckReq");
    }

    @Test
    void anOverrunCompletionQueueFailsItsQp() {
        nic = new Bench(setup -> setup.cqDepth = 1);
        for (int i = 0; i < 20; i++) {
            nic.post(Verb.SEND, 8);
        }
        nic.inject("ACK 19");
        assertThat(nic.cq.isOverrun()).isTrue();
        assertThat(nic.qp.failure()).contains("overran");
    }

    @Test
    void aMalformedPostFailsOnlyItsOwnQp() {
        nic.connect();
        nic.post(Verb.SEND, 8, record -> record.putInt(PostRecord.QPN, 5));
        assertThat(nic.qp.state()).isEqualTo(QpState.RTS);
        nic.post(Verb.SEND, 8, record -> record.putShort(PostRecord.VERB, (short) 99));
        assertThat(nic.qp.failure()).contains("malformed");
    }
}
