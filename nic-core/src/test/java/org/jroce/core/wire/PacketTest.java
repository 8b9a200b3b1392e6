package org.jroce.core.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PacketTest {
    private static final Route ROUTE = Route.roceV2(
            new MacAddress(0x0200_0000_0001L),
            new MacAddress(0x0200_0000_0002L),
            Gid.ofIpv4(0xC612_0001),
            Gid.ofIpv4(0xC612_0002));

    private final Packet packet = new Packet();
    private final Icrc icrc = new Icrc();

    /** The expected frames were built by scapy. */
    @ParameterizedTest
    @CsvSource({
        "ping,0a40ffff00000012800001000000000000001000000012340000000470696e679f2fdab0",
        "hello,0a70ffff00000012800001000000000000001000000012340000000568656c6c6f000000d4bc6a56",
        "hello!,0a60ffff00000012800001000000000000001000000012340000000668656c6c6f2100008de89219",
        "goodbye,0a50ffff000000128000010000000000000010000000123400000007676f6f6462796500a97c1c9d"
    })
    void buildsTheSameBytesAsScapyForEveryPadCount(String payload, String fromBthToIcrc) {
        assertThat(write(payload).toString()).endsWith(fromBthToIcrc);
    }

    @Test
    void buildsTheSameEnvelopeAsScapy() {
        assertThat(write("hello").toString())
                .startsWith("0200000000020200000000010800456a0044000140004011ae16c6120001c6120002c13212b700300000");
    }

    @Test
    void readsBackWhatWasBuilt() {
        assertThat(packet.parse(write("hello"))).isEqualTo(Packet.Shape.ROCE);
        assertThat(packet)
                .hasToString("BTH RC_WRITE_ONLY to QP 0x000012 PSN 256 AckReq,"
                        + " RETH address 0x1000 R_Key 0x00001234 length 5, 5 bytes");
        assertThat(packet.arrivedBy(ROUTE.reversed())).isTrue();
        assertThat(packet.arrivedBy(ROUTE)).isFalse();
    }

    @Test
    void icrcCoversEveryByteButThoseThatTheNetworkMayChange() {
        byte[] good = write("hello").toBytes();
        Set<Integer> uncovered = new HashSet<>();
        for (int i = Ethernet.LENGTH; i < good.length; i++) {
            byte[] changed = good.clone();
            changed[i] ^= 1;
            if (packet.parse(Frame.of(changed)) == Packet.Shape.ROCE && icrc.isValid(packet)) {
                uncovered.add(i - Ethernet.LENGTH);
            }
        }
        assertThat(uncovered).containsExactlyInAnyOrder(1, 8, 10, 11, 26, 27, 32);
    }

    @Test
    void aCongestionMarkLeavesBothChecksumsValid() {
        packet.parse(write("hello"));
        packet.markCongestion();
        assertThat(packet.isCongestionMarked()).isTrue();
        assertThat(packet.ipv4().hasValidChecksum()).isTrue();
        assertThat(icrc.isValid(packet)).isTrue();
    }

    @Test
    void findsTheIcrcBeforeEthernetPaddingAndBehindAVlanTag() {
        byte[] plain = write("hello").toBytes();
        byte[] tagged = ByteBuffer.allocate(plain.length + 10)
                .put(plain, 0, 12)
                .putInt(0x8100_6005)
                .put(plain, 12, plain.length - 12)
                .array();
        assertThat(packet.parse(Frame.of(tagged))).isEqualTo(Packet.Shape.ROCE);
        assertThat(packet.payloadLength()).isEqualTo(5);
        assertThat(icrc.isValid(packet)).isTrue();
    }

    @Test
    void aFrameCutAnywhereIsTruncated() {
        byte[] whole = write("hello").toBytes();
        for (int length = 0; length < whole.length; length++) {
            assertThat(packet.parse(Frame.of(Arrays.copyOf(whole, length)))).isEqualTo(Packet.Shape.TRUNCATED);
        }
    }

    @Property(seed = "1", tries = 5000)
    void whateverParsesHasItsPayloadInsideTheFrame(@ForAll @IntRange(max = 81) int index, @ForAll byte value) {
        byte[] bytes = write("hello").toBytes();
        bytes[index] = value;
        if (packet.parse(Frame.of(bytes)) == Packet.Shape.ROCE) {
            assertThat(packet.payloadOffset() + packet.payloadLength())
                    .isBetween(packet.payloadOffset(), bytes.length - Icrc.LENGTH);
            assertThat(packet.toString()).startsWith("BTH");
        }
    }

    @Test
    void aDebuggerCanShowWhatLiesOnNoFrameYet() {
        assertThat(Stream.of(
                        packet,
                        new PauseFrame(),
                        new Ethernet(),
                        new Ipv4(),
                        new Ipv6(),
                        new Udp(),
                        new Bth(),
                        new Reth(),
                        new Aeth(),
                        new AtomicEth(),
                        new Deth()))
                .allSatisfy(each ->
                        assertThat(each).hasToString("no " + each.getClass().getSimpleName()));
    }

    @Test
    void aDebuggerCanShowAPacketWhoseFrameHasMovedOn() {
        Frame frame = write("hello");
        packet.parse(frame);
        Reth reth = packet.reth();
        for (int length = packet.payloadOffset() - 1; length >= 0; length--) {
            frame.moveTo(0, length, length);
            assertThat(packet).hasToString("no Packet");
            assertThat(reth).hasToString("no Reth");
        }
    }

    @Test
    void showingAPacketMovesNoHeader() {
        packet.parse(write("hello"));
        Reth first = packet.reth();
        Frame second = write("hi");
        packet.parse(second);
        assertThat(packet.toString()).contains("length 2");
        assertThat(first.dmaLength()).isEqualTo(5);
    }

    @Test
    void aRocePacketIsNotShownAsAPause() {
        PauseFrame pause = new PauseFrame();
        assertThat(pause.parse(write("hello"))).isFalse();
        assertThat(pause).hasToString("no PauseFrame");
    }

    private Frame write(String text) {
        byte[] dirtyRoom = new byte[Frame.MAX_BYTES];
        Arrays.fill(dirtyRoom, (byte) 0x55);
        Frame frame = Frame.of(dirtyRoom);
        Packet built = new Packet()
                .layOut(frame, new Envelope(ROUTE, 106, 0xC132), Opcode.RC_WRITE_ONLY, 0x12, 0x100, text.length());
        built.bth().ackRequest(true);
        built.reth().write(0x1000, 0x1234, text.length());
        frame.bytes().putBytes(built.payloadOffset(), text.getBytes(US_ASCII));
        built.seal(1, icrc);
        return frame;
    }
}
