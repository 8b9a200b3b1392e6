package org.jroce.transport.qp;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteOrder;
import org.jroce.core.observe.Counter;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.Status;
import org.jroce.transport.queue.Verb;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** READs and atomics, as the side that asks. Two may be outstanding. */
class ReadRequesterTest {
    private Bench nic = new Bench();

    @Test
    void aReadTakesAPsnForEachResponsePacket() {
        nic.post(Verb.READ, 2501);
        nic.post(Verb.READ, 0);
        nic.expect("READ_REQUEST 0 length=2501 AckReq", "READ_REQUEST 3 length=0 AckReq");
        nic.inject("READ_RESPONSE_FIRST 0 1024B", "READ_RESPONSE_MIDDLE 1 1024B");
        nic.expectCompletions();
        nic.inject("READ_RESPONSE_LAST 2 453B", "READ_RESPONSE_ONLY 3");
        nic.expectCompletions("READ 0 SUCCESS", "READ 1 SUCCESS");
        assertThat(nic.contents()).isEqualTo("1024x1 1024x2 453x3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"FIRST", "MIDDLE"})
    void aLostResponseIsAskedForOnceWithAllTheRestAndEitherFormOfAnswerIsTaken(String resumed) {
        nic.post(Verb.READ, 4000);
        nic.takeSent();
        nic.inject("READ_RESPONSE_FIRST 0 1024B", "READ_RESPONSE_MIDDLE 2 1024B");
        nic.expect("READ_REQUEST 1 length=2976 offset=1024 AckReq");
        nic.inject("READ_RESPONSE_LAST 3 928B");
        nic.expectSilence();
        assertThat(nic.contents()).isEqualTo("1024x1");

        nic.inject(
                "READ_RESPONSE_" + resumed + " 1 1024B", "READ_RESPONSE_MIDDLE 2 1024B", "READ_RESPONSE_LAST 3 928B");
        nic.expectCompletions("READ 0 SUCCESS");
        assertThat(nic.contents()).isEqualTo("1024x1 1024x2 1024x3 928x4");
        assertThat(nic.count(Counter.IMPLIED_NAK_SEQ_ERR)).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ACK 1", "ACK 2", "NAK_SEQUENCE 2", "RNR 2"})
    void noAckOrNakCompletesAReadButItCompletesWhatCameBefore(String response) {
        nic.post(Verb.WRITE, 8);
        nic.post(Verb.READ, 8);
        nic.post(Verb.SEND, 8);
        nic.takeSent();
        nic.inject(response);
        nic.expectCompletions("WRITE 0 SUCCESS");
        nic.expect("READ_REQUEST 1 length=8 AckReq", "SEND_ONLY 2 8B AckReq");
    }

    @Test
    void aResponseAcknowledgesTheWritesBeforeIt() {
        nic.post(Verb.WRITE, 8);
        nic.post(Verb.READ, 8);
        nic.inject("READ_RESPONSE_ONLY 1 8B");
        nic.expectCompletions("WRITE 0 SUCCESS", "READ 1 SUCCESS");
    }

    @Test
    void aLostLastResponseIsAskedForAfterTheTimeout() {
        nic.post(Verb.READ, 1030);
        nic.takeSent();
        nic.inject("READ_RESPONSE_FIRST 0 1024B");
        nic.after(Bench.TIMEOUT_NS);
        nic.expect("READ_REQUEST 1 length=6 offset=1024 AckReq");
        nic.inject("READ_RESPONSE_ONLY 1 6B");
        nic.expectCompletions("READ 0 SUCCESS");
    }

    @Test
    void theInitiatorDepthHoldsBackAThirdAndAllBehindIt() {
        nic.post(Verb.READ, 8);
        nic.post(Verb.FETCH_ADD, 8);
        nic.post(Verb.READ, 8);
        nic.post(Verb.SEND, 8);
        assertThat(nic.takeSent()).hasSize(2);
        nic.inject("READ_RESPONSE_ONLY 0 8B");
        nic.expect("READ_REQUEST 2 length=8 AckReq", "SEND_ONLY 3 8B AckReq");
    }

    @Test
    void aFenceWaitsForReadsButNotForWrites() {
        nic.post(Verb.WRITE, 8);
        nic.post(Verb.READ, 8, Bench.flags(PostRecord.FLAG_FENCE));
        nic.post(Verb.SEND, 8, Bench.flags(PostRecord.FLAG_FENCE));
        nic.expect("WRITE_ONLY 0 8B length=8 AckReq", "READ_REQUEST 1 length=8 AckReq");
        nic.inject("READ_RESPONSE_ONLY 1 8B");
        nic.expect("SEND_ONLY 2 8B AckReq");
    }

    @Test
    void expectedResponsesCountInTheWindowAndALargerReadGoesAlone() {
        nic = new Bench(setup -> setup.window = 2);
        nic.post(Verb.SEND, 8);
        nic.post(Verb.READ, 3000);
        nic.post(Verb.SEND, 8);
        nic.expect("SEND_ONLY 0 8B AckReq");
        nic.inject("ACK 0");
        nic.expect("READ_REQUEST 1 length=3000 AckReq");
        nic.inject("READ_RESPONSE_FIRST 1 1024B");
        nic.expectSilence();
        nic.inject("READ_RESPONSE_MIDDLE 2 1024B");
        nic.expect("SEND_ONLY 4 8B AckReq");
    }

    @Test
    void anAtomicCarriesItsOperandsAndStoresTheOldValueInTheMachinesOrder() {
        nic.post(Verb.COMPARE_SWAP, 8, record -> {
            record.putLong(PostRecord.COMPARE, 3);
            record.putLong(PostRecord.SWAP_OR_ADD, 4);
        });
        nic.expect("COMPARE_SWAP 0 value=4 compare=3 AckReq");
        nic.inject("ATOMIC_ACKNOWLEDGE 0 was=0x0102030405060708");
        nic.expectCompletions("COMPARE_SWAP 0 SUCCESS");
        assertThat(nic.memory.view(0, 8).order(ByteOrder.nativeOrder()).getLong())
                .isEqualTo(0x0102030405060708L);
    }

    @ParameterizedTest
    @CsvSource({
        "READ,      8,    READ_RESPONSE_ONLY 0 9B,      LOCAL_LENGTH_ERROR",
        "READ,      2048, READ_RESPONSE_FIRST 0 512B,   LOCAL_LENGTH_ERROR",
        "READ,      2048, READ_RESPONSE_ONLY 0 1024B,   BAD_RESPONSE",
        "READ,      2048, READ_RESPONSE_MIDDLE 0 1024B, BAD_RESPONSE",
        "READ,      8,    ATOMIC_ACKNOWLEDGE 0,         BAD_RESPONSE",
        "FETCH_ADD, 8,    READ_RESPONSE_ONLY 0 8B,      BAD_RESPONSE",
        "READ,      8,    NAK_ACCESS 0,                 REMOTE_ACCESS_ERROR",
        "FETCH_ADD, 7,    CNP,                          LOCAL_LENGTH_ERROR"
    })
    void aWrongAnswerStoresNothing(Verb verb, int bytes, String response, Status status) {
        nic.post(verb, bytes);
        nic.inject(response);
        nic.expectCompletions(verb + " 0 " + status);
        assertThat(nic.contents()).isEmpty();
        assertThat(nic.events).containsExactly(nic.qp.failure());
    }

    @Test
    void aResponseNeverWritesToADeregisteredRegion() {
        nic.post(Verb.READ, 8);
        nic.engine.regions().deregister(nic.region);
        nic.inject("READ_RESPONSE_ONLY 0 8B");
        nic.expectCompletions("READ 0 LOCAL_PROTECTION_ERROR");
        assertThat(nic.contents()).isEmpty();
    }

    @Test
    void aMarkedResponseDrawsACnpFromTheRequester() {
        nic.post(Verb.READ, 8);
        nic.takeSent();
        nic.inject("READ_RESPONSE_ONLY 0 8B CE");
        nic.expect("CNP");
    }

    @Test
    void solicitedIsSetOnlyWhereItCompletesAReceive() {
        nic.post(Verb.SEND, 1025, Bench.flags(PostRecord.FLAG_SOLICITED));
        nic.post(Verb.WRITE, 0, Bench.flags(PostRecord.FLAG_SOLICITED));
        nic.expect("SEND_FIRST 0 1024B", "SEND_LAST 1 1B SE AckReq", "WRITE_ONLY 2 length=0 AckReq");
    }
}
