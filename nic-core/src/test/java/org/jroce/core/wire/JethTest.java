package org.jroce.core.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The headers of jroce's extension. The expected bytes are written out from the layouts, not taken from the code. */
class JethTest {
    private static final Route ROUTE =
            Route.roceV2(new MacAddress(1), new MacAddress(2), Gid.ofIpv4(0xC612_0001), Gid.ofIpv4(0xC612_0002));
    private static final int BTH_OFFSET = Ethernet.LENGTH + Ipv4.LENGTH + Udp.LENGTH;
    private static final String RETH = "0000000000001000" + "00001234" + "00000005";
    private static final String EMPTY_HOP = "00".repeat(12);

    private final Packet packet = new Packet();
    private final Icrc icrc = new Icrc();

    private Packet begin(Opcode opcode, int payloadBytes) {
        Envelope envelope = new Envelope(ROUTE, TrafficClass.ECT_0, 0xC000);
        return packet.layOut(Frame.of(new byte[Frame.ROOM_BYTES]), envelope, opcode, 0x12, 0x100, payloadBytes);
    }

    private void write(int hopRecords) {
        begin(Opcode.RC_WRITE_ONLY, 5).reth().write(0x1000, 0x1234, 5);
        packet.frame().bytes().putBytes(packet.payloadOffset(), "hello".getBytes(US_ASCII));
        packet.extend(hopRecords, true).number(0x8102_0304, 2, Jeth.SELECTIVE | Jeth.NO_CNP);
        packet.seal(1, icrc);
    }

    private String fromBthToPad() {
        byte[] bytes = packet.frame().toBytes();
        return HexFormat.of().formatHex(bytes, BTH_OFFSET, bytes.length - Icrc.LENGTH);
    }

    private Packet received() {
        Packet received = new Packet();
        assertThat(received.parse(Frame.of(packet.frame().toBytes()))).isEqualTo(Packet.Shape.ROCE);
        assertThat(icrc.isValid(received)).isTrue();
        assertThat(received.ipv4().hasValidChecksum()).isTrue();
        return received;
    }

    @Test
    void aJethLiesBetweenTheBthAndTheStandardHeaders() {
        write(1);
        assertThat(fromBthToPad())
                .isEqualTo(
                        "ea70ffff0000001200000100" + "0a190201" + "81020304" + EMPTY_HOP + RETH + "68656c6c6f000000");
        Packet received = received();
        assertThat(received.opcode()).isEqualTo(Opcode.RC_WRITE_ONLY);
        assertThat(received.isSelective()).isTrue();
        assertThat(received.jeth().sequence()).isEqualTo(0x8102_0304);
        assertThat(received.jeth().attempt()).isEqualTo(2);
        assertThat(received.reth().rkey()).isEqualTo(0x1234);
        assertThat(received.copyOfPayload()).asString(US_ASCII).isEqualTo("hello");
    }

    /** 5000 is 1250 * 2^2, and 8.192 Gb/s is 2000 * 2^12 kb/s. */
    @Test
    void aSwitchFillsTheNextRecordAndLeavesTheIcrcValid() {
        write(2);
        packet.jeth().addHop(0x1_0A0B_0C0DL, 0x2_0102_0304L, 5000, 8.192e9);
        assertThat(fromBthToPad())
                .startsWith("ea70ffff0100001200000100" + "0a19020281020304" + "0a0b0c0d" + "01020304" + "14e2" + "67d0"
                        + EMPTY_HOP + RETH);
        HopRecord hop = received().jeth().hop(0);
        assertThat(hop.queueBytes()).isEqualTo(5000);
        assertThat(hop.rateBps()).isEqualTo(8.192e9);
    }

    @Test
    void aSwitchThatFindsNoRoomOnlyCountsItself() {
        write(1);
        packet.jeth().addHop(1, 1, 1, 1e9);
        String afterFirst = fromBthToPad();
        IntStream.range(0, 70).forEach(hop -> packet.jeth().addHop(2, 2, 2, 2e9));
        assertThat(fromBthToPad()).isEqualTo(afterFirst.replaceFirst("ffff01", "ffff3f"));
        assertThat(received().jeth().filledHops()).isOne();
    }

    @Test
    void theIcrcIsTheUsualOneWithoutTheHopRecords() {
        write(1);
        CRC32 crc = new CRC32();
        crc.update(HexFormat.of()
                .parseHex("ff".repeat(8) + "45ff005800014000ff11ffffc6120001c6120002" + "c00012b70044ffff"
                        + "ea70ffffff00001200000100" + "0a19020181020304" + RETH + "68656c6c6f000000"));
        assertThat(packet.icrc()).isEqualTo((int) crc.getValue());
    }

    @Test
    void theIcrcCoversEveryBitButThoseThatASwitchMayChange() {
        write(2);
        byte[] good = packet.frame().toBytes();
        List<Integer> uncovered = new ArrayList<>();
        for (int bit = Ethernet.LENGTH * Byte.SIZE; bit < good.length * Byte.SIZE; bit++) {
            byte[] changed = good.clone();
            changed[bit / Byte.SIZE] ^= (byte) (1 << bit % Byte.SIZE);
            if (packet.parse(Frame.of(changed)) == Packet.Shape.ROCE && icrc.isValid(packet)) {
                uncovered.add(bit / Byte.SIZE - Ethernet.LENGTH);
            }
        }
        Stream<Integer> standard = Stream.of(1, 8, 10, 11, 26, 27, 32);
        Stream<Integer> hopRecords = IntStream.range(48, 72).boxed();
        assertThat(uncovered.stream().distinct())
                .containsExactlyElementsOf(Stream.concat(standard, hopRecords).toList());
    }

    @Test
    void aTrimKeepsTheHeadersAndMakesAValidPacket() {
        write(1);
        packet.trim(icrc);
        assertThat(fromBthToPad()).isEqualTo("ea40ffff0000001200000100" + "0a1b020181020304" + EMPTY_HOP + RETH);
        assertThat(received().payloadLength()).isZero();
        assertThat(received().ipv4().id()).isOne();
    }

    @Test
    void feedbackHasItsCountsAndBitmapAndNoSwitchAddsToIt() {
        begin(Opcode.FEEDBACK, Long.BYTES).extend(1, true).number(70, 0, Jeth.SELECTIVE | Jeth.MARKED);
        packet.sackEth().write(66, 0x1_0044, 3);
        packet.sackEth().bitmapWord(0, 1L << 70 - SackEth.bitmapStart(66));
        packet.seal(1, icrc);
        packet.jeth().addHop(1, 1, 1, 1e9);
        assertThat(fromBthToPad())
                .isEqualTo("ea00ffff0000001200000100" + "ea15000100000046" + EMPTY_HOP + "00000042" + "0044" + "0003"
                        + "0000000000000040");
        assertThat(received().opcode()).isEqualTo(Opcode.FEEDBACK);
    }

    @Test
    void anOfferIsAStandardAck() {
        begin(Opcode.RC_ACKNOWLEDGE, 0).aeth().write(Syndrome.ACK, 7);
        assertThat(ExtensionOffer.isOffer(packet)).isFalse();
        ExtensionOffer.write(packet, ExtensionOffer.SELECTIVE | ExtensionOffer.ANSWER);
        packet.seal(1, icrc);
        assertThat(fromBthToPad()).isEqualTo("1140ffff0000001200000100" + "1fea5e16");
        assertThat(ExtensionOffer.isOffer(received())).isTrue();
        assertThat(ExtensionOffer.flagsOf(received())).isEqualTo(6);
    }

    /** The bytes are the version and the number of hop records. */
    @ParameterizedTest
    @CsvSource({"1, 0x29, ROCE", "3, 9, ROCE", "3, 8, MALFORMED"})
    void whatIsNoJethHasAnUnknownOpcodeOrIsMalformed(int index, int value, Packet.Shape shape) {
        write(1);
        byte[] bytes = packet.frame().toBytes();
        bytes[BTH_OFFSET + Bth.LENGTH + index] = (byte) value;
        assertThat(packet.parse(Frame.of(bytes))).isEqualTo(shape);
        assertThat(packet.opcode() == Opcode.UNKNOWN).isEqualTo(shape == Packet.Shape.ROCE);
    }
}
