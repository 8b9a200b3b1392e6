package org.jroce.fabric.site;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jroce.cc.Algorithm;
import org.jroce.cc.DcqcnParameter;
import org.jroce.cc.DcqcnSettings;
import org.jroce.cc.Mlx5Parameter;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.host.HostSettings;
import org.jroce.transport.schedule.Arbiter;

/** Writes a run's NIC as a shell script of {@code mlnx_qos} and sysfs commands. Only numbers go into its commands. */
final class NicExport {
    private static final String ECN_FOLDER = "/sys/class/net/$IF/ecn/";

    private final RunSettings run;
    private final HostSettings nic;
    private final Caveats caveats;
    private final StringBuilder commands = new StringBuilder();

    NicExport(RunSettings run, Caveats caveats) {
        this.run = run;
        this.nic = run.nic();
        this.caveats = caveats;
    }

    String script() {
        writeClassification();
        qos("--pfc "
                + SiteText.commas(SiteText.priorities().stream()
                        .map(each -> nic.pfcPriorities() >> each & 1)
                        .toList()));
        if (run.host().cableMetres() > 0) {
            qos("--cable_len " + Math.min(run.host().cableMetres(), QosDump.MAX_CABLE_METRES));
        }
        writeWeights();
        writeCongestionControl();
        if (nic.extension().isSelective()) {
            caveats.add("nic.recovery and nic.spray are left out: they are jroce's own extension");
        }
        List<String> ofPrograms = Stream.of("mtu", "timeout", "retries", "window", "storm_watchdog", "receive_rate")
                .filter(run::nicGives)
                .toList();
        if (!ofPrograms.isEmpty()) {
            caveats.add("mlnx_qos and sysfs do not set these keys of nic: " + String.join(", ", ofPrograms));
        }
        return """
                # For each host, as root: sh SCRIPT INTERFACE...
                set -e
                : "${1:?name the interfaces to set}"
                for IF in "$@"; do
                """ + commands + "done\n";
    }

    private void writeClassification() {
        if (!run.host().settings().trustsVlan()) {
            commands.append("    # Going through pcp puts the DSCP map back to its default.\n");
        }
        qos("--trust pcp");
        if (!run.host().settings().trustsVlan()) {
            qos("--trust dscp");
            nic.dscpMap().exceptions().forEach((dscp, priority) -> qos("--dscp2prio set," + dscp + "," + priority));
        }
    }

    private void writeWeights() {
        Map<Integer, Integer> given = nic.weightsByPriority();
        if (!run.nicGives("weights")) {
            if (!given.isEmpty()) {
                caveats.add("The simulated NICs took their ports' weights. Give nic.weights to export any");
            }
            return;
        }
        EtsClasses ets = EtsClasses.of(
                SiteText.priorities().stream()
                        .map(priority -> given.getOrDefault(
                                priority,
                                given.isEmpty() || priority >= TrafficClass.FIRST_STRICT_PRIORITY ? Arbiter.STRICT : 1))
                        .toList(),
                caveats);
        qos("--prio_tc " + SiteText.commas(ets.classes()) + " --tsa " + SiteText.commas(ets.algorithms()) + " --tcbw "
                + SiteText.commas(ets.percents()));
    }

    private void writeCongestionControl() {
        boolean isDcqcn = nic.algorithm().isNamed("dcqcn");
        if (!isDcqcn && !nic.algorithm().equals(Algorithm.NONE)) {
            caveats.add("nic.cc is left out: sysfs sets only DCQCN, and the run had "
                    + nic.algorithm().name());
            return;
        }
        for (String point : isDcqcn ? List.of("roce_rp", "roce_np") : List.of("roce_rp")) {
            SiteText.priorities().forEach(priority -> sysfs(point + "/enable/" + priority, isDcqcn ? 1 : 0));
        }
        if (run.nicGives("dcqcn")) {
            writeParameters(nic.dcqcn());
        } else if (isDcqcn) {
            caveats.add("The scenario has no nic.dcqcn, so the run had the preset '"
                    + nic.dcqcn().presetName()
                    + "' and the NIC keeps its own parameters. To simulate those, set nic.dcqcn.preset=connectx");
        }
    }

    private void writeParameters(DcqcnSettings wanted) {
        caveats.add("The commands set all of DCQCN's parameters as in the run. Any that were not imported are a"
                + " preset's, and replace the NIC's own");
        DcqcnSettings possible = DcqcnDump.CONNECTX;
        for (Mlx5Parameter parameter : Mlx5Parameter.values()) {
            long value = parameter.nearestTo(wanted);
            sysfs(parameter.sysfsFolder() + "/" + parameter.label(), value);
            possible = possible.with(parameter.label(), String.valueOf(value));
        }
        for (DcqcnParameter parameter : DcqcnParameter.values()) {
            if (possible.value(parameter) != wanted.value(parameter)) {
                caveats.add("DCQCN's " + parameter.label() + " was "
                        + wanted.asText().get(parameter.label()) + " in the run. The nearest that mlx5 has is "
                        + possible.asText().get(parameter.label()));
            }
        }
    }

    /** mlnx_qos prints all its settings after each change. */
    private void qos(String options) {
        commands.append("    mlnx_qos -i \"$IF\" ").append(options).append(" > /dev/null\n");
    }

    private void sysfs(String file, long value) {
        commands.append("    echo ")
                .append(value)
                .append(" > \"" + ECN_FOLDER)
                .append(file)
                .append("\"\n");
    }
}
