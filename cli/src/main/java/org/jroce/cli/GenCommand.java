package org.jroce.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.jroce.core.units.Units;
import org.jroce.fabric.document.YamlReader;
import org.jroce.fabric.live.LiveSwitch;
import org.jroce.fabric.run.Study;
import org.jroce.fabric.run.StudyResult;
import org.jroce.gen.GenRun;
import org.jroce.gen.RunLog;
import org.jroce.gen.agent.HostAgent;
import org.jroce.gen.plan.LabPlan;
import org.jroce.report.Console;
import org.jroce.report.TimelineFile;
import org.jroce.stat.metrics.Metrics;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code jroce gen}. */
@Command(
        name = "gen",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Run a scenario's traffic on real hosts, which have jroce or only perftest.")
final class GenCommand extends Subcommand {
    @Parameters(paramLabel = "PLAN", arity = "0..1", description = "A scenario file that also lists its hosts.")
    private @Nullable Path file;

    @Mixin
    private StudyFlags choices = new StudyFlags();

    @Option(
            names = {"-D", "--duration"},
            paramLabel = "SECONDS",
            description = "Run for this long, up to 100 days (default: the plan's duration).")
    private @Nullable String duration;

    @Option(names = "--search", description = "Find the highest rate at which nothing is lost.")
    private boolean search;

    @Option(
            names = "--latency",
            paramLabel = "TIME",
            description = "Have --search find the highest rate with at most this p99 latency instead.")
    private @Nullable String latency;

    @Option(names = "--compare", description = "Simulate the plan too, and show both side by side.")
    private boolean compare;

    @Mixin
    private StudyOutputFlags output = new StudyOutputFlags();

    @Mixin
    private TimelineFlag timeline = new TimelineFlag();

    @Mixin
    private MetricsFlag metricsFlag = new MetricsFlag();

    @Option(
            names = "--interval",
            paramLabel = "SECONDS",
            description = "Between two readings of the flows (default: 1, or 0.1 in a run of up to 10 s).")
    private @Nullable String interval;

    @Option(names = "--no_live", description = "Print no line each second.")
    private boolean noLiveLine;

    @Option(
            names = "-p",
            paramLabel = "PORT",
            description = "The first TCP port for the hosts that run perftest (default: 18700).")
    private int firstPort = 18_700;

    @Option(
            names = "--peer-timeout",
            paramLabel = "SECONDS",
            description = "How long a host, or this command, may be silent (default: 30).")
    private String peerTimeout = "30";

    @Option(names = "--agent", hidden = true)
    private boolean isAgent;

    @Override
    public Integer call() throws InterruptedException {
        Console console = console();
        if (isAgent) {
            AtomicInteger runs = new AtomicInteger();
            new HostAgent(words -> AgentFlags.parse(words).open(runs.getAndIncrement(), console), console)
                    .run(new BufferedReader(new InputStreamReader(System.in, UTF_8)));
            return 0;
        }
        if (file == null) {
            throw new IllegalArgumentException("name a plan: a scenario file with a list such as hosts: [lab1, lab2]");
        }
        GenRun.GenOptions options = options();
        Study study = Study.of(
                file.toString(),
                YamlReader.read(file),
                choices.read(),
                document -> LabPlan.complete(document, duration != null));
        GenRun run = new GenRun(study, options, AgentFlags::parse, console);
        Path rows = timeline.file();
        output.check("the scenario", file, "--timeline", rows);
        StudyResult result;
        try (Metrics metrics = metricsFlag.serve(console);
                TimelineFile timelineFile = rows == null ? null : new TimelineFile(rows, RunLog.COLUMNS)) {
            RunLog log = new RunLog(timelineFile, (noLiveLine ? Console.silent() : console).err());
            metrics.add(log);
            StandardOutput.watchUntilFirstWrite(console.out());
            result = run.run(log);
        }
        output.write(result, console);
        if (run.wasInterrupted()) {
            throw new InterruptedException();
        }
        return run.hasFailed() ? Main.FAILED : 0;
    }

    private GenRun.GenOptions options() {
        Flags.require(search || latency == null, "--latency needs --search");
        Flags.require(!search || !compare, "--search and --compare do not go together");
        String bound = latency;
        String launcher = System.getProperty("jroce.launcher", "jroce");
        return new GenRun.GenOptions(
                duration == null ? null : Flags.seconds("-D", duration, Duration.ofMillis(1), LiveSwitch.LONGEST_RUN),
                interval == null
                        ? null
                        : Flags.seconds("--interval", interval, Duration.ofMillis(10), Duration.ofHours(1)),
                search,
                bound == null ? null : Duration.ofNanos(Flags.read("--latency", () -> Units.parseTimeNs(bound))),
                compare,
                Path.of(launcher).toAbsolutePath().normalize().toString(),
                Flags.peerTimeout(peerTimeout),
                Flags.range("-p", firstPort, 1, 32_767));
    }
}
