package org.jroce.perf.bandwidth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.agrona.MutableDirectBuffer;
import org.jroce.core.link.FaultLink;
import org.jroce.core.link.Link;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Psn;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.Threading;
import org.jroce.verbs.internal.Devices;
import org.jroce.verbs.internal.device.MemoryPort;
import org.jroce.verbs.internal.device.Port;
import org.jroce.verbs.internal.device.Wiring;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A client and a server on the in-memory link, with their handshake over loopback. */
@Timeout(120)
class WriteBandwidthTest {
    private static final int SIZE = 10_001;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Port> ports = MemoryPort.pair();
    private final StringWriter clientOut = new StringWriter();
    private final StringWriter serverOut = new StringWriter();
    private Future<?> client;
    private Future<?> server;

    @AfterEach
    void stop() {
        threads.shutdownNow();
    }

    @Test
    void theServerPrintsTheClientsResultInItsOwnUnitAndEitherEndCanAskForVerification() throws Exception {
        start(
                port -> settings(null, port, SIZE, 3, true),
                port -> settings("localhost", port, SIZE, 3, false),
                link -> link);
        client.get();
        server.get();
        assertThat(List.of(clientOut.toString(), serverOut.toString()))
                .allSatisfy(out -> assertThat(out).contains("Verified 600 messages, 6000600 bytes: all intact"));
        double mebibytes = average(clientOut);
        assertThat(average(serverOut)).isCloseTo(mebibytes * (1 << 20) * 8 / 1e9, within(0.006));
    }

    /** The ICRC is made good again, so only the verifier can notice. */
    @ParameterizedTest
    @CsvSource({"301,7,byte 4103 of message 100", "599,1808,byte 10000 of message 199"})
    void verificationFailsAtBothEndsOnOneWrongByte(int packetNumber, int index, String where) throws Exception {
        start(
                port -> settings(null, port, SIZE, 1, false),
                port -> settings("localhost", port, SIZE, 1, true),
                link -> {
                    int[] firstPsn = {-1};
                    return new FaultLink(link, packet -> {
                        firstPsn[0] = firstPsn[0] < 0 ? packet.psn() : firstPsn[0];
                        if (Psn.distance(firstPsn[0], packet.psn()) == packetNumber) {
                            MutableDirectBuffer bytes = packet.frame().bytes();
                            bytes.putByte(packet.payloadOffset() + index, (byte)
                                    ~bytes.getByte(packet.payloadOffset() + index));
                            packet.seal(0, new Icrc());
                        }
                        return FaultLink.Fate.DELIVER;
                    });
                });
        assertThatThrownBy(client::get).hasMessageContaining("verification failed for 1 of 200 messages");
        assertThatThrownBy(server::get).hasMessageContaining(where);
        assertThat(clientOut.toString() + serverOut).doesNotContain("intact");
    }

    @ParameterizedTest
    @CsvSource({"10001,2,the same -q", "10002,1,the same -s"})
    void endsThatDisagreeAreBothToldWhatToChange(int size, int queuePairs, String advice) throws Exception {
        start(
                port -> settings(null, port, SIZE, 1, false),
                port -> settings("localhost", port, size, queuePairs, false),
                link -> link);
        assertThatThrownBy(client::get).hasMessageContaining(advice);
        assertThatThrownBy(server::get).hasMessageContaining(advice);
    }

    private void start(
            IntFunction<BandwidthSettings> serverSettings,
            IntFunction<BandwidthSettings> clientSettings,
            UnaryOperator<Link> clientLink)
            throws InterruptedException {
        BlockingQueue<String> notices = new LinkedBlockingQueue<>();
        server = run(serverSettings.apply(0), 0, link -> link, serverOut, notices::add);
        int port = Integer.parseInt(notices.take().replaceAll(".*TCP port (\\d+).*", "$1"));
        client = run(clientSettings.apply(port), 1, clientLink, clientOut, notices::add);
    }

    private Future<?> run(
            BandwidthSettings settings,
            int side,
            UnaryOperator<Link> link,
            StringWriter out,
            Consumer<String> notices) {
        DeviceOptions options =
                DeviceOptions.builder().threading(Threading.CALLER).build();
        WriteBandwidth.DeviceOpener opener =
                mtu -> Devices.open(ports.get(side), options, Wiring.real().wrapping(link));
        return threads.submit(() -> {
            new WriteBandwidth(settings, opener, new PrintWriter(out), notices).run();
            return null;
        });
    }

    /** The server reports in Gb/s, and the client in MiB/s. */
    private static BandwidthSettings settings(String server, int port, int size, int queuePairs, boolean verify) {
        return new BandwidthSettings(
                server,
                port,
                size,
                200,
                null,
                queuePairs,
                16,
                20,
                0,
                verify,
                server == null,
                false,
                Duration.ofSeconds(60));
    }

    private static double average(StringWriter out) {
        String row = out.toString()
                .lines()
                .filter(line -> line.startsWith(" " + SIZE))
                .findAny()
                .orElseThrow();
        return Double.parseDouble(row.strip().split("\\s+")[3]);
    }
}
