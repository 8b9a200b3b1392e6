package org.jroce.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs a client and a server through a go-between that plays a recording of stock perftest. Each record must come in
 * the recorded order and length, and the other end gets the recorded one in its place. Only the QPs named in the key
 * records stay those of the live ends, so that the data flows.
 */
@Timeout(120)
class RecordedHandshakeTest {
    private static final int KEY_BYTES = 108;
    private static final int KEY_QPN_OFFSET = 10;
    private static final int BLOCK_BYTES = 320;

    private final TwoEnds ends = new TwoEnds();
    private Path folder;

    private record Segment(boolean fromClient, byte[] bytes) {}

    @BeforeEach
    void findCaptures() {
        String property = System.getProperty("jroce.captures");
        assumeTrue(property != null, "-Djroce.captures names no folder of captures");
        folder = Path.of(property);
    }

    @AfterEach
    void stop() {
        ends.close();
    }

    @ParameterizedTest
    @CsvSource({
        "perftest-6.20/write_bw,6.20,write_bw -s 3000,",
        "perftest-6.20/read_bw,6.20,read_bw -s 3000,",
        "perftest-6.20/send_bw,6.20,send_bw -s 3000,",
        "perftest-6.20/atomic_bw,6.20,atomic_bw,",
        "perftest-6.20/write_lat,6.20,write_lat -s 64,",
        "perftest-6.20/read_lat,6.20,read_lat -s 64,",
        "soft-roce/rc-write,6.06,write_bw -s 2501,",
        "soft-roce/rc-cmp-swap,6.06,atomic_bw -A CMP_AND_SWAP,",
        "soft-roce/rc-write-imm-6.29,6.29,write_bw -s 2501 --write_with_imm,--announce 6.29",
        // There is no recording of 6.28. It sends the same block, and does so whatever we announce.
        "soft-roce/rc-write-imm-6.29,6.28,write_bw -s 2501 --write_with_imm,"
    })
    void bothEndsFollowTheRecording(String name, String version, String line, String clientFlags) throws Exception {
        play(name, version, line + " -n 5", line + " -n 5" + (clientFlags == null ? "" : " " + clientFlags))
                .get();
        ends.await();
        assertThat(List.of(ends.client.out.toString(), ends.server.out.toString()))
                .allMatch(out -> out.contains("perftest " + version));
        assertThat(ends.client.rows().get(0).get(1)).isEqualTo("5");
        assertThat(ends.server.out.toString()).contains("Counted at this responder: 5 messages");
    }

    @Test
    void aMismatchNamesTheStepAndWhatThePeerAnnounced() throws Exception {
        play("soft-roce/rc-write-imm-6.29", "6.28", "read_lat", "write_bw -s 2501 -n 5 --write_with_imm");
        assertThatThrownBy(ends.server::await)
                .hasMessageContainingAll(
                        "while exchanging test parameters",
                        "announced 'write_bw -s 2501 -n 5 --write_with_imm'",
                        "the client has write_bw and the server read_lat");
    }

    private Future<?> play(String name, String version, String serverLine, String clientLine) throws Exception {
        List<Segment> recording = segmentsOf(folder.resolve(name + ".pcap"));
        if (version.equals("6.28")) {
            recording.subList(0, 2).forEach(segment -> segment.bytes[3] = '8');
        }
        ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        CompletableFuture<Integer> serverPort = new CompletableFuture<>();
        ends.portToCall = port -> {
            serverPort.complete(port);
            return listener.getLocalPort();
        };
        FutureTask<?> goBetween = new FutureTask<>(() -> {
            try (listener;
                    Socket client = listener.accept();
                    Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort.get())) {
                for (Segment segment : recording) {
                    pass(segment, segment.fromClient ? client : server, segment.fromClient ? server : client);
                }
                // write_lat's data follows its last record.
                while (ends.client.rows().isEmpty()
                        || (serverLine.startsWith("write") && ends.server.rows().isEmpty())) {
                    Thread.sleep(1);
                }
                assertThat(client.getInputStream().available()
                                + server.getInputStream().available())
                        .isZero();
            }
            return null;
        });
        new Thread(goBetween).start();
        ends.start(serverLine + " -m 1024", clientLine + " -m 1024");
        return goBetween;
    }

    private static void pass(Segment segment, Socket from, Socket to) throws IOException {
        byte[] recorded = segment.bytes.clone();
        if (!new String(recorded, US_ASCII).equals("done\0")) {
            byte[] live = from.getInputStream().readNBytes(recorded.length);
            assertThat(live).hasSameSizeAs(recorded);
            assertThat(from.getInputStream().available())
                    .as("bytes beyond the recorded length")
                    .isZero();
            if (recorded.length == KEY_BYTES) {
                System.arraycopy(live, KEY_QPN_OFFSET, recorded, KEY_QPN_OFFSET, KEY_BYTES - KEY_QPN_OFFSET);
            } else if (recorded.length == BLOCK_BYTES) {
                // All that perftest compares. The four bytes between are padding.
                assertThat(Arrays.copyOfRange(live, 0, 28)).isEqualTo(Arrays.copyOfRange(recorded, 0, 28));
                assertThat(Arrays.copyOfRange(live, 32, 80)).isEqualTo(Arrays.copyOfRange(recorded, 32, 80));
            }
        }
        to.getOutputStream().write(recorded);
    }

    /** The payloads of the TCP segments over IPv4 in a little-endian pcap file. The first is the client's. */
    private static List<Segment> segmentsOf(Path file) throws IOException {
        ByteBuffer pcap = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
        List<Segment> segments = new ArrayList<>();
        int clientPort = 0;
        for (int at = 24; at < pcap.limit(); at += 16 + pcap.getInt(at + 8)) {
            ByteBuffer frame = pcap.slice(at + 16, pcap.getInt(at + 8));
            if (frame.getShort(12) == 0x0800 && frame.get(23) == 6) {
                int start = 34 + 4 * (frame.get(46) >> 4 & 0xF);
                byte[] payload = new byte[14 + frame.getShort(16) - start];
                frame.get(start, payload);
                if (payload.length > 0) {
                    clientPort = segments.isEmpty() ? frame.getShort(34) : clientPort;
                    segments.add(new Segment(frame.getShort(34) == clientPort, payload));
                }
            }
        }
        return segments;
    }
}
