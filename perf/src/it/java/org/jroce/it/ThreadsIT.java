package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code --threads}: several engines share a test's QPs, and report as one. */
class ThreadsIT {
    private static final String FLAGS =
            " -d wire0 --warm_up 0 --no_live -q 5 -n 60 -s 10000 --verify --counters" + Jroce.LONG_TIMEOUTS;
    private static final long BYTES = 5 * 60 * 10_000;

    @RegisterExtension
    final Lan lan = new Lan();

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"write_bw,2,2", "read_bw,3,1", "send_bw,1,2", "write_bw --xdp,2,2"})
    void dataSurvivesLoss(String line, int clientThreads, int serverThreads) {
        lan.bridge.loseFivePercentOfData();
        String command = line + FLAGS + "-u 14 --threads";
        Program server = Jroce.start(lan.server, command, serverThreads).awaitOutput("listening");
        Report client = Report.of(Jroce.start(lan.client, command, clientThreads, Lan.SERVER));
        Report other = Report.of(server);

        assertThat(client.verifiedBytes()).isEqualTo(BYTES);
        assertThat(client.messages()).isEqualTo(other.messages()).isEqualTo(5 * 60);
        lan.bridge.assertDroppedBothWays();
        assertThat(client.counter("retransmitted_packets")).isPositive();
    }

    @ParameterizedTest
    @ValueSource(strings = {"-b -n 50", "-D 1 -f 0 --rate_limit 10Mbps"})
    void anEngineWhoseUcPacketsAreAllLostEndsWithTheOther(String flags) {
        String command = "send_bw -d wire0 --warm_up 0 --no_live -c UC -q 2 -s 1024 " + flags + Jroce.LONG_TIMEOUTS;
        String starved = "--threads 2";
        String lossy = "--fault drop,qp=1";
        boolean clientReceives = flags.contains("-b");
        Program server = Jroce.start(lan.server, command + (clientReceives ? lossy : starved))
                .awaitOutput("listening");
        Program client = Jroce.start(lan.client, command + (clientReceives ? starved : lossy), Lan.SERVER);

        assertThat(Report.of(client).messages()).isPositive();
        assertThat(Report.of(server).messages()).isPositive();
    }

    @Test
    void countersAreSummedAndEachEngineHasItsOwnCapture() {
        String command = "write_bw" + FLAGS + "-u 0";
        Program server = Jroce.start(lan.server, command).awaitOutput("listening");
        Report client = Report.of(
                Jroce.start(lan.client, command + " --threads 2 --pcap", directory.resolve("run.pcap"), Lan.SERVER));

        assertThat(client.counter("tx_packets"))
                .isEqualTo(Report.of(server).counter("rx_packets"))
                .isEqualTo(5 * 60 * 3);
        String sent = Pcap.ROCE + " && ip.src == " + Lan.CLIENT;
        assertThat(new Pcap(directory.resolve("run.pcap")).count(sent)).isEqualTo(2 * 60 * 3);
        assertThat(new Pcap(directory.resolve("run-2.pcap")).count(sent)).isEqualTo(3 * 60 * 3);
    }

    @Test
    void aFailureEndsTheRunWithItsCause() {
        String command = "write_bw -d wire0 --warm_up 0 --no_live -q 2 -D 600 --rate_limit 20Mbps --threads 2";
        Program server = Jroce.start(lan.server, command).awaitOutput("listening");
        Program client = Jroce.start(lan.client, command, Lan.SERVER);
        lan.bridge.awaitPassed(Lan.CLIENT_PORT, 100);

        lan.bridge.dropAllRoce(Lan.CLIENT_PORT);

        assertThat(client.await().err()).contains("retry");
        assertThat(server.await().status()).isEqualTo(1);
    }
}
