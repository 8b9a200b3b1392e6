package org.jroce.cli;

import java.io.PrintWriter;
import java.util.List;
import org.jroce.linux.net.PrivateHost;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.sys.Threads;
import org.jroce.perf.hostpair.HostPair;
import org.jroce.report.Console;
import org.jroce.run.ServiceWarmUp;
import org.jroce.run.VerbsService;
import org.jroce.verbs.DeviceException;
import org.jroce.verbs.DeviceOptions;

/** A little of each kind of work. The launcher runs it once, and archives the classes that it loads. */
final class Training {
    private static final List<String> COMMANDS = List.of(
            "--version",
            "--help",
            "learn write --ladder",
            "sim incast --case dcqcn --set warmup=0 --set duration=50us",
            "sim rails --case rail-optimised --set traffic.0.steps.0.compute=0 --set duration=5us");

    private static final List<String> TESTS = List.of("write_bw --offload", "send_lat");
    private static final int CLIENT_TRIES = 5;
    private static final long SERVER_END_MS = 500;

    private Training() {}

    static void run() throws InterruptedException {
        COMMANDS.forEach(Training::execute);
        try {
            useDevices();
        } catch (LinuxException | DeviceException e) {
            // Only Linux has devices, so elsewhere their classes are not needed.
        }
    }

    /** Real commands, on a private network. Without the privilege to make one, they could not run in earnest either. */
    private static void useDevices() throws InterruptedException {
        VerbsService.forOneRun(
                        null, DeviceOptions.builder().publishStatistics().build(), ServiceWarmUp.none(), notice -> {})
                .close();
        try (HostPair hosts = HostPair.veth()) {
            for (String test : TESTS) {
                String command = test + " -d " + PrivateHost.INTERFACE + " -n 20 --warm_up 1ms --peer-timeout 3";
                Thread server = Threads.startDaemon("jroce-training", () -> hosts.on(1, () -> execute(command)));
                // The server may not be listening yet.
                for (int tries = 0; tries < CLIENT_TRIES && server.isAlive(); tries++) {
                    hosts.on(0, () -> execute(command + " 198.18.0.2"));
                    server.join(SERVER_END_MS);
                }
            }
        }
    }

    private static int execute(String command) {
        List<String> words = List.of(command.split(" ", -1));
        PrintWriter nowhere = Console.silent().out();
        return Main.commandLine(words).setOut(nowhere).setErr(nowhere).execute(words.toArray(String[]::new));
    }
}
