package org.jroce.cli;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.Operation;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.Terms;
import org.jroce.perf.report.Console;
import org.jroce.perf.run.DeviceSource;
import org.jroce.perf.run.Generator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Any of perftest's eight tests. They share their flags, as perftest's do. */
@Command(
        sortOptions = false,
        abbreviateSynopsis = true,
        modelTransformer = ForeignFlags.class,
        versionProvider = Main.Version.class)
final class TestCommand implements Callable<Integer> {
    private final Operation operation;
    private final Metric metric;

    @Spec
    @Nullable
    CommandSpec spec;

    @Parameters(
            arity = "0..1",
            paramLabel = "SERVER",
            description = "The host to connect to. Without one, be the server.")
    @Nullable
    String server;

    @Mixin
    NicFlags nic = new NicFlags();

    @Mixin
    TermsFlags terms = new TermsFlags();

    @Mixin
    TuningFlags tuning = new TuningFlags();

    @Mixin
    WireFlags wire = new WireFlags();

    @Mixin
    MeetingFlags meeting = new MeetingFlags();

    @Mixin
    OutputFlags output = new OutputFlags();

    @Option(
            names = "--warm_up",
            paramLabel = "SECONDS",
            description = "Exercise the code for this long before meeting the peer (default: 1).")
    String warmUp = "1";

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    private TestCommand(Operation operation, Metric metric) {
        this.operation = operation;
        this.metric = metric;
    }

    static void addAllTo(CommandLine parent) {
        for (Metric metric : Metric.values()) {
            for (Operation operation :
                    List.of(Operation.WRITE, Operation.READ, Operation.SEND, Operation.FETCH_AND_ADD)) {
                String name = operation.family() + (metric == Metric.BANDWIDTH ? "_bw" : "_lat");
                CommandLine command = new CommandLine(new TestCommand(operation, metric));
                command.getCommandSpec()
                        .usageMessage()
                        .description("Measure " + (operation.isAtomic() ? "atomic" : operation) + " "
                                + metric.name().toLowerCase(Locale.ROOT) + " against ib_" + name + " or jroce.");
                parent.addSubcommand(name, command, "ib_" + name);
            }
        }
    }

    @Override
    public Integer call() throws InterruptedException {
        CommandLine command = requireNonNull(spec).commandLine();
        Console console = new Console(command.getOut(), command.getErr());
        Plan plan = plan();
        DeviceSource source = nic.source(command.getErr());
        if (plan.wire().serviceLevel() != 0 && plan.wire().vlan() == null) {
            console.notice(
                    "warning: -S sets the priority in a VLAN tag, and needs --vlan; untagged frames go by --tclass");
        }
        new Generator(plan, source, console).run();
        return 0;
    }

    Plan plan() {
        ForeignFlags.refuseUnsupported(requireNonNull(spec).commandLine().getParseResult());
        Terms agreed = terms.toTerms(operation, metric);
        return new Plan(
                agreed,
                terms.size != null,
                tuning.toTuning(agreed),
                wire.toWire(),
                meeting.toMeeting(server),
                output.toOutput(agreed),
                Flags.seconds("--warm_up", warmUp, Duration.ZERO, Duration.ofMinutes(1)));
    }
}
