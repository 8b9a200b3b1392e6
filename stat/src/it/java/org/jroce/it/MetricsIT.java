package org.jroce.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** {@code --metrics}, judged by Debian's Prometheus and its promtool. */
class MetricsIT {
    private static final String RUN = "-q 2 -s 1000 -n 500" + Jroce.LONG_TIMEOUTS;

    @RegisterExtension
    final Lan lan = new Lan();

    @TempDir
    Path directory;

    @Test
    void prometheusCountsEveryMessageOfAServerThatStaysUpAndNoneOfItsWarmUp() throws IOException {
        Path config = Files.writeString(directory.resolve("prometheus.yml"), """
                scrape_configs:
                  - {job_name: jroce, scrape_interval: 1s, static_configs: [targets: ["[::1]:9100"]]}
                """);
        // With native histograms, Prometheus asks for protobuf first.
        Program prometheus = lan.server.start(
                program("prometheus"),
                "--config.file=" + config,
                "--storage.tsdb.path=" + directory.resolve("data"),
                "--web.listen-address=127.0.0.1:9090",
                "--enable-feature=native-histograms");
        lan.startServer(RUN + "--stay_up --threads 2 --warm_up 0.01 --metrics [::1]:9100");
        assertThat(accepted(lan.server, "[::1]:9100")).contains("jroce_rx_packets_total{device=\"wire0\"} 0.0");

        List.of(lan.startClient(RUN), lan.startClient(RUN)).forEach(Report::of);

        for (String query : List.of(
                "jroce_perftest_tests_total{outcome='passed'} == 2",
                "jroce_rx_write_requests_total{device='wire0'} == 2000",
                "jroce_perftest_messages_total == 2000",
                "jroce_perftest_payload_bytes_total == 2e6")) {
            prometheus.awaitWhileAlive(
                    query,
                    () -> lan.server
                            .run(program("promtool"), "query", "instant", "http://127.0.0.1:9090", query)
                            .out()
                            .contains("=>"));
        }
    }

    @Test
    void promtoolAcceptsWhatEachKindOfCommandServes() throws IOException {
        program("promtool");
        RunningService.requireLibrary();
        String latency = "send_lat -d wire0 -n 100 --warm_up 0" + Jroce.LONG_TIMEOUTS;
        Program server = Jroce.start(lan.server, latency + "--stay_up --metrics 9101");
        Program rping = Jroce.start(lan.server, "rping -s -d wire0 --metrics 9102");
        Program run = Jroce.start(lan.client, "run --warm_up 0 --metrics 9103 -- sh -c", "echo started; read -r line");
        lan.middle.cable("left", lan.client, "wire1", 1500);
        lan.middle.cable("right", lan.server, "wire1", 1500);
        Path timeline = directory.resolve("switch.csv");
        Program live = Jroce.start(lan.middle, "switch left right --rate 1M --metrics 9104 --timeline", timeline);
        server.awaitOutput("listening");
        Report.of(Jroce.start(lan.client, latency + Lan.SERVER));
        server.awaitOutput(" Client 1");
        rping.awaitOutput("listening");
        run.awaitOutput("started");
        live.awaitOutput("switching");

        assertThat(accepted(lan.server, "127.0.0.1:9101")).contains("jroce_perftest_latency_seconds_count 99\n");
        assertThat(accepted(lan.server, "127.0.0.1:9102"))
                .contains("jroce_queue_pairs{device=\"wire0\",state=\"rts\"} 0.0");
        assertThat(accepted(lan.client, "127.0.0.1:9103")).contains("jroce_tx_packets_total{device=\"memory\"} 0.0");
        assertThat(accepted(lan.middle, "127.0.0.1:9104"))
                .contains("jroce_switch_drops_total{port=\"left\",priority=\"0\",reason=\"queue_full\"}");
        assertThat(lan.server.run("ss", "-Hltn", "sport = 9101").out()).contains("127.0.0.1");
        run.hangUp().await();
        live.awaitWhileAlive("a row", () -> Program.run("cat", timeline).out().contains("Z,left,0,"));
    }

    @Test
    void aNetworkServesInItsUsersOwnNamespace() throws IOException {
        program("promtool");
        try (RunningNet net =
                new RunningNet(directory, Jroce.LAUNCHER, List.of("ip", "netns", "exec", lan.server.name()))) {
            net.up("--metrics 9100");

            assertThat(accepted(lan.server, "127.0.0.1:9100"))
                    .contains(
                            "jroce_tx_packets_total{device=\"h1:wire0\"}",
                            "jroce_switch_queue_bytes{port=\"h1\",priority=\"0\"}");
        }
    }

    /** Scrapes, and fails unless promtool finds nothing to say. */
    private String accepted(Namespace host, String socket) throws IOException {
        String text = host.call(() -> {
            try (InputStream in =
                    URI.create("http://" + socket + "/metrics").toURL().openStream()) {
                return new String(in.readAllBytes(), UTF_8);
            }
        });
        Path file = Files.writeString(directory.resolve("metrics.txt"), text);
        Program.run("sh", "-c", "\"$0\" check metrics <\"$1\"", program("promtool"), file)
                .succeeded();
        return text;
    }

    private static Path program(String name) {
        Path file = Jroce.CACHE.resolve("prometheus").resolve(name);
        Needs.that(Files.isExecutable(file), "needs tools/fetch-prometheus");
        return file;
    }
}
