package org.jroce.transport.qp;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.jroce.core.observe.Counter;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Service;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.Status;
import org.jroce.transport.queue.Verb;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnreliableTest {
    private final Bench uc = new Bench(setup -> setup.service = Service.UC);
    private final Bench ud = new Bench(setup -> setup.service = Service.UD);

    @Test
    void aUcMessageCompletesOnLeavingAndIsNeverSentAgain() {
        uc.post(Verb.WRITE, 1030);
        uc.expectCompletions("WRITE 0 SUCCESS");
        uc.after(10 * Bench.TIMEOUT_NS);
        uc.expect("UC_WRITE_FIRST 0 1024B length=1030", "UC_WRITE_LAST 1 6B");
    }

    @Test
    void aReceiveThatAnotherThreadPostsInMidPassIsFoundByTheNextFrame() {
        Bench uc = new Bench(setup -> {
            setup.service = Service.UC;
            setup.postsDuringPass = true;
        });
        UnsafeBuffer record = new UnsafeBuffer(new byte[PostRecord.HEADER_LENGTH]);
        record.putInt(PostRecord.QPN, uc.qp.qpn());
        record.putShort(PostRecord.VERB, (short) Verb.RECEIVE.code());

        uc.link.beforeEachFrame = () -> uc.engine.posts().write(PostRecord.TYPE_QP, record, 0, record.capacity());

        uc.inject("UC_SEND_ONLY 0");

        uc.expectCompletions("RECEIVE 0 SUCCESS 0B");
    }

    @Test
    void aUcGapLosesItsMessageAndTheNextOneGetsTheReceiveRequest() {
        uc.post(Verb.RECEIVE, 4096);
        uc.inject("UC_SEND_FIRST 0 1024B", "UC_SEND_MIDDLE 2 1024B", "UC_SEND_LAST 3 8B AckReq", "UC_WRITE_ONLY 4 8B");
        uc.expectCompletions();
        uc.inject("UC_SEND_FIRST 90 1024B", "UC_SEND_LAST 91 1B");
        uc.expectCompletions("RECEIVE 0 SUCCESS 1025B");
        assertThat(uc.contents()).isEqualTo("1024x91 1x92");
        uc.expectSilence();
    }

    @ParameterizedTest
    @CsvSource({
        "UC_SEND_MIDDLE 3 1024B,0",
        "UC_SEND_MIDDLE 2 512B,0",
        "UC_SEND_MIDDLE 2 1024B,0",
        "UC_WRITE_ONLY 2 8B,8"
    })
    void ucBytesCountAsTheyArePlacedAndAgainIfTheirMessageIsDiscarded(String next, int keptBytes) {
        uc.post(Verb.RECEIVE, 3000);
        uc.inject("UC_SEND_FIRST 0 1024B", "UC_SEND_MIDDLE 1 1024B");
        assertThat(uc.count(Counter.RX_UC_BYTES)).isEqualTo(2048);
        assertThat(uc.count(Counter.RX_UC_DISCARDED_BYTES)).isZero();
        uc.inject(next);
        assertThat(uc.count(Counter.RX_UC_BYTES)).isEqualTo(2048 + keptBytes);
        assertThat(uc.count(Counter.RX_UC_DISCARDED_BYTES)).isEqualTo(2048);
        assertThat(uc.count(Counter.RX_MESSAGE_BYTES)).isEqualTo(keptBytes);
    }

    @ParameterizedTest
    @CsvSource({
        "UC_WRITE_ONLY 0 8B rkey=1,RESP_REMOTE_ACCESS_ERRORS",
        "UC_WRITE_ONLY 0 8B offset=-1,RESP_REMOTE_ACCESS_ERRORS",
        "UC_WRITE_ONLY 0 8B length=9,RESP_INVALID_REQUEST",
        "UC_SEND_ONLY 0 8B,OUT_OF_BUFFER",
        "UC_WRITE_LAST 0 8B,OUT_OF_SEQUENCE",
        "WRITE_ONLY 0 8B,RX_WRONG_SERVICE"
    })
    void aBadUcPacketIsCountedAndTheQpGoesOn(String line, Counter counter) {
        uc.inject(line);
        assertThat(uc.count(counter)).isOne();
        assertThat(uc.contents()).isEmpty();
        uc.inject("UC_WRITE_ONLY 1 8B");
        assertThat(uc.contents()).isEqualTo("8x2");
        uc.expectSilence();
    }

    @Test
    void ucHasCongestionControl() {
        uc.inject("UC_WRITE_ONLY 0 8B CE", "CNP");
        uc.expect("CNP");
        assertThat(uc.qp.rateLimitBps(0)).isEqualTo(20e9);
    }

    @Test
    void udAnswersEachSendersMarksAndHeedsCnps() {
        ud.inject("UD_SEND_ONLY 0 8B CE", "UD_SEND_ONLY 1 8B CE");
        ud.inject(ud.build("UD_SEND_ONLY 0 8B CE", packet -> packet.deth().write(Bench.QKEY, 0x77)));
        assertThat(ud.takeSent())
                .allMatch(packet -> packet.opcode() == Opcode.CNP)
                .map(packet -> packet.bth().destinationQp())
                .containsExactly(Bench.PEER_QPN, 0x77);

        ud.post(Verb.RECEIVE, 4096);
        ud.inject("CNP");
        ud.expectCompletions();
        assertThat(ud.qp.rateLimitBps(0)).isEqualTo(20e9);
    }

    @Test
    void aDatagramLandsBehindItsIpHeader() {
        ud.post(Verb.RECEIVE, 48);
        byte[] frame = ud.build("UD_SEND_ONLY_IMMEDIATE 6 8B imm=3", packet -> {});
        ud.inject(frame);
        ud.expectCompletions("RECEIVE 0 SUCCESS 48B imm=3");
        assertThat(ud.memory.view(0, 48))
                .isEqualTo(ByteBuffer.allocate(48).put(20, frame, 14, 20).putLong(40, 0x0707070707070707L));
    }

    @ParameterizedTest
    @CsvSource({"UD_SEND_ONLY 0 8B qkey=5,RX_BAD_QKEY", "UD_SEND_ONLY 0 1028B,RESP_INVALID_REQUEST"})
    void aBadDatagramTakesNoReceiveRequest(String line, Counter counter) {
        ud.post(Verb.RECEIVE, 4096);
        ud.inject(line);
        ud.expectCompletions();
        assertThat(ud.count(counter)).isOne();
    }

    @Test
    void aMessageTooLongForItsBufferFailsThatRequestAlone() {
        for (Bench nic : List.of(uc, ud)) {
            int header = nic == ud ? 40 : 0;
            nic.post(Verb.RECEIVE, header + 7);
            nic.post(Verb.RECEIVE, header + 8);
            nic.inject(nic.qp.service() + "_SEND_ONLY 0 8B", nic.qp.service() + "_SEND_ONLY 1 8B");
            nic.expectCompletions("RECEIVE 0 LOCAL_LENGTH_ERROR", "RECEIVE 1 SUCCESS " + (header + 8) + "B");
        }
    }

    @ParameterizedTest
    @CsvSource({"7,7", "0x80000007,4369"})
    void aDatagramCarriesTheRequestsQkeyUnlessItsTopBitAsksForOurs(long asked, int sent) {
        postDatagram(8, Bench.DOMAIN, (int) asked);
        ud.expect("UD_SEND_ONLY 0 8B qkey=" + sent);
        ud.expectCompletions("SEND 0 SUCCESS");
    }

    @ParameterizedTest
    @CsvSource({"1025,1,LOCAL_LENGTH_ERROR", "8,2,LOCAL_OPERATION_ERROR"})
    void aDatagramMustFitOnePacketAndUseAHandleOfItsDomain(int bytes, int domain, Status status) {
        postDatagram(bytes, domain, 7);
        ud.expectSilence();
        ud.expectCompletions("SEND 0 " + status);
    }

    private void postDatagram(int bytes, int domain, int qkey) {
        int handle = ud.engine.addressVectors().add(new AddressVector(domain, Bench.ROUTE, 0));
        ud.post(Verb.SEND, bytes, record -> {
            record.putInt(PostRecord.ADDRESS_HANDLE, handle);
            record.putInt(PostRecord.REMOTE_KEY, qkey);
        });
    }
}
