package org.jroce.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jroce.core.fault.Fault;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Includes;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.document.YamlReader;
import org.jroce.fabric.live.LiveSettings;
import org.jroce.fabric.switching.PortSettings;
import org.jroce.linux.net.HostInterface;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that configure a switch, for {@code switch} and {@code net up}. */
final class SwitchFlags {
    @Option(
            names = "--pfc",
            paramLabel = "PRIORITY",
            split = ",",
            description = "Make these priorities lossless, such as 3 or 0,3.")
    List<Integer> pfcPriorities = new ArrayList<>();

    @Mixin
    private DscpMapFlag dscpMap = new DscpMapFlag();

    @Option(names = "--config", paramLabel = "FILE", description = "Take the section 'switch' of this scenario.")
    private @Nullable Path config;

    @Option(
            names = "--set",
            paramLabel = "KEY=VALUE",
            description = "Change a key of that section, as in queues.all.ecn=80KB.")
    private List<String> settings = new ArrayList<>();

    @Option(
            names = "--fault",
            paramLabel = "RULE",
            description = "Harm chosen packets, as in drop,p=2%% or drop,port=NAME,psn=5. May be repeated.")
    private List<String> rules = new ArrayList<>();

    static double rateBps(String rate) {
        return Values.rateBps(new Entry("--rate", "the rate", rate, null, Map.of()));
    }

    List<Fault> faults(List<String> portNames) {
        List<Fault> faults = rules.stream().map(Fault::parse).toList();
        faults.forEach(fault -> Flags.require(
                fault.port().map(portNames::contains).orElse(true),
                "the fault '" + fault + "' names a port that the switch lacks"));
        return faults;
    }

    /** What the flags and the file say, which can be applied to any ports. */
    record GivenSwitch(double rateBps, Entry section, Map<String, Entry> changes) {
        LiveSettings on(List<HostInterface> ports) {
            return LiveSettings.of(ports, rateBps, section, changes);
        }

        List<PortSettings> portsNamed(List<String> names) {
            return LiveSettings.read(names, rateBps, section, changes).ports();
        }
    }

    /** Reads the flags and the file now. */
    GivenSwitch settings(double rateBps) {
        Map<String, Entry> changes = new LinkedHashMap<>();
        for (int priority : pfcPriorities) {
            changes.put(
                    "queues." + Flags.range("--pfc", priority, 0, TrafficClass.PRIORITIES - 1) + ".pfc",
                    YamlReader.readValue("--pfc", "true"));
        }
        dscpMap.given()
                .forEach((dscp, priority) ->
                        changes.put("dscp." + dscp, YamlReader.readValue("--dscp-map", priority.toString())));
        changes.putAll(Flags.settings("--set", settings, UnaryOperator.identity()));
        Entry file = config == null ? Entry.emptyMapping("", "") : YamlReader.read(config);
        Entry included = changes.remove(Includes.KEY);
        Entry root = included == null ? file : Includes.over(file, included);
        Entry section =
                config == null && included == null ? root : root.get("switch").without();
        return new GivenSwitch(rateBps, section, changes);
    }
}
