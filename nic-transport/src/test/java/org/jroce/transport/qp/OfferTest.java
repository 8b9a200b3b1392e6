package org.jroce.transport.qp;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jroce.cc.Algorithm;
import org.jroce.cc.api.Ack;
import org.jroce.cc.api.Controller;
import org.jroce.core.observe.Counter;
import org.jroce.core.units.Time;
import org.jroce.core.wire.ExtensionOffer;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.transport.delivery.ExtensionSettings;
import org.jroce.transport.queue.Verb;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A QP that wants jroce's extension, facing a peer that speaks standard RoCE. */
class OfferTest {
    private final List<String> heard = new ArrayList<>();

    /** Allows two packets in flight. */
    private final Algorithm recorder = Algorithm.of("recorder", setup -> new Controller() {
        @Override
        public void onAck(Ack ack, long nowNs) {
            heard.add(ack.bytes() + " bytes after " + ack.rttNs());
        }

        @Override
        public void onLoss(boolean isTimeout, long nowNs) {
            heard.add(isTimeout ? "timeout" : "loss");
        }

        @Override
        public double windowBytes() {
            return 2000;
        }
    });

    private static List<Packet> withoutOffers(Bench nic) {
        return nic.takeSent().stream()
                .filter(packet -> !ExtensionOffer.isOffer(packet))
                .toList();
    }

    private static byte[] offer(Bench nic, int flags) {
        return nic.build("ACK -1", packet -> ExtensionOffer.write(packet, flags));
    }

    @Test
    void aPeerThatNeverAnswersGetsEightStaleAcksAndOtherwiseStandardPackets() {
        Bench nic = new Bench(setup -> setup.extension = new ExtensionSettings(true, 16, true));
        for (int psn = 0; psn < 20; psn++) {
            nic.post(Verb.WRITE, 8);
            nic.after(Time.MILLISECOND_NS);
            nic.inject("ACK " + psn);
            nic.after(10 * Time.MILLISECOND_NS);
        }
        List<Packet> sent = nic.takeSent();
        assertThat(sent).noneMatch(Packet::isExtended);
        assertThat(sent)
                .map(packet -> packet.udp().sourcePort())
                .containsOnly(sent.get(0).udp().sourcePort());
        assertThat(sent)
                .filteredOn(ExtensionOffer::isOffer)
                .map(packet -> Line.describe(packet, Bench.PEER_PSN))
                .hasSize(8)
                .containsOnly("ACK -1 msn=" + 0xEA5E12);
        assertThat(nic.count(Counter.EXT_AGREED)).isZero();
    }

    @Test
    void theFirstRequestWaitsForTheAnswer() {
        Bench nic = new Bench(setup -> setup.extension = new ExtensionSettings(true, 1, false));
        nic.post(Verb.WRITE, 8);
        assertThat(withoutOffers(nic)).isEmpty();
        nic.inject(offer(nic, ExtensionOffer.SELECTIVE | ExtensionOffer.ANSWER));
        assertThat(nic.takeSent()).singleElement().matches(Packet::isSelective);
    }

    @Test
    void noOfferFollowsAReadResponse() {
        Bench nic = new Bench(setup -> setup.algorithm = recorder);
        nic.inject("READ_REQUEST 0 length=2048");
        assertThat(nic.takeSent()).map(ExtensionOffer::isOffer).containsExactly(true, false, false);
        nic.after(Time.SECOND_NS);
        nic.inject("WRITE_ONLY 2 8B");
        nic.expectSilence();
    }

    @Test
    void standardAcksGiveAControllerItsTimesAndLossesAndItsWindowHolds() {
        Bench nic = new Bench(setup -> setup.algorithm = recorder);
        nic.post(Verb.WRITE, 5 * 1024);
        assertThat(withoutOffers(nic))
                .hasSize(2)
                .allMatch(packet -> packet.bth().ackRequest());
        nic.after(7000);
        nic.inject("ACK 0");
        assertThat(withoutOffers(nic)).hasSize(1);
        nic.inject("NAK_SEQUENCE 1");
        assertThat(withoutOffers(nic)).hasSize(2);
        nic.after(10);
        nic.inject("ACK 1"); // It may be for either copy, so it is not timed.
        nic.after(Bench.TIMEOUT_NS);
        assertThat(heard).containsExactly("1122 bytes after 7000", "loss", "1106 bytes after 7000", "timeout");
    }

    @Test
    void aDefaultQpAnswersAnOfferButNeverAgreesToSelectiveRepeat() {
        Bench nic = new Bench();
        nic.expectSilence();
        nic.inject(offer(nic, ExtensionOffer.SELECTIVE));
        nic.expect("ACK -1 msn=" + 0xEA5E14);
        nic.inject(nic.build(
                "WRITE_ONLY 0 8B AckReq", packet -> packet.extend(0, true).number(0, 0, Jeth.SELECTIVE)));
        nic.expectSilence();
        assertThat(nic.contents()).isEmpty();
        assertThat(nic.count(Counter.RX_UNAGREED_EXTENSION)).isOne();
    }

    @Test
    void aPacketWithAJethIsDroppedUntilItsSenderHasAsked() {
        Bench nic = new Bench();
        byte[] numbered =
                nic.build("WRITE_ONLY 0 8B CE", packet -> packet.extend(0, true).number(0, 0, Jeth.NO_CNP));
        nic.inject(numbered);
        assertThat(nic.count(Counter.RX_UNAGREED_EXTENSION)).isOne();

        nic.inject(offer(nic, ExtensionOffer.FEEDBACK));
        nic.inject(numbered);
        assertThat(nic.contents()).isEqualTo("8x1");
        assertThat(withoutOffers(nic)).singleElement().satisfies(feedback -> {
            assertThat(feedback.sackEth().expectedSequence()).isOne();
            assertThat(feedback.sackEth().markedPackets()).isOne();
        });
    }

    @Test
    void theMiddleOfAWriteIsPlacedEarlyButItsEndAndAnAtomicWait() {
        Bench nic = new Bench(setup -> setup.extension = new ExtensionSettings(true, 1, false));
        nic.inject(offer(nic, ExtensionOffer.SELECTIVE | ExtensionOffer.ANSWER));
        List<String> lines = List.of(
                "WRITE_FIRST 0 1024B length=3080",
                "WRITE_MIDDLE 1 1024B",
                "WRITE_MIDDLE 2 1024B",
                "WRITE_LAST 3 8B",
                "FETCH_ADD 4 offset=1024");
        IntConsumer arrive = index -> nic.inject(
                nic.build(lines.get(index), packet -> packet.extend(0, true).number(index, 0, Jeth.SELECTIVE)));
        IntStream.of(0, 4, 3, 2).forEach(arrive);
        assertThat(nic.contents()).isEqualTo("1024x1 1024x0 1024x3");
        assertThat(withoutOffers(nic))
                .allMatch(packet -> packet.opcode() == Opcode.FEEDBACK)
                .last()
                .satisfies(feedback -> {
                    assertThat(feedback.sackEth().expectedSequence()).isOne();
                    assertThat(feedback.sackEth().bitmapWord(0)).isEqualTo(0b11100);
                });

        arrive.accept(1);
        assertThat(nic.contents()).isEqualTo("1024x1 1024x2 1024x3 8x4");
        assertThat(withoutOffers(nic))
                .filteredOn(packet -> packet.opcode() == Opcode.RC_ATOMIC_ACKNOWLEDGE)
                .map(Packet::originalValue)
                .containsExactly(0x0202_0202_0202_0202L);
    }

    @ParameterizedTest
    @ValueSource(ints = {ExtensionOffer.FEEDBACK, ExtensionOffer.SELECTIVE})
    void aQpWhoseWindowASilentPeerKeepsShutStillFails(int peerWishes) {
        Bench nic = new Bench(setup -> {
            setup.algorithm = recorder;
            setup.extension = new ExtensionSettings(true, 1, false);
        });
        nic.inject(offer(nic, peerWishes | ExtensionOffer.ANSWER));
        nic.post(Verb.WRITE, Bench.REGION_BYTES);
        nic.after(20 * Bench.TIMEOUT_NS);
        nic.expectCompletions("WRITE 0 RETRY_EXCEEDED");
        assertThat(nic.engine.nextDeadlineNs()).isEqualTo(Time.NEVER);
    }
}
