package org.jroce.cli;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import org.jroce.doctor.Doctor;
import org.jroce.doctor.DoctorFinding;
import org.jroce.linux.net.RdmaDevice;
import org.jroce.perf.plan.Addresses;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code jroce doctor}. */
@Command(name = "doctor", description = "Find what would keep RoCE from working here, and print the fix.")
final class DoctorCommand extends Subcommand {

    @Option(
            names = "-d",
            paramLabel = "IFACE",
            description = "The interface (default: the one that leads to PEER, or all that are up).")
    private @Nullable String interfaceName;

    @Option(names = "--vlan", paramLabel = "ID", description = "Look for PEER on this VLAN, as the tests' --vlan does.")
    private int vlanId;

    @Parameters(
            arity = "0..1",
            paramLabel = "PEER",
            description = "Also check the way to this host, with ARP and pings.")
    private @Nullable String peer;

    @Override
    public Integer call() {
        Flags.range("--vlan", vlanId, 0, 4094);
        List<DoctorFinding> findings = new ArrayList<>();
        String privilegeFix = Main.withNetRaw(originalArguments());
        InetAddress host = peer == null ? null : Addresses.resolve(peer);
        new Doctor(RdmaDevice.SYSFS, privilegeFix, finding -> {
                    findings.add(finding);
                    console().out().println(finding);
                    console().out().flush();
                })
                .examine(interfaceName, host, vlanId);
        return findings.stream().anyMatch(finding -> finding.grade() == DoctorFinding.Grade.FAIL) ? Main.FAILED : 0;
    }
}
