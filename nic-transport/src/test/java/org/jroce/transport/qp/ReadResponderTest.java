package org.jroce.transport.qp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.IntStream;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Packet;
import org.jroce.transport.memory.Region;
import org.jroce.transport.queue.Verb;
import org.jroce.transport.rc.ResponderPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** READs and atomics, as the side that answers. It takes four at once. */
class ReadResponderTest {
    private Bench nic = new Bench();

    @Test
    void aReadIsAnsweredWithItsOwnPsnsAndNoAckOvertakesIt() {
        nic.inject("WRITE_ONLY 0 8B AckReq", "READ_REQUEST 1 length=2501", "WRITE_ONLY 4 8B AckReq");
        nic.expect(
                "READ_RESPONSE_FIRST 1 1024B msn=2",
                "READ_RESPONSE_MIDDLE 2 1024B",
                "READ_RESPONSE_LAST 3 453B msn=2",
                "ACK 4 msn=3");
    }

    @Test
    void anEmptyReadNeedsNoValidKeyEvenWhenRepeated() {
        for (int i = 0; i < 2; i++) {
            nic.inject("READ_REQUEST 0 length=0 rkey=1");
            nic.expect("READ_RESPONSE_ONLY 0 msn=1");
        }
    }

    @ParameterizedTest
    @CsvSource({"true,FIRST 1 1024B msn=1,ONLY", "false,MIDDLE 1 1024B,LAST"})
    void aResumedReadIsAnsweredInTheChosenForm(boolean withFirst, String start, String single) {
        nic = new Bench(setup -> setup.responder = new ResponderPolicy(12, 4, withFirst));
        nic.inject("READ_REQUEST 0 length=2501");
        nic.takeSent();
        nic.inject("READ_REQUEST 1 offset=1024 length=1477");
        nic.expect("READ_RESPONSE_" + start, "READ_RESPONSE_LAST 2 453B msn=1");
        nic.inject("READ_REQUEST 2 offset=2048 length=453");
        nic.expect("READ_RESPONSE_" + single + " 2 453B msn=1");
        nic.inject("WRITE_ONLY 3 AckReq");
        nic.expect("ACK 3 msn=2");
    }

    @Test
    void aDuplicateReadReadsMemoryAgainAndUsesNoSlot() {
        nic.inject("READ_REQUEST 0 length=8");
        nic.memory.view(0, 1).put((byte) 9);
        nic.takeSent();
        for (int i = 0; i < 10; i++) {
            nic.inject("READ_REQUEST 0 length=8");
            Packet response = nic.takeSent().get(0);
            assertThat(response.frame().bytes().getByte(response.payloadOffset()))
                    .isEqualTo((byte) 9);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"READ_REQUEST 0 length=8", "READ_REQUEST 4 length=1025", "FETCH_ADD 4 value=1"})
    void aDuplicateThatMatchesNothingSavedIsDropped(String duplicate) {
        for (int psn = 0; psn < 5; psn++) {
            nic.inject("READ_REQUEST " + psn + " length=8");
        }
        nic.takeSent();
        nic.inject(duplicate);
        nic.expectSilence();
        assertThat(nic.contents()).isEmpty();
    }

    @Test
    void aDuplicateReadHasItsKeyAndRangeCheckedAgain() {
        nic.inject("READ_REQUEST 0 length=8");
        nic.takeSent();
        nic.inject("READ_REQUEST 0 length=8 offset=-8");
        nic.expect("NAK_ACCESS 0");
    }

    @Test
    void aDuplicateWriteBeforeAReadIsAcknowledgedBelowThatRead() {
        nic.inject("WRITE_ONLY 0", "WRITE_ONLY 1", "READ_REQUEST 2 length=8");
        nic.takeSent();
        nic.inject("WRITE_ONLY 0");
        nic.expect("ACK 0 msn=3");
    }

    @Test
    void atomicsReturnTheOldValueAndADuplicateIsNeverExecuted() {
        nic.inject("FETCH_ADD 0 value=5", "COMPARE_SWAP 1 compare=4 value=9", "COMPARE_SWAP 2 compare=5 value=7");
        nic.expect(
                "ATOMIC_ACKNOWLEDGE 0 was=0 msn=1",
                "ATOMIC_ACKNOWLEDGE 1 was=5 msn=2",
                "ATOMIC_ACKNOWLEDGE 2 was=5 msn=3");
        nic.inject("FETCH_ADD 0 value=5");
        nic.expect("ATOMIC_ACKNOWLEDGE 0 was=0 msn=1");
        assertThat(nic.memory.view(0, 8).order(ByteOrder.nativeOrder()).getLong())
                .isEqualTo(7);
    }

    @Test
    void oneTooManyDrawsANakAfterTheOthersAreAnswered() {
        nic.inject(IntStream.range(0, 5)
                .mapToObj(psn -> "READ_REQUEST " + psn + " length=0")
                .toArray(String[]::new));
        nic.expect(
                "READ_RESPONSE_ONLY 0 msn=1",
                "READ_RESPONSE_ONLY 1 msn=2",
                "READ_RESPONSE_ONLY 2 msn=3",
                "READ_RESPONSE_ONLY 3 msn=4",
                "NAK_INVALID 4");
    }

    @ParameterizedTest
    @CsvSource({
        "FETCH_ADD 0 value=1 offset=4,         NAK_INVALID, MISALIGNED_ATOMIC",
        "FETCH_ADD 0 4B value=1,               NAK_INVALID, WRONG_PAYLOAD_SIZE",
        "READ_REQUEST 0 length=0x40000001,     NAK_INVALID, MESSAGE_TOO_LONG",
        "FETCH_ADD 0 value=1 offset=1048576,   NAK_ACCESS,  OUTSIDE_REGION",
        "COMPARE_SWAP 0 value=1 rkey=1,        NAK_ACCESS,  UNKNOWN_RKEY",
        "READ_REQUEST 0 length=1048577,        NAK_ACCESS,  OUTSIDE_REGION"
    })
    void aBadRequestDrawsItsNakAndNoData(String request, String nak, Verdict verdict) {
        nic.inject(request);
        nic.expect(nak + " 0");
        assertThat(nic.events).singleElement().asString().contains(verdict.reason());
        assertThat(nic.contents()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"READ_REQUEST 0 length=8,4", "FETCH_ADD 0 value=1,8"})
    void bothTheQpAndTheRegionMustAllowTheOperation(String request, int right) {
        Region other = nic.engine.regions().register(Bench.DOMAIN, ~right, nic.memory);
        nic.inject(request + " rkey=" + other.key() + " offset=" + (other.address() - nic.region.address()));
        nic.expect("NAK_ACCESS 0");

        nic = new Bench(setup -> setup.rights = ~right);
        nic.inject(request);
        nic.expect("NAK_INVALID 0");
    }

    @Test
    void aReadMayNotInterruptAMessage() {
        nic.inject("WRITE_FIRST 0 1024B length=2000", "READ_REQUEST 1 length=8");
        nic.expect("NAK_INVALID 1");
    }

    @Test
    void responsesObeyDcqcnAndShareTheRateWithRequests() {
        nic.inject("CNP", "READ_REQUEST 0 length=1000000");
        nic.post(Verb.SEND, 1_000_000);
        nic.after(55 * Time.MICROSECOND_NS);
        List<Packet> sent = nic.takeSent();
        assertThat(sent.stream()
                                .mapToLong(packet -> 8L * packet.frame().lineBytes())
                                .sum()
                        / 55e3)
                .isCloseTo(20, withinPercentage(1));
        assertThat(sent.stream()
                        .filter(packet -> packet.opcode().operation().isResponse())
                        .count())
                .isCloseTo(sent.size() / 2, within(2L));
    }

    @Test
    void deregistrationStopsAResponseInMidMessage() {
        nic.inject("CNP", "READ_REQUEST 0 length=2501");
        nic.engine.regions().deregister(nic.region);
        nic.after(Time.MILLISECOND_NS);
        nic.expect("READ_RESPONSE_FIRST 0 1024B msn=1", "NAK_ACCESS 1");
    }

    @Test
    void aQpThatIsFailedOnPurposeSendsNoMoreOfAResponse() {
        nic.inject("CNP", "READ_REQUEST 0 length=2501");
        nic.qp.toError("test");
        nic.after(Time.MILLISECOND_NS);
        nic.expect("READ_RESPONSE_FIRST 0 1024B msn=1");
        assertThat(nic.events).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0x15, 0x18, 0x1B, 0x1E, 0x1F})
    void reservedOpcodesDrawAnInvalidRequestNak(int opcode) {
        nic.post(Verb.RECEIVE, 64);
        nic.inject(nic.build(
                "SEND_ONLY 0 32B",
                packet -> packet.frame().bytes().putByte(packet.payloadOffset() - Bth.LENGTH, (byte) opcode)));
        nic.expect("NAK_INVALID 0");
    }
}
