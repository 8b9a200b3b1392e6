package org.jroce.cli;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jroce.check.Check;
import org.jroce.check.CheckOutput;
import org.jroce.check.CheckReport;
import org.jroce.check.CheckResult;
import org.jroce.check.Checker;
import org.jroce.check.CoreFeatures;
import org.jroce.check.CoreSuite;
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
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code jroce check}. */
@Command(
        name = "check",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Test how a peer keeps RoCE's rules: one that runs stock perftest, or a bare core.")
final class CheckCommand extends Subcommand {
    private static final List<String> FLAGS_OF_PERFTEST =
            List.of("--peer-shell", "--peer-flags", "--peer-prefix", "-p");
    private static final List<String> FLAGS_OF_CORE = List.of(
            "--supports",
            "--slow",
            "--qpn",
            "--psn",
            "--rkey",
            "--va",
            "--peer-qpn",
            "--peer-psn",
            "--peer-rkey",
            "--peer-va",
            "--peer-mac");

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

    @Mixin
    private BarePeerFlags core = new BarePeerFlags();

    @Option(
            names = "--supports",
            paramLabel = "WHAT",
            split = ",",
            description =
                    "What the core can do, such as write-requester,read-responder (default: all), and depth or cnp.")
    private List<String> supported = new ArrayList<>();

    @Option(
            names = "--tclass",
            paramLabel = "N",
            description = "The traffic class of what the checks send (default: 0).")
    private int trafficClass;

    @Option(names = "--only", paramLabel = "NAME", split = ",", description = "Run only these checks.")
    private List<String> only = new ArrayList<>();

    @Option(names = "--skip", paramLabel = "NAME", split = ",", description = "Leave these checks out.")
    private List<String> skipped = new ArrayList<>();

    @Option(
            names = "--checks",
            paramLabel = "FILE",
            description = "Run the checks of this file, instead of the built-in ones.")
    private @Nullable Path script;

    @Option(names = "--pause", description = "Add the check that sends PFC pause frames.")
    private boolean pause;

    @Mixin
    private DscpMapFlag ofPeer = new DscpMapFlag();

    @Option(names = "--patience", paramLabel = "SECONDS", description = "How long an answer may take (default: 2).")
    private String answerTimeout = "2";

    @Option(
            names = "--peer-timeout",
            paramLabel = "SECONDS",
            description = "How long its perftest may take to start, or --peer-setup to end (default: 30).")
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
        Checker suite = suite();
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
        List<Check> all = script == null ? Suite.builtIn(pause, ofPeer.map()) : Script.read(script);
        List<String> names = all.stream().map(Check::name).toList();
        Flags.require(Set.copyOf(names).size() == names.size(), "two checks have the same name");
        Flags.require(
                script != null || pause || !only.contains("obeys-pause"),
                "obeys-pause sends pause frames, so it needs --pause");
        only.forEach(name -> Flags.require(
                names.contains(name), "--only: there is no check " + Entry.quote(name) + Entry.choices(name, names)));
        skipped.forEach(name -> Flags.require(
                names.contains(name), "--skip: there is no check " + Entry.quote(name) + Entry.choices(name, names)));
        List<Check> chosen = all.stream()
                .filter(check -> (only.isEmpty() || only.contains(check.name())) && !skipped.contains(check.name()))
                .toList();
        Flags.require(!chosen.isEmpty(), "--skip leaves no check");
        return chosen;
    }

    private Checker suite() {
        String setup = core.setup;
        String reach = Objects.requireNonNullElse(setup, Objects.requireNonNullElse(shell, ""));
        if (peer == null || device == null || reach.isBlank()) {
            throw new IllegalArgumentException(
                    "give an interface, a shell and a peer, as in: check -d IFACE --peer-shell 'ssh lab2' PEER."
                            + " For a bare core, give --peer-setup in place of the shell");
        }
        List<String> ofOtherKind = setup == null ? FLAGS_OF_CORE : FLAGS_OF_PERFTEST;
        ofOtherKind.forEach(flag -> Flags.require(
                !commandLine().getParseResult().hasMatchedOption(flag),
                flag + (setup == null ? " needs" : " does not go with") + " --peer-setup"));
        Suite.Options options = new Suite.Options(
                Flags.range("-p", port, 1, 65_535),
                TrafficClass.dscp(Flags.range("--tclass", trafficClass, 0, 255)),
                Flags.seconds("--patience", answerTimeout, Duration.ofMillis(500), Duration.ofDays(1)),
                Flags.peerTimeout(peerTimeout));
        ResultFile.requireWritable("--junit", junit);
        ResultFile.requireWritable("--report", report);
        ResultFile.requireWritableFolder("--pcaps", pcaps);
        Flags.requireDifferentFiles("--checks, --junit, --report and --pcaps", Stream.of(script, junit, report, pcaps));
        if (setup == null) {
            return new Suite(
                    new ShellTestbed(new LinuxPort(device), Addresses.resolve(peer), reach, prefix, peerFlags),
                    options);
        }
        CoreFeatures features =
                Flags.read("--supports", () -> CoreFeatures.parse(supported.isEmpty() ? List.of("all") : supported));
        CoreSuite.Core bare = new CoreSuite.Core(
                Addresses.resolve(peer), setup, features, core.own(null), core.theirs(null), core.packetTime());
        return new CoreSuite(new LinuxPort(device), bare, options);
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
