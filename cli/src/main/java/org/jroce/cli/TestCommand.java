package org.jroce.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jroce.linux.sys.LibC;
import org.jroce.perf.control.PeerInfo;
import org.jroce.perf.plan.ControlSettings;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.PathSettings;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.ServerLimits;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.plan.TestOperation;
import org.jroce.perf.plan.TestParameters;
import org.jroce.perf.run.DeviceSource;
import org.jroce.perf.run.Generator;
import org.jroce.report.Console;
import org.jroce.stat.metrics.Metrics;
import org.jroce.stat.metrics.PerftestMetrics;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Any of perftest's eight tests. They share their flags, as perftest's do. */
@Command(sortOptions = false, abbreviateSynopsis = true, modelTransformer = HardwareFlags.class)
final class TestCommand extends Subcommand {
    private static final String STOCK_OUTPUT = "JROCE_STOCK_OUTPUT";

    private final TestOperation operation;
    private final Metric metric;

    @Parameters(
            arity = "0..1",
            paramLabel = "SERVER",
            description = "The host to connect to. Without one, be the server.")
    private @Nullable String server;

    @Mixin
    private NicFlags nic = new NicFlags();

    @Mixin
    private TestFlags test = new TestFlags();

    @Mixin
    private TuningFlags tuning = new TuningFlags();

    @Mixin
    private HostFlags host = new HostFlags();

    @Mixin
    private PathFlags path = new PathFlags();

    @Mixin
    private ControlFlags control = new ControlFlags();

    @Mixin
    private OutputFlags output = new OutputFlags();

    @Mixin
    private MetricsFlag metricsFlag = new MetricsFlag();

    @Mixin
    private WarmUpFlag warmUp = new WarmUpFlag();

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    private TestCommand(TestOperation operation, Metric metric) {
        this.operation = operation;
        this.metric = metric;
    }

    /** Adds only the named test, or all eight if none has that name. Loading all eight takes 0.2 s. */
    static void addTo(CommandLine parent, String wanted) {
        List<TestCommand> all = Stream.of(Metric.values())
                .flatMap(metric -> Stream.of(
                                TestOperation.WRITE,
                                TestOperation.READ,
                                TestOperation.SEND,
                                TestOperation.FETCH_AND_ADD)
                        .map(operation -> new TestCommand(operation, metric)))
                .toList();
        List<TestCommand> named = all.stream()
                .filter(each -> wanted.equals(each.name()) || wanted.equals("ib_" + each.name()))
                .toList();
        // A script that asks for perftest's version gets the version that a client announces.
        boolean stock = "1".equals(System.getenv(STOCK_OUTPUT));
        for (TestCommand each : named.isEmpty() ? all : named) {
            CommandLine command = Numbers.registerWith(new CommandLine(each));
            command.getCommandSpec()
                    .version(stock ? "Version: " + PeerInfo.PLAIN_VERSION : Main.versionText())
                    .usageMessage()
                    .description("Measure " + (each.operation.isAtomic() ? "atomic" : each.operation) + " "
                            + each.metric.name().toLowerCase(Locale.ROOT) + " against ib_" + each.name()
                            + " or jroce.");
            parent.addSubcommand(each.name(), command, "ib_" + each.name());
        }
    }

    private String name() {
        return operation.testName(metric);
    }

    @Override
    public Integer call() throws InterruptedException {
        Console console = console();
        String stock = System.getenv().getOrDefault(STOCK_OUTPUT, "");
        Flags.require(stock.matches("[01]?"), STOCK_OUTPUT + " must be 1 or 0");
        Plan plan = plan(stock.equals("1"), sharesStream());
        ServerLimits limits = control.toServerLimits(plan.control());
        host.placeProcess();
        Console warnings = plan.output().isStock() ? Console.silent() : console;
        PathSettings headers = plan.path();
        NicFlags.Purpose purpose = new NicFlags.Purpose(
                plan.control().server(),
                headers.address(),
                plan.test().setup() != SetupMethod.TCP,
                plan.test().isPingPong(),
                Objects.requireNonNullElse(headers.vlan(), 0),
                host.threadsFor(plan.test()));

        if (output.cpuUtilisation && test.seconds == null) {
            warnings.notice("warning: --cpu_util needs -D, so the table has no column for it");
        }

        try (Metrics metrics = metricsFlag.serve(warnings)) {
            DeviceSource source =
                    nic.source(console.err(), purpose, () -> warnOfUnusedServiceLevel(headers, warnings), metrics);
            Generator generator = new Generator(plan, limits, source, console);
            metrics.add(new PerftestMetrics(generator.tally()));
            generator.run();
        }
        return 0;
    }

    private static void warnOfUnusedServiceLevel(PathSettings path, Console warnings) {
        if (path.serviceLevel() != 0 && path.vlan() == null) {
            warnings.notice("warning: -S sets the priority in a VLAN tag, and needs --vlan or a VLAN interface;"
                    + " untagged frames go by --tclass");
        }
    }

    /** Whether standard output and standard error go to the same file or pipe, as after {@code 2>&1}. */
    private static boolean sharesStream() {
        try {
            return Files.isSameFile(Path.of("/proc/self/fd/1"), Path.of("/proc/self/fd/2"))
                    && LibC.get().isatty(1) != 1;
        } catch (IOException e) {
            return false; // One of them is closed.
        }
    }

    Plan plan(boolean stockOutput, boolean sharesStream) {
        HardwareFlags.refuseUnsupported(commandLine().getParseResult());
        TestParameters agreed = test.toParameters(operation, metric, tuning.sendDepth());
        ControlSettings settings = control.toControlSettings(server);
        OutputFlags.OutputContext context = new OutputFlags.OutputContext(
                stockOutput, test.seconds != null, nic.engine.trace, sharesStream, host.numaNode);
        return new Plan(
                agreed,
                test.size != null,
                tuning.toTuning(agreed, host.toPayload(agreed), settings.peerTimeout()),
                path.toPathSettings(),
                settings,
                output.toOutput(agreed, context),
                warmUp.limit());
    }
}
