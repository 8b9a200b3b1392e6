package org.jroce.cli;

import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.jroce.core.wire.PathMtu;
import org.jroce.gen.agent.HostNic;
import org.jroce.perf.plan.Addresses;
import org.jroce.perf.run.DeviceSource;
import org.jroce.report.Console;
import org.jroce.verbs.Device;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The flags of one host's NIC under {@code gen}: those that the plan's {@code nic} stands for, and then its own. */
@Command(name = "flags")
final class AgentFlags {
    @Mixin
    private NicFlags nic = new NicFlags();

    @Mixin
    private WarmUpFlag warmUp = new WarmUpFlag();

    @Option(names = {"-m", "--mtu"})
    private @Nullable Integer pathMtuBytes;

    @Option(names = "--source_ip")
    private @Nullable String address;

    /** @throws IllegalArgumentException if they are not valid, as far as one can tell on another host */
    static AgentFlags parse(List<String> words) {
        AgentFlags flags = new AgentFlags();
        try {
            new CommandLine(flags)
                    .setExpandAtFiles(false)
                    .setOverwrittenOptionsAllowed(true)
                    .setCaseInsensitiveEnumValuesAllowed(true)
                    .parseArgs(words.toArray(String[]::new));
        } catch (ParameterException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
        flags.nic.engine.options(Console.silent().err(), 0, 1).build();
        flags.warmUp.limit();
        Optional.ofNullable(flags.pathMtuBytes).ifPresent(PathMtu::require);
        return flags;
    }

    /** @param run counted from 0. Each has a capture file of its own */
    HostNic open(int run, Console console) {
        InetAddress chosen = address == null ? null : Addresses.resolve(address);
        if (chosen == null) {
            nic.requireInterface("it has several interfaces. In the plan, give it one of these as its device: ");
        }
        DeviceSource source =
                nic.source(console.err(), new NicFlags.Purpose(null, chosen, true, false, 0, 1), () -> {});
        Device device = source.open(run, pathMtuBytes == null ? OptionalInt.empty() : OptionalInt.of(pathMtuBytes));
        nic.engine.announce(device, console);
        InetAddress own = chosen == null ? device.addresses().get(0) : chosen;
        return new HostNic(device, own, source.forWarmUp(), warmUp.limit());
    }
}
