package org.jroce.cli;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jroce.report.Console;
import org.jroce.run.ServiceWarmUp;
import org.jroce.run.VerbsService;
import org.jroce.stat.metrics.Metrics;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.ResumedRead;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code jroce run}. This process is the service; the program is started by {@link Supervisor}. */
@Command(
        name = "run",
        sortOptions = false,
        customSynopsis = "jroce run [-d IFACE] [OPTIONS] -- PROGRAM [ARGUMENT...]",
        description = "Run a program written for libibverbs or librdmacm, with jroce as its RDMA device.")
final class RunCommand extends Subcommand {
    private static final String MISSED_LIBRARY =
            "the program failed without opening jroce0. If it found no RDMA device, it did not load jroce's library."
                    + " That happens to a program that is linked statically or is setuid, and after sudo, ssh or"
                    + " env -i, which clear LD_AUDIT and JROCE_SOCKET";

    @Option(
            names = {"-d", "--ib-dev"},
            paramLabel = "IFACE",
            description = "The network interface to use (default: none, a NIC in memory at 127.0.0.1 and ::1).")
    private @Nullable String interfaceName;

    @Option(names = "--counters", description = "Print the NIC's counters to standard error at the end.")
    private boolean counters;

    @Option(
            names = {"-q", "--quiet"},
            description = "Do not say why a call or a QP of the program's has failed.")
    private boolean quiet;

    @Mixin
    EngineFlags engine = new EngineFlags();

    @Mixin
    private ResumedReadFlag resumedRead = new ResumedReadFlag();

    @Mixin
    private WarmUpFlag warmUp = new WarmUpFlag();

    @Mixin
    private MetricsFlag metricsFlag = new MetricsFlag();

    @Parameters(paramLabel = "PROGRAM", arity = "1..*", description = "The program and its arguments.")
    private List<String> program = new ArrayList<>();

    @Override
    public Integer call() throws InterruptedException {
        PrintWriter err = console().err();
        Console console = new Console(err, err); // Standard output is the program's.
        DeviceOptions options = engine.options(err, 0, 1).repliesBeforeAcks().build();
        Flags.require(!engine.xdp || interfaceName != null, "--xdp needs an interface; give -d, or drop --xdp");
        ServiceWarmUp jit =
                new ServiceWarmUp(engine.pathOptions().repliesBeforeAcks().build(), warmUp.limit());
        ResumedRead resumption = resumedRead.choice();
        Supervisor supervisor = new Supervisor("run");
        try (Metrics metrics = metricsFlag.serve(console);
                VerbsService service =
                        VerbsService.forOneRun(interfaceName, options, jit, quiet ? notice -> {} : console::notice)) {
            service.resumeReadsAs(resumption);
            metrics.publish(service.device());
            engine.announce(service.device(), console);
            supervisor.startProgram(program.size(), service.folder());
            while (!supervisor.awaitEnd(Duration.ofMillis(200))) {
                service.requireRunning();
            }
            if (supervisor.hasProgramFailed() && !service.hasHadProgram() && !quiet) {
                console.notice(MISSED_LIBRARY);
            }
            engine.report(service.device(), counters, console);
        }
        return 0;
    }
}
