package org.jroce.cli;

import java.io.PrintWriter;
import java.util.List;
import org.jroce.linux.sys.LinuxException;
import org.jroce.perf.run.WarmUp;
import org.jroce.report.Console;
import org.jroce.run.VerbsService;
import org.jroce.verbs.DeviceException;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.Threading;
import picocli.CommandLine;

/** A little of each kind of work. The launcher runs it once, and archives the classes that it loads. */
final class Training {
    private static final List<String> COMMANDS = List.of(
            "--version", "--help", "learn write --ladder", "sim incast --case dcqcn --set warmup=0 --set duration=50us");

    private static final List<String> TESTS = List.of("write_bw", "send_lat");
    private static final int PATH_MTU_BYTES = 4096;

    private Training() {}

    static void run() throws InterruptedException {
        PrintWriter nowhere = Console.silent().out();
        for (String command : COMMANDS) {
            Main.commandLine().setOut(nowhere).setErr(nowhere).execute(command.split(" ", -1));
        }
        try {
            useDevices();
        } catch (LinuxException | DeviceException e) {
            // Only Linux has devices, so elsewhere their classes are not needed.
        }
    }

    private static void useDevices() throws InterruptedException {
        new VerbsService(null, DeviceOptions.builder().publishStatistics().build(), notice -> {}).close();
        for (String name : TESTS) {
            CommandLine.ParseResult parsed = Main.commandLine().parseArgs(name, "--warm_up", "50ms");
            TestCommand test = parsed.subcommand().commandSpec().commandLine().getCommand();
            DeviceOptions options =
                    DeviceOptions.builder().threading(Threading.CALLER).build();
            WarmUp.run(test.plan(false, false), options, PATH_MTU_BYTES, Console.silent());
        }
    }
}
