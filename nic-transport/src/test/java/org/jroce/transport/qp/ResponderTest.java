package org.jroce.transport.qp;

import static org.assertj.core.api.Assertions.assertThat;

import org.jroce.core.observe.Counter;
import org.jroce.transport.memory.Region;
import org.jroce.transport.memory.Rights;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.Verb;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResponderTest {
    private Bench nic = new Bench();

    @Test
    void aWriteLandsAtItsAddressAndOnlyAckReqIsAnswered() {
        nic.inject("WRITE_FIRST 0 1024B offset=10 length=2501");
        nic.expectSilence();
        nic.inject("WRITE_MIDDLE 1 1024B AckReq");
        nic.expect("ACK 1 msn=0");
        nic.inject("WRITE_LAST 2 453B AckReq");
        nic.expect("ACK 2 msn=1");
        assertThat(nic.contents()).isEqualTo("10x0 1024x1 1024x2 453x3");
        nic.expectCompletions();
    }

    @Test
    void oneBatchDrawsOneAck() {
        nic.inject("WRITE_ONLY 0 8B AckReq", "WRITE_ONLY 1 8B AckReq", "WRITE_ONLY 2 8B AckReq");
        nic.expect("ACK 2 msn=3");
    }

    @Test
    void aSendFillsTheOldestReceiveRequest() {
        nic.post(Verb.RECEIVE, 1030);
        nic.post(Verb.RECEIVE, 0);
        nic.inject("SEND_FIRST 0 1024B", "SEND_LAST_IMMEDIATE 1 6B imm=9", "SEND_ONLY 2 AckReq");
        nic.expect("ACK 2 msn=2");
        nic.expectCompletions("RECEIVE 0 SUCCESS 1030B imm=9", "RECEIVE 1 SUCCESS 0B");
        assertThat(nic.contents()).isEqualTo("1024x1 6x2");
    }

    @Test
    void eachGapDrawsOneNakAndEarlyPacketsAreDropped() {
        nic.inject("WRITE_ONLY 1 8B AckReq");
        nic.expect("NAK_SEQUENCE 0");
        nic.inject("WRITE_ONLY 2 8B AckReq");
        nic.expectSilence();
        assertThat(nic.contents()).isEmpty();

        nic.inject("WRITE_ONLY 0 8B AckReq", "WRITE_ONLY 2 8B AckReq");
        nic.expect("NAK_SEQUENCE 1");
        assertThat(nic.count(Counter.OUT_OF_SEQUENCE)).isEqualTo(3);
    }

    @Test
    void twoSwappedPacketsStillDrawTheNakThatBringsTheDroppedOneBack() {
        nic.inject("WRITE_ONLY 1 8B AckReq", "WRITE_ONLY 0 8B AckReq");
        nic.expect("NAK_SEQUENCE 0", "ACK 0 msn=1");
    }

    @Test
    void aDuplicateIsAcknowledgedButNotExecuted() {
        nic.post(Verb.RECEIVE, 8);
        nic.post(Verb.RECEIVE, 8);
        nic.inject("SEND_ONLY 0 8B", "WRITE_ONLY 1 8B");
        nic.inject("SEND_ONLY 0 8B");
        nic.expect("ACK 1 msn=2");
        nic.expectCompletions("RECEIVE 0 SUCCESS 8B");
        assertThat(nic.contents()).isEqualTo("8x2");
    }

    @Test
    void withNoReceiveRequestASendDrawsAnRnrNakAndWhatFollowsDrawsNothing() {
        nic.inject("SEND_FIRST 0 1024B", "SEND_LAST 1 1B AckReq");
        nic.expect("RNR 0");
        nic.post(Verb.RECEIVE, 2000);
        nic.inject("SEND_FIRST 0 1024B", "SEND_LAST 1 1B AckReq");
        nic.expect("ACK 1 msn=1");
        assertThat(nic.count(Counter.OUT_OF_BUFFER)).isOne();
    }

    @Test
    void aWriteWithImmediateNeedsItsReceiveRequestOnlyAtTheLastPacket() {
        nic.inject("WRITE_FIRST 0 1024B length=1030", "WRITE_LAST_IMMEDIATE 1 6B imm=5 AckReq");
        nic.expect("RNR 1");
        nic.post(Verb.RECEIVE, 0);
        nic.inject("WRITE_LAST_IMMEDIATE 1 6B imm=5 AckReq");
        nic.expect("ACK 1 msn=1");
        nic.expectCompletions("RECEIVE_WRITE 0 SUCCESS 1030B imm=5");
        assertThat(nic.contents()).isEqualTo("1024x1 6x2");
    }

    @Test
    void anEmptyWriteNeedsNoValidKey() {
        nic.inject("WRITE_ONLY 0 rkey=1 offset=-99 AckReq");
        nic.expect("ACK 0 msn=1");
    }

    @Test
    void aWriteMayEndOnTheRegionsLastByte() {
        nic.inject("WRITE_ONLY 0 8B offset=1048568 AckReq");
        nic.expect("ACK 0 msn=1");
    }

    @ParameterizedTest
    @CsvSource({
        "WRITE_MIDDLE 0 1024B,                       NAK_INVALID, MISSING_FIRST",
        "SEND_LAST 0 8B,                             NAK_INVALID, MISSING_FIRST",
        "UNSUPPORTED 0,                              NAK_INVALID, UNSUPPORTED_OPCODE",
        "WRITE_FIRST 0 512B length=4096,             NAK_INVALID, WRONG_PAYLOAD_SIZE",
        "WRITE_ONLY 0 1025B,                         NAK_INVALID, WRONG_PAYLOAD_SIZE",
        "WRITE_ONLY 0 8B length=9,                   NAK_INVALID, WRONG_WRITE_LENGTH",
        "WRITE_ONLY 0 8B length=0,                   NAK_INVALID, WRONG_WRITE_LENGTH",
        "WRITE_FIRST 0 1024B length=1024,            NAK_INVALID, WRONG_WRITE_LENGTH",
        "WRITE_ONLY 0 8B rkey=1,                     NAK_ACCESS,  UNKNOWN_RKEY",
        "WRITE_ONLY 0 8B offset=-1,                  NAK_ACCESS,  OUTSIDE_REGION",
        "WRITE_ONLY 0 8B offset=1048569,             NAK_ACCESS,  OUTSIDE_REGION",
        "WRITE_ONLY 0 8B offset=0x7FFFFFFFFFFFFFFC,  NAK_ACCESS,  OUTSIDE_REGION",
        "WRITE_FIRST 0 1024B length=0xFFFFFFFF,      NAK_ACCESS,  OUTSIDE_REGION"
    })
    void aBadRequestDrawsItsNakTouchesNothingAndEndsTheConnection(String request, String nak, Verdict verdict) {
        nic.inject(request);
        nic.expect(nak + " 0");
        assertThat(nic.qp.failure()).contains(verdict.reason());

        nic.inject("WRITE_ONLY 0 8B AckReq");
        nic.expectSilence();
        assertThat(nic.contents()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "WRITE_ONLY 1 8B",
                "SEND_MIDDLE 1 1024B",
                "WRITE_LAST 1",
                "WRITE_LAST 1 7B",
                "WRITE_MIDDLE 1 1024B"
            })
    void aMessageMustEndAsItsFirstPacketPromised(String second) {
        nic.inject("WRITE_FIRST 0 1024B length=1030", second);
        nic.expect("NAK_INVALID 1");
        assertThat(nic.contents()).isEqualTo("1024x1");
    }

    @Test
    void theQpMustAllowWrites() {
        nic = new Bench(setup -> setup.rights = Rights.LOCAL_WRITE);
        nic.inject("WRITE_ONLY 0 8B");
        nic.expect("NAK_INVALID 0");
    }

    @ParameterizedTest
    @CsvSource({"1,1", "2,3"})
    void theRegionMustAllowWritesAndBeOfTheQpsDomain(int domain, int rights) {
        Region other = nic.engine.regions().register(domain, rights, nic.memory);
        nic.inject("WRITE_ONLY 0 8B rkey=" + other.key() + " offset=" + (other.address() - nic.region.address()));
        nic.expect("NAK_ACCESS 0");
        assertThat(nic.contents()).isEmpty();
    }

    @Test
    void deregistrationStopsAWriteInMidMessage() {
        nic.inject("WRITE_FIRST 0 1024B length=1030");
        nic.engine.regions().deregister(nic.region);
        nic.inject("WRITE_LAST 1 6B");
        nic.expect("NAK_ACCESS 1");
        assertThat(nic.contents()).isEqualTo("1024x1");
    }

    @Test
    void aSendLargerThanItsBufferFailsThatReceiveAndFlushesTheNext() {
        nic.post(Verb.RECEIVE, 7);
        nic.post(Verb.RECEIVE, 100);
        nic.inject("SEND_ONLY 0 8B");
        nic.expect("NAK_INVALID 0");
        nic.expectCompletions("RECEIVE 0 LOCAL_LENGTH_ERROR", "RECEIVE 1 FLUSHED");
        assertThat(nic.contents()).isEmpty();
    }

    @Test
    void aReceiveBufferMustAllowLocalWrites() {
        Region readOnly = nic.engine.regions().register(Bench.DOMAIN, Rights.LOCAL_READ, nic.memory);
        nic.post(
                Verb.RECEIVE,
                8,
                Bench.localKey(readOnly.key())
                        .andThen(record -> record.putLong(
                                PostRecord.HEADER_LENGTH + PostRecord.ENTRY_ADDRESS, readOnly.address())));
        nic.inject("SEND_ONLY 0 8B");
        nic.expect("NAK_OPERATION 0");
        nic.expectCompletions("RECEIVE 0 LOCAL_PROTECTION_ERROR");
    }

    @Test
    void aWriteWithImmediateAndABadKeyFailsItsReceiveRequest() {
        nic.post(Verb.RECEIVE, 0);
        nic.inject("WRITE_ONLY_IMMEDIATE 0 8B rkey=1");
        nic.expect("NAK_ACCESS 0");
        nic.expectCompletions("RECEIVE 0 LOCAL_ACCESS_ERROR");
    }
}
