package org.jroce.cli;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jroce.check.Check;
import org.jroce.check.CheckOutput;
import org.jroce.check.CheckReport;
import org.jroce.check.CheckResult;
import org.jroce.check.Judgement;
import org.jroce.check.Script;
import org.jroce.check.ShellTestbed;
import org.jroce.check.Suite;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.document.Entry;
import org.jroce.perf.plan.Addresses;
import org.jroce.perf.report.ResultFile;
import org.jroce.report.Console;
import org.jroce.verbs.internal.device.LinuxPort;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code jroce check}. */
@Command(
        name = "check",
        sortOptions = false,
        description = "Test how a peer that runs stock perftest keeps RoCE's rules.")
final class CheckCommand extends Subcommand {

    @Parameters(paramLabel = "PEER", arity = "0..1", description = "The peer's RoCE address.")
    private @Nullable String peer;

    @Option(names = "-d", paramLabel = "IFACE", description = "The network interface to use.")
    private @Nullable String device;

    @Option(
            names = "--peer-shell",
            paramLabel = "CMD",
            description = "Runs its last argument at the peer, such as 'ssh lab2'.")
    private @Nullable String shell;

    @Option(
            names = "--peer-flags",
            paramLabel = "FLAGS",
            description = "More for the peer's perftest, such as '-d mlx5_0 -x 3'.")
    private String peerFlags = "";

    @Option(
            names = "--peer-prefix",
            paramLabel = "TEXT",
            description = "What stands before write_bw at the peer (default: ib_).")
    private String prefix = "ib_";

    @Option(
            names = "-p",
            paramLabel = "PORT",
            description = "The TCP port of the handshake, at both ends (default: 18615).")
    private int port = 18_615;

    @Option(
            names = "--tclass",
            paramLabel = "N",
            description = "The traffic class of what the checks send (default: 0).")
    private int trafficClass;

    @Option(names = "--only", paramLabel = "NAME", split = ",", description = "Run only these checks.")
    private List<String> only = new ArrayList<>();

    @Option(
            names = "--checks",
            paramLabel = "FILE",
            description = "Run the checks of this file, instead of the built-in ones.")
    private @Nullable Path script;

    @Option(names = "--pause", description = "Add the check that sends PFC pause frames.")
    private boolean pause;

    @Option(names = "--patience", paramLabel = "SECONDS", description = "How long an answer may take (default: 2).")
    private String answerTimeout = "2";

    @Option(
            names = "--peer-timeout",
            paramLabel = "SECONDS",
            description = "How long its perftest may take to start (default: 30).")
    private String peerTimeout = "30";

    @Option(names = "--list", description = "List the checks, and run none.")
    private boolean list;

    @Option(names = "--json", description = "Print the verdicts as JSON.")
    private boolean json;

    @Option(names = "--junit", paramLabel = "FILE", description = "Write them as JUnit XML.")
    private @Nullable Path junit;

    @Option(
            names = "--report",
            paramLabel = "FILE",
            description = "Write an HTML page, with each check's packets in it.")
    private @Nullable Path report;

    @Option(names = "--pcaps", paramLabel = "FOLDER", description = "Write each check's packets there.")
    private @Nullable Path pcaps;

    @Override
    public Integer call() throws InterruptedException {
        Console console = console();
        List<Check> checks = checks();
        if (list) {
            checks.forEach(check -> console.out().printf("%-24s  %s%n", check.name(), check.rule()));
            return 0;
        }
        Suite suite = suite();
        List<CheckResult> results = new ArrayList<>();
        String error = "interrupted";
        CheckOutput output;
        try {
            suite.run(checks, result -> {
                results.add(result);
                (json ? console.err() : console.out()).println(CheckOutput.textOf(result));
            });
            error = null;
        } catch (RuntimeException e) {
            error = String.valueOf(e.getMessage());
            throw e;
        } finally {
            output = new CheckOutput(requireNonNull(peer), results, error, pcaps);
            write(output, console);
        }
        return output.count(Judgement.CheckVerdict.FAIL) > 0 ? Main.FAILED : 0;
    }

    private List<Check> checks() {
        List<Check> all = script == null ? Suite.builtIn(pause) : Script.read(script);
        List<String> names = all.stream().map(Check::name).toList();
        Flags.require(Set.copyOf(names).size() == names.size(), "two checks have the same name");
        Flags.require(
                script != null || pause || !only.contains("obeys-pause"),
                "obeys-pause sends pause frames, so it needs --pause");
        only.forEach(name -> Flags.require(
                names.contains(name), "--only: there is no check " + Entry.quote(name) + Entry.choices(name, names)));
        return all.stream()
                .filter(check -> only.isEmpty() || only.contains(check.name()))
                .toList();
    }

    private Suite suite() {
        if (peer == null || device == null || shell == null || shell.isBlank()) {
            throw new IllegalArgumentException(
                    "give an interface, a shell and a peer, as in: check -d IFACE --peer-shell 'ssh lab2' PEER");
        }
        Suite.Options options = new Suite.Options(
                Flags.range("-p", port, 1, 65_535),
                TrafficClass.dscp(Flags.range("--tclass", trafficClass, 0, 255)),
                Flags.seconds("--patience", answerTimeout, Duration.ofMillis(500), Duration.ofSeconds(30)),
                Flags.peerTimeout(peerTimeout));
        ResultFile.requireWritable("--junit", junit);
        ResultFile.requireWritable("--report", report);
        ResultFile.requireWritableFolder("--pcaps", pcaps);
        Flags.requireDifferentFiles("--checks, --junit, --report and --pcaps", Stream.of(script, junit, report, pcaps));
        return new Suite(
                new ShellTestbed(new LinuxPort(device), Addresses.resolve(peer), shell, prefix, peerFlags), options);
    }

    /** Without any verdict an old report is kept. The XML is always replaced, so that CI never reads a stale file. */
    private void write(CheckOutput output, Console console) {
        if (json || !output.results().isEmpty()) {
            console.out().println(json ? output.toJson() : "\n" + output.totals());
        }
        if (junit != null) {
            ResultFile.write(junit, output.toJunitXml());
        }
        if (output.results().isEmpty()) {
            return;
        }
        if (report != null) {
            ResultFile.write(report, CheckReport.of(output));
        }
        Path folder = pcaps;
        if (folder != null) {
            ResultFile.makeFolder(folder);
            output.results().forEach(result -> result.writePcap(CheckOutput.pcapOf(folder, result)));
        }
    }
}
