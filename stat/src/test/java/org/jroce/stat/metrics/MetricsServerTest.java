package org.jroce.stat.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URLConnection;
import java.util.Map;
import org.jroce.core.observe.Counter;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.MemoryNetwork;
import org.jroce.verbs.QueuePairOptions;
import org.jroce.verbs.Threading;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class MetricsServerTest {
    private final MetricsServer server = new MetricsServer(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    private final URI uri = URI.create(server.url());

    @AfterEach
    void stop() {
        server.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"CALLER", "OWN_THREAD"})
    void everyCounterOfADeviceIsThereWithItsMeaningAlsoOnceItIsClosed(Threading threading) throws IOException {
        try (MemoryNetwork network = MemoryNetwork.open()) {
            Device device = network.addDevice(
                    DeviceOptions.builder().threading(threading).build());
            device.createProtectionDomain()
                    .createQueuePair(QueuePairOptions.builder(device.createCompletionQueue(1))
                            .build());
            server.publish("nic", device);

            assertThat(scrape("*/*")).contains("jroce_queue_pairs{device=\"nic\",state=\"reset\"} 1.0");
        }
        String text = scrape("*/*");
        assertThat(Counter.values())
                .allSatisfy(counter -> assertThat(text)
                        .contains(
                                "# HELP jroce_" + counter.label() + "_total " + counter.meaning(),
                                "jroce_" + counter.label() + "_total{device=\"nic\"} 0.0"));
    }

    @Test
    void aScraperThatPrefersProtobufGetsText() throws IOException {
        server.add(samples -> {
            samples.nicCounters("h1", Map.of("tx_packets", 7L, "of_a_later_release", 1L));
            samples.counter("flow_bytes", "bytes", 3, "flow", "a\"b");
        });

        assertThat(scrape("application/vnd.google.protobuf;proto=io.prometheus.client.MetricFamily;"
                        + "encoding=delimited,text/plain;q=0.5"))
                .contains("jroce_tx_packets_total{device=\"h1\"} 7.0", "jroce_flow_bytes_total{flow=\"a\\\"b\"} 3.0")
                .doesNotContain("later_release");
    }

    @Test
    void scrapersThatStallHoldUpNeitherAnotherNorTheEnd() throws IOException {
        String moreThanASocketHolds = "x".repeat(8 << 20);
        server.add(samples -> samples.gauge("large", moreThanASocketHolds, 1));
        try (Socket halfRequest = new Socket(uri.getHost(), uri.getPort());
                Socket neverReads = new Socket(uri.getHost(), uri.getPort())) {
            halfRequest.getOutputStream().write("GET /met".getBytes(UTF_8));
            neverReads.getOutputStream().write("GET /metrics HTTP/1.1\r\nHost: a\r\n\r\n".getBytes(UTF_8));
            assertThat(neverReads.getInputStream().read()).isEqualTo('H');

            assertThat(scrape("*/*").contains("jroce_large 1.0")).isTrue();
            server.close();
            assertThatThrownBy(() -> scrape("*/*")).isInstanceOf(IOException.class);
        }
    }

    @Test
    void aBusyPortIsNamed() {
        assertThatThrownBy(() -> new MetricsServer(new InetSocketAddress(uri.getHost(), uri.getPort())))
                .isInstanceOf(RunFailure.class)
                .hasMessageContaining("cannot listen on " + uri.getAuthority());
    }

    private String scrape(String accept) throws IOException {
        URLConnection connection = uri.toURL().openConnection();
        connection.setRequestProperty("Accept", accept);
        try (InputStream in = connection.getInputStream()) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
