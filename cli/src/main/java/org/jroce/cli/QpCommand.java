package org.jroce.cli;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jroce.core.units.TimeoutCode;
import org.jroce.perf.plan.Addresses;
import org.jroce.perf.plan.PathSettings;
import org.jroce.perf.report.ResultFile;
import org.jroce.qp.Content;
import org.jroce.qp.FrameWatch;
import org.jroce.qp.QpNumbers;
import org.jroce.qp.QpPlan;
import org.jroce.qp.QpRun;
import org.jroce.report.Console;
import org.jroce.stat.metrics.Metrics;
import org.jroce.verbs.Device;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code jroce qp}. */
@Command(
        name = "qp",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Be one QP whose numbers are given by hand, for a core in an FPGA or a simulator.")
final class QpCommand extends Subcommand {
    private static final String PATTERN = "pattern";
    private static final int USUAL_TIMEOUT_CODE = 14;

    /** An ACK may wait behind the peer's own packets, so the timeout is this many packets' time. */
    private static final int PACKETS_PER_TIMEOUT = 4;

    @Parameters(paramLabel = "PEER", description = "The peer's IP address.")
    private String peer = "";

    @Mixin
    private BarePeerFlags numbers = new BarePeerFlags();

    @Option(
            names = "--peer-timeout",
            paramLabel = "SECONDS",
            description = "How long that command may take (default: 30).")
    private String setupTimeout = "30";

    @Option(
            names = {"-c", "--connection"},
            paramLabel = "RC|UC|UD",
            description = "The transport (default: RC).")
    private String transport = "RC";

    @Option(names = "--qkey", paramLabel = "N", description = "For UD, this end's Q_Key (default: 0x11111111).")
    private @Nullable String qkey;

    @Option(names = "--peer-qkey", paramLabel = "N", description = "For UD, the peer's (default: the same).")
    private @Nullable String peerQkey;

    @Option(
            names = "--size",
            paramLabel = "BYTES",
            description = "The size of this end's region (default: 64K, or what --load or --expect needs).")
    private @Nullable String size;

    @Option(names = "--load", paramLabel = "FILE|pattern", description = "Fill the region, for the peer to read.")
    private @Nullable String load;

    @Option(names = "--expect", paramLabel = "FILE|pattern", description = "Fail unless the peer writes or sends this.")
    private @Nullable String expect;

    @Option(names = "--save", paramLabel = "FILE", description = "Write the region to this file at the end.")
    private @Nullable Path save;

    @Option(names = "--write", paramLabel = "FILE|pattern", description = "WRITE this to the peer's region.")
    private @Nullable String write;

    @Option(names = "--send", paramLabel = "FILE|pattern", description = "Then SEND this.")
    private @Nullable String send;

    @Option(
            names = "--read",
            paramLabel = "FILE|pattern",
            description = "Then READ the peer's region into this file, or check it.")
    private @Nullable String read;

    @Option(
            names = "--length",
            paramLabel = "BYTES",
            description = "Of the pattern and of a READ (default: what --write has, or else the region's size).")
    private @Nullable String length;

    @Option(
            names = {"-s", "--message-size"},
            paramLabel = "BYTES",
            description = "Cut them into messages of this size (default: one message; for UD, the path MTU).")
    private @Nullable String messageSize;

    @Option(names = "--imm", paramLabel = "N", description = "Give each WRITE and SEND this immediate data.")
    private @Nullable String immediate;

    @Option(
            names = {"-D", "--duration"},
            paramLabel = "SECONDS",
            description = "Run for this long (default: until the work is done, or with none until Ctrl-C).")
    private @Nullable String duration;

    @Option(names = "--json", description = "Print this end's numbers as one line of JSON.")
    private boolean json;

    @Option(names = "--counters", description = "Print the NIC's counters at the end.")
    private boolean counters;

    @Mixin
    private NicFlags nic = new NicFlags();

    @Mixin
    private PathFlags path = new PathFlags();

    @Mixin
    private MetricsFlag metricsFlag = new MetricsFlag();

    @Override
    public Integer call() throws InterruptedException {
        Console console = console();
        slowDown();
        QpPlan plan = plan();
        if (plan.setup() == null) {
            plan.requireEnough(plan.theirs());
        }
        PathSettings headers = plan.path();
        NicFlags.Purpose purpose = new NicFlags.Purpose(
                peer, headers.address(), false, false, Objects.requireNonNullElse(headers.vlan(), 0), 1);
        OptionalInt pathMtuBytes =
                headers.pathMtuBytes() == 0 ? OptionalInt.empty() : OptionalInt.of(headers.pathMtuBytes());
        try (Metrics metrics = metricsFlag.serve(console);
                Device device = nic.source(console.err(), purpose, () -> {}).open(0, pathMtuBytes);
                FrameWatch watch = new FrameWatch(device.name())) {
            metrics.publish(device);
            nic.engine.announce(device, console);
            try {
                new QpRun(plan, device, watch, console).run(json);
            } finally {
                nic.engine.report(device, counters, json ? new Console(console.err(), console.err()) : console);
            }
        }
        return 0;
    }

    /** One packet is in flight at a time, so that the ACK timer covers that packet alone. */
    private void slowDown() {
        long packetNs = numbers.packetTime().toNanos();
        if (packetNs > 0) {
            int code = Math.max(USUAL_TIMEOUT_CODE, TimeoutCode.atLeast(PACKETS_PER_TIMEOUT * packetNs));
            setUnlessGiven("--qp-timeout", code);
            setUnlessGiven("--window", 1);
        }
    }

    private void setUnlessGiven(String flag, int value) {
        if (!commandLine().getParseResult().hasMatchedOption(flag)) {
            commandLine().getCommandSpec().findOption(flag).setValue(value);
        }
    }

    private QpPlan plan() {
        Transport service = Flags.oneOf("-c", transport, List.of(Transport.values()));
        Flags.require(service == Transport.RC || read == null, "--read needs RC");
        Flags.require(service != Transport.UD || write == null, "--write needs RC or UC");
        ResultFile.requireWritable("--save", save);
        ResultFile.requireWritable("--read", fileOf(read));
        Stream.of(load, expect, write, send)
                .map(QpCommand::fileOf)
                .forEach(input -> Flags.requireDifferentFiles(
                        "--save, --read, --pcap and the input", Stream.of(input, save, fileOf(read), nic.engine.pcap)));

        long neededBytes = Math.max(
                bytes("--length", length, 0), Math.max(fileBytes("--load", load), fileBytes("--expect", expect)));
        int sizeBytes = bytes("--size", size, (int) Math.max(64 << 10, neededBytes));
        int lengthBytes = bytes("--length", length, fileOf(write) == null ? sizeBytes : fileBytes("--write", write));
        Content loaded = content("--load", load, length == null ? sizeBytes : lengthBytes);
        Content expected = content("--expect", expect, length == null ? sizeBytes : lengthBytes);
        Stream.of(loaded, expected)
                .filter(Objects::nonNull)
                .forEach(content -> Flags.require(
                        content.lengthBytes() <= sizeBytes,
                        content + " has " + content.lengthBytes() + " bytes, and --size only " + sizeBytes));
        String imm = immediate;
        return new QpPlan(
                Addresses.resolve(peer),
                service,
                path.toPathSettings(),
                numbers.own(qkey),
                numbers.theirs(peerQkey),
                new QpPlan.RegionPlan(sizeBytes, loaded, expected, save),
                new QpPlan.TransferPlan(
                        content("--write", write, lengthBytes),
                        content("--send", send, lengthBytes),
                        read == null ? null : new Content(fileOf(read), lengthBytes),
                        bytes("-s", messageSize, 0),
                        imm == null ? null : Flags.read("--imm", () -> (int) QpNumbers.number(imm, 0xFFFF_FFFFL))),
                numbers.setup,
                Flags.peerTimeout(setupTimeout),
                duration == null ? null : Flags.seconds("-D", duration, Duration.ofMillis(1), Duration.ofDays(100)));
    }

    private static int bytes(String flag, @Nullable String text, int otherwise) {
        return text == null ? otherwise : (int) Flags.range(flag, Flags.bytes(flag, text), 1, Content.MAX_BYTES);
    }

    private static @Nullable Path fileOf(@Nullable String word) {
        return word == null || word.equals(PATTERN) ? null : Path.of(word);
    }

    private static int fileBytes(String flag, @Nullable String word) {
        Content content = content(flag, word, 0);
        return content == null ? 0 : content.lengthBytes();
    }

    private static @Nullable Content content(String flag, @Nullable String word, int patternBytes) {
        Path file = fileOf(word);
        if (file != null) {
            return Flags.read(flag, () -> Content.of(file));
        }
        return word == null ? null : new Content(null, patternBytes);
    }
}
