package org.jroce.inspect;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Packet;
import org.jroce.inspect.analysis.Analysis;
import org.jroce.inspect.analysis.Finding;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The same traffic, as people capture it. */
class CaptureFormsTest {
    private static final List<byte[]> FRAMES = Captures.framesOf(Captures.of(false, "drop,psn=13"));
    private static final Analysis PLAIN = Captures.analyse(Captures.pcap(FRAMES));
    private static final String MIRROR =
            "020000000009020000000008" + "0800" + "45000000000000004" + "02f0000c6120009c6120008";

    /** Each frame without its first bytes, and between these. */
    private static List<byte[]> wrapped(String before, int cut, String after) {
        HexFormat hex = HexFormat.of();
        return FRAMES.stream()
                .map(frame -> hex.parseHex(before + hex.formatHex(frame, cut, frame.length) + after))
                .toList();
    }

    private static byte[] gzipped(byte[] bytes) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
            out.write(bytes);
        }
        return packed.toByteArray();
    }

    static Stream<Arguments> forms() throws IOException {
        String addresses = "02".repeat(12);
        return Stream.of(
                Arguments.of("big-endian", Captures.pcap(BIG_ENDIAN, 1, 65_535, FRAMES)),
                Arguments.of("pcapng", Captures.pcapng(LITTLE_ENDIAN, FRAMES)),
                Arguments.of("big-endian pcapng", Captures.pcapng(BIG_ENDIAN, FRAMES)),
                Arguments.of("gzip", gzipped(Captures.pcapng(LITTLE_ENDIAN, FRAMES))),
                Arguments.of("FCS", Captures.pcap(LITTLE_ENDIAN, 0x2400_0001, 65_535, wrapped("", 0, "deadbeef"))),
                Arguments.of("VLAN", Captures.pcap(wrapped(addresses + "81006007", 12, ""))),
                Arguments.of("QinQ", Captures.pcap(wrapped(addresses + "88a8000981006007", 12, ""))),
                Arguments.of(
                        "cooked",
                        Captures.pcap(LITTLE_ENDIAN, 113, 65_535, wrapped("0000000100060200000000010000", 12, ""))),
                Arguments.of(
                        "cooked, version 2",
                        Captures.pcap(
                                LITTLE_ENDIAN,
                                276,
                                65_535,
                                wrapped("0800000000000002000100060200000000010000", 14, ""))),
                Arguments.of("raw IP", Captures.pcap(LITTLE_ENDIAN, 101, 65_535, wrapped("", 14, ""))),
                Arguments.of("ERSPAN I", Captures.pcap(wrapped(MIRROR + "000088be", 0, ""))),
                Arguments.of(
                        "ERSPAN II", Captures.pcap(wrapped(MIRROR + "100088be00000001" + "1000000100000000", 0, ""))),
                Arguments.of(
                        "ERSPAN III",
                        Captures.pcap(wrapped(
                                MIRROR + "100022eb00000001" + "200000010000000000000001" + "00".repeat(8), 0, ""))));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("forms")
    void everyFormGivesTheSameAnalysis(String name, byte[] capture) {
        assertThat(PLAIN.icrc()).containsEntry("ok", (long) FRAMES.size());
        assertThat(Captures.analyse(capture)).isEqualTo(PLAIN);
    }

    @ParameterizedTest
    @ValueSource(ints = {96, 64})
    void aShortSnapLengthMakesIcrcsTruncatedAndChangesNothingElse(int snapBytes) {
        Analysis analysis = Captures.analyse(Captures.pcap(LITTLE_ENDIAN, 1, snapBytes, FRAMES));
        assertThat(analysis.icrc())
                .containsEntry("bad", 0L)
                .containsEntry(
                        "truncated",
                        FRAMES.stream()
                                .filter(frame -> frame.length > snapBytes)
                                .count());
        assertThat(analysis.connections()).isEqualTo(PLAIN.connections());
    }

    @Test
    void aStartInMidConnectionOrOneDirectionAloneRaisesNoFalseAlarm() {
        List<byte[]> requests =
                FRAMES.stream().filter(frame -> frame.length > 100).toList();
        List<byte[]> responses =
                FRAMES.stream().filter(frame -> frame.length < 100).toList();
        assertThat(Captures.analyse(Captures.pcap(FRAMES.subList(FRAMES.size() - 70, FRAMES.size())))
                        .findings())
                .isEmpty();
        assertThat(Captures.analyse(Captures.pcap(requests)).findings())
                .map(Finding::kind)
                .containsExactly("lost");
        assertThat(Captures.analyse(Captures.pcap(responses)).findings())
                .map(Finding::kind)
                .containsExactly("lost_further_on");
    }

    /** Two interfaces count microseconds from different starts, and the second frame comes 1.5 s after the first. */
    @ParameterizedTest
    @CsvSource({"1000,0,1001500000", "1700000000,1700000001,500000", "0,-10,11500000"})
    void eachInterfacesTimeOffsetIsAdded(long firstSeconds, long secondSeconds, int secondUs) {
        for (ByteOrder order : List.of(LITTLE_ENDIAN, BIG_ENDIAN)) {
            ByteBuffer file = ByteBuffer.allocate(1 << 12).order(order).put(Captures.pcapng(order, List.of()));
            for (long offsetSeconds : List.of(firstSeconds, secondSeconds)) {
                file.putInt(1)
                        .putInt(36)
                        .putShort((short) 1)
                        .putShort((short) 0)
                        .putInt(0);
                file.putShort((short) 14)
                        .putShort((short) 8)
                        .putLong(offsetSeconds)
                        .putInt(0)
                        .putInt(36);
            }
            byte[] frame = Arrays.copyOf(FRAMES.get(0), 96);
            for (int number = 1; number <= 2; number++) {
                file.putInt(6).putInt(128).putInt(number).putInt(0).putInt(number == 1 ? 0 : secondUs);
                file.putInt(96).putInt(FRAMES.get(0).length).put(frame).putInt(128);
            }
            List<Long> timesNs = new ArrayList<>();

            Analysis analysis = Captures.analyse(
                    Arrays.copyOf(file.array(), file.position()),
                    (record, timeNs, packet, icrc, place) -> timesNs.add(timeNs));

            assertThat(timesNs).containsExactly(0L, 1_500_000_000L);
            assertThat(analysis.seconds()).isEqualTo(1.5);
        }
    }

    @Test
    void aFileThatIsCutShortGivesWhatCameBefore() throws IOException {
        for (byte[] whole : List.of(
                Captures.pcap(FRAMES), Captures.pcapng(LITTLE_ENDIAN, FRAMES), gzipped(Captures.pcap(FRAMES)))) {
            Analysis analysis = Captures.analyse(Arrays.copyOf(whole, whole.length - 30));
            assertThat(analysis.warning()).contains("cut short after frame " + analysis.records());
            assertThat(analysis.findings()).isEqualTo(PLAIN.findings());
        }
    }

    @Test
    void anythingElseIsRefused() {
        Map.of(
                        "is empty", new byte[0],
                        "is not a pcap", "12:00:00.000 IP 198.18.0.1".getBytes(UTF_8),
                        "packed with zstd", HexFormat.of().parseHex("28b52ffd0000"),
                        "inside its header", Arrays.copyOf(Captures.pcap(FRAMES), 10),
                        "link type 197", Captures.pcap(LITTLE_ENDIAN, 197, 65_535, FRAMES))
                .forEach((message, bytes) -> assertThatThrownBy(() -> Captures.analyse(bytes))
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining(message));
    }

    @Test
    void aBadIcrcGetsAHint() {
        Map<String, Consumer<Packet>> mistakes = Map.of(
                "never filled in", packet -> putIcrc(packet, 0),
                "wrong order", packet -> putIcrc(packet, Integer.reverseBytes(packet.icrc())),
                "inversion", packet -> putIcrc(packet, ~packet.icrc()),
                "right for IP ID 0, not 77",
                        packet -> {
                            int forZero = packet.icrc();
                            packet.seal(77, new Icrc());
                            putIcrc(packet, forZero);
                        },
                "corruption or NAT", packet -> packet.udpSourcePort(9));
        mistakes.forEach((hint, mistake) -> {
            Packet packet = new Packet();
            packet.parse(Frame.of(FRAMES.get(0)));
            mistake.accept(packet);
            assertThat(Captures.analyse(Captures.pcap(List.of(packet.frame().toBytes())))
                            .findings()
                            .get(0)
                            .text())
                    .contains(hint);
        });
    }

    private static void putIcrc(Packet packet, int icrc) {
        packet.frame().bytes().putInt(packet.frame().storedLength() - Icrc.LENGTH, icrc, LITTLE_ENDIAN);
    }
}
