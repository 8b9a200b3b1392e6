package org.jroce.transport.qp;

import static org.assertj.core.api.Assertions.assertThat;

import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.TraceEvent;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Ipv4;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Udp;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Packets that are dropped in silence, each under its own counter, and leave the QP unharmed. */
class EntryChecksTest {
    private static final String WRITE = "WRITE_ONLY 0 8B AckReq";
    private static final int IP = Ethernet.LENGTH;
    private static final int BTH = IP + Ipv4.LENGTH + Udp.LENGTH;

    private final Bench nic = new Bench();

    @ParameterizedTest
    @CsvSource({
        "12,RX_NOT_ROCE",
        "20,RX_NOT_ROCE",
        "37,RX_NOT_ROCE",
        "16,RX_TRUNCATED",
        "39,RX_MALFORMED",
        "22,RX_BAD_IP_CHECKSUM",
        "72,RX_ICRC_ENCAPSULATED"
    })
    void aFlippedBit(int index, Counter counter) {
        byte[] frame = nic.build(WRITE, packet -> {});
        frame[index] ^= 1;
        expectDropped(frame, counter);
    }

    @Test
    void anotherTransportVersion() {
        expectDropped(
                nic.build(WRITE, packet -> packet.frame().bytes().putByte(BTH + 1, (byte) 1)), Counter.RX_BAD_VERSION);
    }

    @Test
    void anotherPartition() {
        expectDropped(nic.build(WRITE, packet -> packet.bth().pkey(0x8001)), Counter.RX_BAD_PKEY);
    }

    @ParameterizedTest
    @CsvSource({"WRITE_ONLY 0 8B qpn=5,RX_UNKNOWN_QP", "UC_WRITE_ONLY 0 8B,RX_WRONG_SERVICE"})
    void aPacketThatIsNotForThisQp(String line, Counter counter) {
        expectDropped(nic.build(line, packet -> {}), counter);
    }

    @Test
    void aStrangersAddress() {
        Route stranger =
                Route.roceV2(MacAddress.ZERO, MacAddress.ZERO, Gid.ofIpv4(0xC612_0003), Bench.ROUTE.localGid());
        expectDropped(nic.build(WRITE, stranger, packet -> {}), Counter.RX_WRONG_ADDRESS);
    }

    @Test
    void aLimitedMemberWithoutMigReqIsWelcome() {
        nic.inject(nic.build(WRITE, packet -> packet.bth().pkey(0x7FFF).migReq(false)));
        nic.expect("ACK 0 msn=1");
    }

    private void expectDropped(byte[] frame, Counter counter) {
        nic.inject(frame);
        nic.expectSilence();
        assertThat(nic.count(counter)).isOne();
        assertThat(nic.trace).contains(new TraceEvent.Dropped(counter));
        nic.inject(WRITE);
        nic.expect("ACK 0 msn=1");
    }
}
