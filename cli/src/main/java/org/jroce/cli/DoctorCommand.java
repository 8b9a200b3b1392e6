package org.jroce.cli;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jroce.doctor.Doctor;
import org.jroce.doctor.DoctorFinding;
import org.jroce.linux.net.RdmaDevice;
import org.jroce.perf.plan.Addresses;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code jroce doctor}. */
@Command(name = "doctor", description = "Find what would keep RoCE from working here, and print the fix.")
final class DoctorCommand implements Callable<Integer> {
    @Spec
    @Nullable
    CommandSpec spec;

    @Option(
            names = "-d",
            paramLabel = "IFACE",
            description = "The interface (default: the one that leads to PEER, or all that are up).")
    @Nullable
    String interfaceName;

    @Option(names = "--vlan", paramLabel = "ID", description = "Look for PEER on this VLAN, as the tests' --vlan does.")
    int vlanId;

    @Parameters(
            arity = "0..1",
            paramLabel = "PEER",
            description = "Also check the way to this host, with ARP and pings.")
    @Nullable
    String peer;

    @Override
    public Integer call() {
        CommandLine command = requireNonNull(spec).commandLine();
        if (vlanId < 0 || vlanId > 4094) {
            throw new IllegalArgumentException("--vlan must be from 0 to 4094, not " + vlanId);
        }
        List<DoctorFinding> findings = new ArrayList<>();
        String privilegeFix =
                Shell.withNetRaw(command.getParent().getParseResult().originalArgs());
        InetAddress host = peer == null ? null : Addresses.resolve(peer);
        new Doctor(RdmaDevice.SYSFS, privilegeFix, finding -> {
                    findings.add(finding);
                    command.getOut().println(finding);
                    command.getOut().flush();
                })
                .examine(interfaceName, host, vlanId);
        return findings.stream().anyMatch(finding -> finding.grade() == DoctorFinding.Grade.FAIL) ? Main.FAILED : 0;
    }
}
