package org.jroce.cli;

import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.cc.ControllerFailure;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LinuxException;
import org.jroce.report.RunFailure;
import org.jroce.report.Shell;
import org.jroce.verbs.ConnectionException;
import org.jroce.verbs.DeviceException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The entry point. It turns every way of ending into one message and an exit status. */
@Command(
        name = "jroce",
        description = "A RoCEv2 network card in software.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = DemoCommand.class)
public final class Main {
    static final int FAILED = 1;
    static final int BAD_USAGE = 2;
    static final int INTERRUPTED = 130;

    private static final List<Class<?>> COMMANDS = List.of(
            RpingCommand.class,
            RunCommand.class,
            NetCommand.class,
            DoctorCommand.class,
            StatCommand.class,
            SimCommand.class,
            ImportCommand.class,
            GenCommand.class,
            SwitchCommand.class,
            InspectCommand.class,
            CheckCommand.class,
            QpCommand.class,
            LearnCommand.class,
            ExerciseCommand.class,
            CompletionCommand.class);

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    private Main() {}

    /** The version from the jar's manifest. */
    static String versionText() {
        return "jroce "
                + Objects.requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(unpackaged)");
    }

    public static void main(String[] args) throws InterruptedException {
        if (Boolean.getBoolean("jroce.training")) {
            Training.run();
            System.exit(0);
        }
        watchMemory(args.length > 0 && args[0].equals("sim"));
        CountDownLatch finished = new CountDownLatch(1);
        Thread main = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> letFinish(main, finished)));
        int status;
        try {
            StandardOutput out = new StandardOutput(main);
            CommandLine jroce = commandLine(List.of(args)).setOut(out);
            status = jroce.execute(args);
            Optional<String> failure = StandardOutput.failureOf(out);
            if (failure.isPresent()) {
                jroce.getErr().println("jroce: cannot write to standard output: " + failure.get());
                status = FAILED;
            }
        } finally {
            finished.countDown();
        }
        System.exit(status);
    }

    private static void watchMemory(boolean simulates) {
        OutOfMemory handler = new OutOfMemory(simulates);
        Thread.setDefaultUncaughtExceptionHandler(handler);
        if (simulates) {
            HeapWatch.start(handler::endForFullHeap);
        }
    }

    static CommandLine commandLine() {
        return commandLine(List.of());
    }

    static CommandLine commandLine(List<String> words) {
        CommandLine jroce = new CommandLine(new Main());
        if (!words.equals(List.of("--version")) && !words.equals(List.of("-V"))) {
            addCommands(jroce, words.isEmpty() ? "" : words.get(0));
        }
        jroce.getCommandSpec().version(versionText()).preprocessor(new Abbreviations());
        jroce.getSubcommands()
                .values()
                .forEach(command -> command.getCommandSpec().preprocessor(new Abbreviations()));
        return jroce.setExpandAtFiles(false)
                .setOverwrittenOptionsAllowed(true)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler(Main::onBadUsage)
                .setExecutionExceptionHandler(Main::onFailure);
    }

    /** picocli is slow to load a command's flags, so only the named command is loaded. */
    private static void addCommands(CommandLine jroce, String firstWord) {
        List<Class<?>> named = COMMANDS.stream()
                .filter(type -> type.getAnnotation(Command.class).name().equals(firstWord))
                .toList();
        boolean needsAll = firstWord.equals("completion");
        if (named.isEmpty() || needsAll) {
            TestCommand.addTo(jroce, firstWord);
        }
        boolean isKnown = !named.isEmpty() || jroce.getSubcommands().containsKey(firstWord);
        for (Class<?> type : isKnown && !needsAll ? named : COMMANDS) {
            // The value of check's --peer-flags starts with a dash, so picocli must not take it for a flag.
            jroce.addSubcommand(new CommandLine(type)
                    .setAllowOptionsAsOptionParameters(type == CheckCommand.class)
                    .setStopAtPositional(type == RunCommand.class));
        }
    }

    /** On Ctrl-C, interrupts the command and waits, so that it can close its capture and print its counters. */
    private static void letFinish(Thread main, CountDownLatch finished) {
        if (finished.getCount() > 0) {
            main.interrupt();
        }
        try {
            finished.await(4, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static int onBadUsage(ParameterException e, String[] args) {
        CommandLine command = e.getCommandLine();
        PrintWriter err = command.getErr();
        if (args.length == 0) {
            command.usage(err);
        } else {
            // A misspelt flag comes first, since it may be why another seems to be missing.
            err.println("jroce: " + Suggestions.explain(command).orElseGet(e::getMessage));
            err.println("Try '" + command.getCommandSpec().qualifiedName() + " --help'.");
        }
        return BAD_USAGE;
    }

    private static int onFailure(Exception e, CommandLine command, CommandLine.ParseResult parsed) throws Exception {
        OutOfMemoryError outOfMemory = OutOfMemory.causeOf(e);
        if (outOfMemory != null) {
            throw outOfMemory; // picocli lets an error through to the handler of uncaught ones.
        }
        if (StandardOutput.failureOf(command.getOut()).isPresent()) {
            return FAILED; // The failed write interrupted the command, and main() reports it.
        }
        PrintWriter err = command.getErr();
        if (e instanceof InterruptedException) {
            err.println("jroce: interrupted");
            return INTERRUPTED;
        }
        boolean badInput = e instanceof IllegalArgumentException;
        for (Throwable cause = e; cause != null && !badInput; cause = cause.getCause()) {
            if (cause instanceof ControllerFailure) {
                err.println("jroce: " + cause.getMessage()); // It may have been thrown on an engine's thread.
                return FAILED;
            }
        }
        if (!(badInput
                || e instanceof RunFailure
                || e instanceof DeviceException
                || e instanceof ConnectionException
                || e instanceof LinuxException
                || e instanceof UncheckedIOException)) {
            throw e; // This is a bug in jroce, so the stack trace is printed.
        }
        err.println("jroce: " + e.getMessage());
        if ((e instanceof DeviceException refusal && refusal.isMissingPrivilege())
                || (e instanceof LinuxException failure && failure.errno() == Errno.EPERM)) {
            err.println("Run it as root, or grant the capability to this one run:");
            err.println("  " + withNetRaw(parsed.originalArgs()));
        }
        return badInput ? BAD_USAGE : FAILED;
    }

    /** Uses an ambient capability, which the JVM inherits from the launcher, so that no file needs setcap. */
    static String withNetRaw(List<String> arguments) {
        String capabilities = arguments.contains("--xdp") ? "+net_raw,+net_admin,+bpf,+ipc_lock" : "+net_raw";
        return "sudo -E setpriv --reuid=$(id -u) --regid=$(id -g) --init-groups --inh-caps=" + capabilities
                + " --ambient-caps=" + capabilities + " env PATH=\"$PATH\" "
                + Stream.concat(Stream.of(System.getProperty("jroce.launcher", "jroce")), arguments.stream())
                        .map(Shell::quote)
                        .collect(Collectors.joining(" "));
    }
}
