package org.jroce.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.agrona.MutableDirectBuffer;
import org.jroce.core.link.Link;
import org.jroce.core.wire.Icrc;
import org.jroce.perf.traffic.ValidationLayout;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The flags that choose the bytes of a message, and perftest's own check of them. */
@Timeout(120)
@Tag("slow")
class PayloadTest {
    private final Set<String> payloads = ConcurrentHashMap.newKeySet();

    @TempDir
    Path folder;

    private final TwoEnds ends = new TwoEnds();

    @AfterEach
    void stop() {
        ends.close();
    }

    @Test
    void aNullRegionSendsZeros() throws Exception {
        ends.client.link = this::recording;
        ends.start("write_bw -s 4 -n 5 --use-null-mr").await();
        assertThat(payloads).containsExactly("00000000");
    }

    @ParameterizedTest
    @CsvSource({"send_bw, true", "read_bw, false"})
    void theWordsOfAFileRepeatWithTheirLowByteFirst(String test, boolean fromClient) throws Exception {
        Path file = Files.writeString(folder.resolve("words"), "0x04030201,0xAABBccdd\n");
        (fromClient ? ends.client : ends.server).link = this::recording;
        ends.start(test + " -s 10 -n 5 --payload_file_path " + file).await();
        assertThat(payloads).containsExactly("01020304ddccbbaa0102");
    }

    @Test
    void aWriteGoesFromOneMappedFileIntoAnother() throws Exception {
        Path from = Files.writeString(folder.resolve("from"), "x".repeat(4096) + "message".repeat(2000));
        Path to = Files.write(folder.resolve("to"), new byte[2 * 4096]);
        String line = "write_bw -s 7 -n 5 --mmap ";
        ends.start(line + to, line + from + " --mmap-offset 4096").await();
        assertThat(Files.readString(to)).isEqualTo("\0".repeat(4096) + "message" + "\0".repeat(4096 - 7));
    }

    @Test
    void aMappedFileIsNeverMadeLonger() throws Exception {
        Path file = Files.write(folder.resolve("short"), new byte[100]);
        ends.start("write_bw --mmap " + file, "write_bw");
        assertThatThrownBy(ends.server::await).hasMessageContaining("has 100 bytes");
        assertThat(file).hasSize(100);
    }

    /** Each goes round its rings more than twice, and ends in the middle of a chunk. */
    @ParameterizedTest
    @CsvSource({
        "write_bw -q 5, false",
        "read_bw -q 5 -R, true",
        "write_bw -q 5 -b -z, true",
        "write_bw -q 5 --reversed, true",
        "write_bw -q 5 -b --announce 6.29, true",
        "read_bw -q 5 -b -z --announce 6.29, false"
    })
    void validationComparesEveryByte(String line, boolean atClient) throws Exception {
        ends.start(line + " --data_validation -t 32 -s 2049 -n 1270").await();
        assertThat((atClient ? ends.client : ends.server).out.toString())
                .containsPattern("\nVALIDATION: PASSED( \\(\\w+\\))? - 6350 chunks, " + 5 * 1270 * 2049 + " bytes\n");
    }

    /** The ICRC is made good again. A chunk is 32 messages, and a ring 24 chunks. */
    @ParameterizedTest
    @CsvSource({
        "write_bw, true, 33, 'Chunk 1, Offset 2056 (expected 0x01, got 0xfe)'",
        "write_bw, true, 799, 'Chunk 0, Offset 63526 (expected 0x02, got 0xfd)'",
        "read_bw, false, 800, 'Chunk 1, Offset 7 (expected 0x02, got 0xfd)'"
    })
    void oneWrongByteFailsTheValidationAtBothEnds(String test, boolean fromClient, int message, String where)
            throws Exception {
        int[] seen = {0};
        (fromClient ? ends.client : ends.server).link = link -> new TapLink(link, packet -> {
            if (packet.payloadLength() == 2049 && seen[0]++ == message) {
                MutableDirectBuffer bytes = packet.frame().bytes();
                bytes.putByte(packet.payloadOffset() + 7, (byte) ~bytes.getByte(packet.payloadOffset() + 7));
                packet.seal(0, new Icrc());
            }
        });
        ends.start(test + " --data_validation -t 32 -s 2049 -n 801");
        assertThatThrownBy((fromClient ? ends.server : ends.client)::await)
                .hasMessageContaining("VALIDATION: FAILED - 1 error(s), first at QP 0, " + where);
        assertThatThrownBy((fromClient ? ends.client : ends.server)::await).hasMessageContaining("found by the peer");
    }

    /** The figures are those that perftest 6.29 prints under {@code --data_validation_debug}. */
    @ParameterizedTest
    @CsvSource({
        "write_bw, 128, 8",
        "write_bw -q 3 -s 100 -t 33, 660, 18",
        "read_bw -q 4 -s 3000, 128, 22",
        "write_bw -q 5 -s 1M, 8, 4",
        "read_bw -s 16M -q 8, 1, 6",
        "write_bw -s 1024 -q 2, 128, 20",
        "read_bw -s 4096 -q 9, 128, 12",
        "write_bw -s 20000 -n 40 -q 9, 40, 8",
        "write_bw -s 100000 -q 9, 83, 6",
        "write_bw -s 16384 -q 9, 128, 6"
    })
    void theRingHasPerftestsShape(String line, int messagesPerChunk, int chunks) {
        ValidationLayout layout =
                ValidationLayout.of(TwoEnds.planOf(line + " --data_validation").test());
        assertThat(List.of(layout.messagesPerChunk(), layout.chunks())).containsExactly(messagesPerChunk, chunks);
    }

    @Test
    void anOlderPerftestCannotValidate() throws Exception {
        ends.start("write_bw --announce 6.06", "write_bw --data_validation");
        assertThatThrownBy(ends.client::await).hasMessageContaining("needs jroce or perftest 6.29");
    }

    private Link recording(Link link) {
        return new TapLink(link, packet -> {
            byte[] payload = new byte[packet.payloadLength()];
            packet.frame().bytes().getBytes(packet.payloadOffset(), payload);
            payloads.add(HexFormat.of().formatHex(payload));
        });
    }
}
