package org.jroce.stat.metrics;

import com.sun.net.httpserver.HttpServer;
import io.prometheus.metrics.exporter.common.PrometheusScrapeHandler;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Device;
import org.jroce.verbs.internal.Devices;

/** Serves the metrics over HTTP, with Prometheus's own client. */
public final class MetricsServer implements Metrics {
    /** A scraper that stalls holds one of these threads until its time is up. It holds no lock meanwhile. */
    private static final int THREADS = 8;

    private static final String LONGEST_EXCHANGE_S = "10";
    private static final String MOST_CONNECTIONS = "64";

    private final Map<String, NicMetrics> nics = new ConcurrentHashMap<>();
    private final List<Consumer<Samples>> sources = new CopyOnWriteArrayList<>();
    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS, task -> {
        Thread thread = new Thread(task, "jroce-metrics");
        thread.setDaemon(true);
        return thread;
    });
    private final InetAddress address;
    private final HttpServer server;

    /** @throws RunFailure if the port is taken, or the address is not this host's */
    public MetricsServer(InetSocketAddress socket) {
        // The JDK's server has no other way to take these settings.
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", LONGEST_EXCHANGE_S);
        System.getProperties().putIfAbsent("sun.net.httpserver.maxRspTime", LONGEST_EXCHANGE_S);
        System.getProperties().putIfAbsent("jdk.httpserver.maxConnections", MOST_CONNECTIONS);
        PrometheusRegistry registry = new PrometheusRegistry();
        MultiCollector collector = this::collect;
        registry.register(collector);
        ProcessMetrics.registerWith(registry);
        this.address = socket.getAddress();
        try {
            this.server = HttpServer.create(socket, 0);
        } catch (IOException e) {

            throw new RunFailure("--metrics: cannot listen on " + textOf(socket.getPort()) + ": " + e.getMessage(), e);
        }
        PrometheusScrapeHandler handler = new PrometheusScrapeHandler(registry);
        server.createContext("/metrics", exchange -> handler.handleRequest(new TextExchange(exchange)));
        server.setExecutor(threads);
        server.start();
    }

    public String url() {
        return "http://" + textOf(server.getAddress().getPort()) + "/metrics";
    }

    private String textOf(int port) {
        String host = address.getHostAddress();
        return (address instanceof Inet6Address ? "[" + host + "]" : host) + ":" + port;
    }

    @Override
    public void publish(String name, Device device) {
        nics.computeIfAbsent(name, NicMetrics::new).add(() -> Devices.summaryOf(device));
    }

    @Override
    public void add(Consumer<Samples> source) {
        sources.add(source);
    }

    private synchronized MetricSnapshots collect() {
        Samples samples = new Samples();
        nics.values().forEach(nic -> nic.addTo(samples));
        sources.forEach(source -> source.accept(samples));
        return samples.toSnapshots();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdown();
    }
}
