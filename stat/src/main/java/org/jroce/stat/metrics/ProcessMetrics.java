package org.jroce.stat.metrics;

import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The memory of this process, which shows whether a long run leaks. */
final class ProcessMetrics {
    private static final Path STATUS = Path.of("/proc/self/status");

    private ProcessMetrics() {}

    static void registerWith(PrometheusRegistry registry) {
        Runtime runtime = Runtime.getRuntime();
        GaugeWithCallback.builder()
                .name(Samples.PREFIX + "process_heap_bytes")
                .help("bytes in use on the Java heap, garbage included")
                .callback(value -> value.call((double) (runtime.totalMemory() - runtime.freeMemory())))
                .register(registry);
        GaugeWithCallback.builder()
                .name(Samples.PREFIX + "process_resident_bytes")
                .help("the resident memory of the process")
                .callback(value -> value.call(residentBytes()))
                .register(registry);
    }

    /** Not a number on a system without Linux's file. */
    private static double residentBytes() {
        try (Stream<String> lines = Files.lines(STATUS)) {
            return lines.filter(line -> line.startsWith("VmRSS:"))
                    .mapToDouble(line -> 1024 * Double.parseDouble(line.replaceAll("\\D", "")))
                    .findFirst()
                    .orElse(Double.NaN);
        } catch (IOException e) {
            return Double.NaN;
        }
    }
}
