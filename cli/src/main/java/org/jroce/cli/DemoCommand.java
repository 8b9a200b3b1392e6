package org.jroce.cli;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jroce.demo.Demo;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LinuxException;
import org.jroce.perf.hostpair.HostPair;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code jroce demo}. */
@Command(name = "demo", description = "Watch two NICs recover from loss and congestion. Needs no set-up and no root.")
final class DemoCommand implements Callable<Integer> {
    @Spec
    @Nullable
    CommandSpec spec;

    @Option(names = "--pcap", paramLabel = "FILE", description = "Keep a sample of each phase's frames.")
    @Nullable
    Path pcap;

    @Override
    public Integer call() throws InterruptedException {
        CommandLine command = requireNonNull(spec).commandLine();
        HostPair hosts;
        try {
            hosts = HostPair.veth();
        } catch (LinuxException e) {
            if (e.errno() == Errno.EPERM && UserNamespace.isAvailable()) {
                return UserNamespace.runAgain(
                        command.getParent().getParseResult().originalArgs());
            }
            hosts = HostPair.memory("a private network is not allowed here (" + e.getMessage() + ")");
        }
        try (HostPair open = hosts) {
            new Demo(open, pcap, command.getOut()).run();
        }
        return 0;
    }
}
