package org.jroce.cli;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jroce.linux.process.Affinity;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.Payload;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.plan.TestOperation;
import org.jroce.perf.plan.TestParameters;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags for the processors that a test runs on, and for the memory behind its messages. */
final class HostFlags {
    private static final int MAX_THREADS = 64;
    private static final int MAX_PAYLOAD_FILE_BYTES = 64 << 20;

    @Option(names = "--pin_cores", paramLabel = "LIST", description = "Run on these CPUs, such as 2 or 0-3,8.")
    private @Nullable String cores;

    @Option(names = "--numa_node", paramLabel = "N", description = "Run on this node's CPUs, and use its memory.")
    @Nullable
    Integer numaNode;

    @Option(
            names = "--threads",
            paramLabel = "N",
            description = "Share the QPs of a bandwidth test among this many engines, each on a thread (default: 1).")
    private int threads = 1;

    @Option(names = "--use-null-mr", description = "Send and serve zeros, and never read what arrives.")
    private boolean nullRegion;

    @Option(
            names = "--payload_file_path",
            paramLabel = "FILE",
            description = "Repeat this file's words, such as 0xaaaaaaaa,0xbbbbbbbb, in each message.")
    private @Nullable Path payloadFile;

    @Option(names = "--mmap", paramLabel = "FILE", description = "Keep the buffers in this file.")
    private @Nullable Path mappedFile;

    @Option(names = "--mmap-offset", paramLabel = "BYTES", description = "Where in that file they begin (default: 0).")
    private String mappedOffset = "0";

    /** Call this before the device opens, so that the device's memory is allocated on the chosen NUMA node. */
    void placeProcess() {
        Flags.require(cores == null || numaNode == null, "--pin_cores and --numa_node cannot be combined");
        String list = cores;
        Integer node = numaNode;
        if (list != null) {
            BitSet cpus = Flags.read("--pin_cores", () -> Affinity.parseList(list));
            Flags.apply("--pin_cores", () -> Affinity.pinTo(cpus));
        } else if (node != null) {
            Flags.apply("--numa_node", () -> Affinity.bindToNode(node));
        }
    }

    int threadsFor(TestParameters test) {
        if (Flags.range("--threads", threads, 1, MAX_THREADS) > 1) {
            Flags.require(test.metric() == Metric.BANDWIDTH, "--threads is for the bandwidth tests");
            Flags.require(
                    threads <= test.queuePairs(),
                    "--threads " + threads + " needs a QP for each thread; give -q " + threads
                            + " or more at both ends");
            Flags.require(
                    test.setup() == SetupMethod.TCP, "--threads cannot go with -R or -z: a listener serves one engine");
            Flags.require(!test.validates(), "--threads cannot go with --data_validation; use --verify");
        }
        return threads;
    }

    Payload toPayload(TestParameters test) {
        long choices = Stream.of(nullRegion, payloadFile != null, mappedFile != null, test.verify() || test.validates())
                .filter(Boolean::booleanValue)
                .count();
        Flags.require(
                choices <= 1,
                "give only one of --use-null-mr, --payload_file_path, --mmap, --verify and --data_validation,"
                        + " since each chooses the payload");
        if (nullRegion) {
            Flags.require(
                    test.operation().isWrite() || test.operation() == TestOperation.READ,
                    "--use-null-mr is for the WRITE and READ tests");
            return new Payload.Zeros();
        }
        if (mappedFile != null) {
            Flags.require(
                    Files.isWritable(mappedFile) && !Files.isDirectory(mappedFile),
                    "--mmap: " + mappedFile + " is not a file that may be written");
            long offsetBytes = Flags.range("--mmap-offset", Flags.bytes("--mmap-offset", mappedOffset), 0, 1L << 62);
            return new Payload.Mapped(mappedFile, offsetBytes);
        }
        return payloadFile == null ? Payload.ARBITRARY : new Payload.RepeatedWords(wordsIn(payloadFile));
    }

    private static List<Integer> wordsIn(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_PAYLOAD_FILE_BYTES + 1);
            Flags.require(bytes.length <= MAX_PAYLOAD_FILE_BYTES, "--payload_file_path: " + file + " is over 64 MiB");
            List<String> words = List.of(new String(bytes, StandardCharsets.ISO_8859_1).split("[,\\s]+", 0));
            Flags.require(
                    !words.isEmpty() && words.stream().allMatch(word -> word.matches("0[xX]\\p{XDigit}{8}")),
                    "--payload_file_path: " + file + " must hold words such as 0xaaaaaaaa,0xbbbbbbbb");
            return words.stream()
                    .map(word -> Integer.parseUnsignedInt(word.substring(2), 16))
                    .toList();
        } catch (IOException e) {
            throw new IllegalArgumentException("--payload_file_path: cannot read " + file, e);
        }
    }
}
