package org.jroce.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.run.Study;
import org.jroce.fabric.scenario.CongestionReader;
import org.jroce.verbs.CongestionAlgorithm;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that choose a congestion control and a way of recovery, for the wire and for the simulator. */
final class AlgorithmFlags {
    static final String NAMES = "dcqcn, dctcp, timely, hpcc, swift or none";

    @Option(names = "--cc", paramLabel = "NAME", description = "Congestion control: " + NAMES + " (default: dcqcn).")
    private @Nullable String name;

    @Option(
            names = "--plugin",
            paramLabel = "FILE",
            description = "Use your own congestion control, from one .java file or a jar.")
    private @Nullable Path plugin;

    @Option(
            names = "--cc-param",
            paramLabel = "NAME=VALUE",
            split = ",",
            description = "Set a parameter of the congestion control or the plug-in. May be repeated.")
    private List<String> parameters = new ArrayList<>();

    @Option(
            names = "--base-rtt",
            paramLabel = "TIME",
            description =
                    "The idle round-trip time, from which windows and timeouts follow (default: 1ms on the wire).")
    @Nullable
    String baseRtt;

    @Option(
            names = "--recovery",
            paramLabel = "go-back-n|selective",
            description =
                    "What is resent after a loss. Selective repeat needs this flag at both ends (default: go-back-n).")
    @Nullable
    String recovery;

    @Option(
            names = "--spray",
            paramLabel = "PORTS",
            description = "Spread each QP's packets over this many UDP source ports. Needs --recovery selective.")
    private @Nullable Integer sprayPorts;

    int sprayPorts() {
        return sprayPorts == null ? 1 : sprayPorts;
    }

    Optional<String> name() {
        return Optional.ofNullable(name).map(text -> text.strip().toLowerCase(Locale.ROOT));
    }

    boolean is(String wanted) {
        return name().filter(wanted::equals).isPresent();
    }

    Optional<Path> plugin() {
        return Optional.ofNullable(plugin);
    }

    Map<String, String> parameters() {
        return byName(parameters, "eta=90%");
    }

    /** The flags act on a scenario as {@code --set nic.cc=NAME} and {@code --set nic.NAME.KEY=VALUE} do. */
    Study studyOf(String source, Entry scenario, Study.Choices choices) {
        Entry root = plugin == null ? scenario : CongestionReader.withPlugin(scenario, plugin);
        Map<String, Entry> settings = new LinkedHashMap<>();
        set(settings, "--cc", "nic.cc", name);
        set(settings, "--base-rtt", "nic.base_rtt", baseRtt);
        set(settings, "--recovery", "nic.recovery", recovery);
        set(settings, "--spray", "nic.spray", sprayPorts);
        String owner = name().or(() ->
                        plugin().map(file -> CongestionAlgorithm.load(file).name()))
                .orElseGet(() ->
                        root.section("nic").read("cc", Entry::text, "dcqcn").toLowerCase(Locale.ROOT));
        parameters().forEach((key, value) -> set(settings, "--cc-param", "nic." + owner + "." + key, value));
        settings.putAll(choices.settings());
        return Study.of(
                source, root, new Study.Choices(settings, choices.sweep(), choices.onlyCase(), choices.seeds()));
    }

    private static void set(Map<String, Entry> settings, String flag, String key, @Nullable Object value) {
        if (value != null) {
            settings.put(key, new Entry(flag, "", value.toString().strip(), null, Map.of()));
        }
    }

    /** Of two settings with one name, the later wins. */
    static Map<String, String> byName(List<String> settings, String example) {
        Map<String, String> byName = new LinkedHashMap<>();
        for (String setting : settings) {
            String[] nameAndValue = setting.split("=", 2);
            if (nameAndValue.length != 2) {
                throw new IllegalArgumentException("'" + setting + "' is not NAME=VALUE, such as " + example);
            }
            byName.put(nameAndValue[0].strip().toLowerCase(Locale.ROOT).replace('-', '_'), nameAndValue[1]);
        }
        return byName;
    }
}
