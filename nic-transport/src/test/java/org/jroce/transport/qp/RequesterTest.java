package org.jroce.transport.qp;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.TraceEvent;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.Status;
import org.jroce.transport.queue.Verb;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RequesterTest {
    private Bench nic = new Bench();

    @Test
    void aWriteIsCutAtThePathMtuAndCompletesOnItsLastAck() {
        nic.post(Verb.WRITE, 2501);
        nic.expect("WRITE_FIRST 0 1024B length=2501", "WRITE_MIDDLE 1 1024B", "WRITE_LAST 2 453B AckReq");
        nic.inject("ACK 1");
        nic.expectCompletions();
        nic.inject("ACK 2");
        nic.expectCompletions("WRITE 0 SUCCESS");
        assertThat(nic.engine.nextDeadlineNs()).isEqualTo(Time.NEVER);
    }

    @ParameterizedTest
    @ValueSource(ints = {256, 512, 1024, 2048, 4096})
    void aMessageOfOneMtuIsOnePacketAndOneByteMoreIsTwo(int mtu) {
        nic = new Bench(setup -> setup.mtu = mtu);
        nic.post(Verb.SEND, mtu);
        nic.post(Verb.SEND, mtu + 1);
        nic.expect("SEND_ONLY 0 " + mtu + "B AckReq", "SEND_FIRST 1 " + mtu + "B", "SEND_LAST 2 1B AckReq");
    }

    @Test
    void immediateDataGoesInTheLastPacket() {
        Consumer<UnsafeBuffer> immediate =
                Bench.flags(PostRecord.FLAG_IMMEDIATE).andThen(record -> record.putInt(PostRecord.IMMEDIATE, 77));
        nic.post(Verb.WRITE, 1025, immediate);
        nic.post(Verb.WRITE, 0, immediate);
        nic.post(Verb.SEND, 1025, immediate);
        nic.post(Verb.SEND, 0, immediate);
        nic.expect(
                "WRITE_FIRST 0 1024B length=1025",
                "WRITE_LAST_IMMEDIATE 1 1B imm=77 AckReq",
                "WRITE_ONLY_IMMEDIATE 2 length=0 imm=77 AckReq",
                "SEND_FIRST 3 1024B",
                "SEND_LAST_IMMEDIATE 4 1B imm=77 AckReq",
                "SEND_ONLY_IMMEDIATE 5 imm=77 AckReq");
    }

    @Test
    void oneAckCompletesAllBeforeItWhateverItsCreditCode() {
        nic.post(Verb.WRITE, 8);
        nic.post(Verb.SEND, 8, Bench.flags(0));
        nic.post(Verb.SEND, 8);
        nic.post(Verb.WRITE, 8);
        nic.inject("ACK 2 syndrome=0");
        nic.expectCompletions("WRITE 0 SUCCESS", "SEND 2 SUCCESS");
    }

    @Test
    void responsesForPsnsThatAreNotOutstandingChangeNothing() {
        nic.post(Verb.SEND, 8);
        nic.takeSent();
        nic.inject("ACK 1", "ACK -1", "NAK_SEQUENCE 1", "NAK_ACCESS -1", "ACK 0 syndrome=0x64");
        nic.expectSilence();
        nic.expectCompletions();
        assertThat(nic.count(Counter.STALE_RESPONSE)).isEqualTo(4);
        assertThat(nic.count(Counter.RX_MALFORMED)).isOne();
    }

    @Test
    void aSequenceNakAcknowledgesWhatCameBeforeAndResendsTheRest() {
        nic.post(Verb.SEND, 8);
        nic.post(Verb.WRITE, 2501);
        nic.post(Verb.SEND, 8);
        nic.takeSent();
        nic.inject("NAK_SEQUENCE 2");
        nic.expectCompletions("SEND 0 SUCCESS");
        nic.expect("WRITE_MIDDLE 2 1024B", "WRITE_LAST 3 453B AckReq", "SEND_ONLY 4 8B AckReq");
        assertThat(nic.count(Counter.RETRANSMITTED_PACKETS)).isEqualTo(3);
        assertThat(nic.trace).contains(new TraceEvent.WentBack(Counter.PACKET_SEQ_ERR, Psn.add(Bench.OUR_PSN, 2), 3));
    }

    @Test
    void aTimeoutResendsFromTheOldestUnacknowledgedPacket() {
        nic.post(Verb.WRITE, 2501);
        nic.takeSent();
        nic.after(1000);
        nic.inject("ACK 0");
        nic.after(Bench.TIMEOUT_NS - 1);
        nic.expectSilence();
        nic.after(1);
        nic.expect("WRITE_MIDDLE 1 1024B", "WRITE_LAST 2 453B AckReq");
    }

    @Test
    void laterPostsDoNotPutTheTimeoutOff() {
        nic.post(Verb.SEND, 8);
        nic.after(Bench.TIMEOUT_NS - 1);
        nic.post(Verb.SEND, 8);
        nic.after(1);
        assertThat(nic.count(Counter.LOCAL_ACK_TIMEOUT_ERR)).isOne();
    }

    @Test
    void aLateAckSparesThePacketsThatWereAboutToBeResent() {
        for (int i = 0; i < 3; i++) {
            nic.post(Verb.SEND, 8);
        }
        nic.takeSent();
        nic.inject("NAK_SEQUENCE 0", "ACK 1");
        nic.expect("SEND_ONLY 2 8B AckReq");
        nic.expectCompletions("SEND 0 SUCCESS", "SEND 1 SUCCESS");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3, 7})
    void aRetryCountOfNAllowsNResendsAndThenEverythingIsFlushed(int retries) {
        nic = new Bench(setup -> setup.retries = Bench.retries(14, retries, 7));
        nic.post(Verb.WRITE, 8);
        nic.post(Verb.SEND, 8, Bench.flags(0));
        nic.post(Verb.RECEIVE, 8);
        nic.after(100 * Bench.TIMEOUT_NS);
        assertThat(nic.takeSent()).hasSize(2 * (retries + 1));
        nic.expectCompletions("WRITE 0 RETRY_EXCEEDED", "SEND 1 FLUSHED", "RECEIVE 2 FLUSHED");
        assertThat(nic.qp.state()).isEqualTo(QpState.ERROR);
    }

    @Test
    void progressRestoresTheRetries() {
        nic = new Bench(setup -> setup.retries = Bench.retries(14, 1, 7));
        nic.post(Verb.SEND, 4096);
        nic.inject("NAK_SEQUENCE 0");
        nic.inject("NAK_SEQUENCE 1");
        nic.inject("NAK_SEQUENCE 2");
        nic.expectCompletions();
        nic.inject("NAK_SEQUENCE 2");
        nic.expectCompletions("SEND 0 RETRY_EXCEEDED");
    }

    @Test
    void timeoutCodeZeroWaitsForEver() {
        nic = new Bench(setup -> setup.retries = Bench.retries(0, 7, 7));
        nic.post(Verb.SEND, 8);
        nic.after(3600 * Time.SECOND_NS);
        nic.expect("SEND_ONLY 0 8B AckReq");
    }

    @Test
    void anRnrNakHoldsTheRequesterForItsTimerAndTheSequenceNakBehindItCostsNoRetry() {
        nic = new Bench(setup -> setup.retries = Bench.retries(14, 0, 7));
        nic.post(Verb.SEND, 1025);
        nic.takeSent();
        nic.inject("RNR 0", "NAK_SEQUENCE 0");
        nic.post(Verb.SEND, 8);
        nic.after(Bench.RNR_WAIT_NS - 1);
        nic.expectSilence();
        nic.after(1);
        nic.expect("SEND_FIRST 0 1024B", "SEND_LAST 1 1B AckReq", "SEND_ONLY 2 8B AckReq");
    }

    @ParameterizedTest
    @CsvSource({"0,1,ERROR", "2,3,ERROR", "7,21,RTS"})
    void rnrRetriesRunOutUnlessTheyAreSeven(int rnrRetries, int attempts, QpState end) {
        nic = new Bench(setup -> setup.retries = Bench.retries(14, 7, rnrRetries));
        nic.post(Verb.SEND, 8);
        for (int i = 0; i < 20; i++) {
            nic.inject("RNR 0");
            nic.after(Bench.RNR_WAIT_NS);
        }
        assertThat(nic.takeSent()).hasSize(attempts);
        assertThat(nic.qp.state()).isEqualTo(end);
        assertThat(nic.count(Counter.REQ_RNR_RETRIES_EXCEEDED)).isEqualTo(end == QpState.ERROR ? 1 : 0);
    }

    @ParameterizedTest
    @CsvSource({
        "NAK_INVALID 1,REMOTE_INVALID_REQUEST",
        "NAK_ACCESS 1,REMOTE_ACCESS_ERROR",
        "NAK_OPERATION 1,REMOTE_OPERATION_ERROR",
        "READ_RESPONSE_ONLY 1 8B,BAD_RESPONSE"
    })
    void aFatalResponseFailsTheRequestThatItNames(String response, Status status) {
        for (int i = 0; i < 3; i++) {
            nic.post(Verb.WRITE, 8);
        }
        nic.inject(response);
        nic.expectCompletions("WRITE 0 SUCCESS", "WRITE 1 " + status, "WRITE 2 FLUSHED");
    }

    @Test
    void aBadLocalKeySendsNothingAndIsReportedInItsTurn() {
        nic.post(Verb.SEND, 8);
        nic.post(Verb.SEND, 8, Bench.localKey(1));
        nic.post(Verb.SEND, 8);
        nic.expect("SEND_ONLY 0 8B AckReq");
        nic.expectCompletions();
        nic.inject("ACK 0");
        nic.expectCompletions("SEND 0 SUCCESS", "SEND 1 LOCAL_PROTECTION_ERROR", "SEND 2 FLUSHED");
    }

    @ParameterizedTest
    @CsvSource({"1048577,LOCAL_PROTECTION_ERROR", "1073741825,LOCAL_LENGTH_ERROR", "-1,LOCAL_LENGTH_ERROR"})
    void aBufferThatIsTooLongSendsNothing(int bytes, Status status) {
        nic.post(Verb.WRITE, bytes);
        nic.expectSilence();
        nic.expectCompletions("WRITE 0 " + status);
    }

    @Test
    void aResendNeverReadsADeregisteredRegion() {
        nic.post(Verb.SEND, 2501);
        nic.takeSent();
        nic.engine.regions().deregister(nic.region);
        nic.inject("NAK_SEQUENCE 1");
        nic.expectSilence();
        nic.expectCompletions("SEND 0 LOCAL_PROTECTION_ERROR");
    }

    @Test
    void theWindowBoundsWhatIsInFlightAndItsLastPacketAsksForAnAck() {
        nic = new Bench(setup -> setup.window = 14);
        nic.post(Verb.SEND, 100 * 1024);
        List<Packet> sent = nic.takeSent();
        assertThat(sent).hasSize(14);
        assertThat(IntStream.range(0, 14).filter(i -> sent.get(i).bth().ackRequest()))
                .containsExactly(2, 5, 8, 11, 13);
        nic.inject("ACK 2");
        nic.expect("SEND_MIDDLE 14 1024B", "SEND_MIDDLE 15 1024B", "SEND_MIDDLE 16 1024B AckReq");
    }

    @Test
    void aFullLinkDelaysPacketsAndLosesNone() {
        nic.link.full = true;
        nic.post(Verb.SEND, 8);
        nic.after(Time.MILLISECOND_NS);
        nic.expectSilence();
        nic.link.full = false;
        nic.after(Time.MILLISECOND_NS);
        nic.expect("SEND_ONLY 0 8B AckReq");
    }
}
