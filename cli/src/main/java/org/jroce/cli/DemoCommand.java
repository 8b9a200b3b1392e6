package org.jroce.cli;

import java.nio.file.Path;
import org.jroce.demo.Demo;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LinuxException;
import org.jroce.perf.hostpair.HostPair;
import org.jroce.stat.metrics.Metrics;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code jroce demo}. */
@Command(name = "demo", description = "Watch two NICs recover from loss and congestion. Needs no set-up and no root.")
final class DemoCommand extends Subcommand {

    @Option(names = "--pcap", paramLabel = "FILE", description = "Keep a sample of each phase's frames.")
    @Nullable
    Path pcap;

    @Mixin
    private MetricsFlag metricsFlag = new MetricsFlag();

    @Override
    public Integer call() throws InterruptedException {
        HostPair hosts;
        try {
            hosts = HostPair.veth();
        } catch (LinuxException e) {
            if (e.errno() == Errno.EPERM && UserNamespace.isAvailable()) {
                return UserNamespace.runAgain(originalArguments());
            }
            hosts = HostPair.memory("a private network is not allowed here (" + e.getMessage() + ")");
        }
        try (HostPair open = hosts;
                Metrics metrics = metricsFlag.serve(console())) {
            new Demo(open, pcap, console().out()).run(metrics::publish);
        }
        return 0;
    }
}
