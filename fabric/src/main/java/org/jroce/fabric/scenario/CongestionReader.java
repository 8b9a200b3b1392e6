package org.jroce.fabric.scenario;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jroce.cc.Algorithm;
import org.jroce.cc.DcqcnParameter;
import org.jroce.cc.DcqcnSettings;
import org.jroce.cc.Mlx5Parameter;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Values;
import org.jroce.verbs.internal.plugin.Plugins;

/** The keys of a NIC that choose its congestion control: {@code cc}, and a section of parameters for each algorithm. */
public final class CongestionReader {
    /** The key that {@code --plugin} sets. */
    public static final String PLUGIN_KEY = "plugin";

    private static final String PLUGIN_FLAG = "--plugin";
    private static final String DCQCN = "dcqcn";
    private static final List<String> DCQCN_KEYS = Stream.of(
                    Stream.of("preset"),
                    Stream.of(DcqcnParameter.values()).map(DcqcnParameter::label),
                    Stream.of(Mlx5Parameter.values()).map(Mlx5Parameter::label))
            .flatMap(names -> names)
            .distinct()
            .toList();

    /** All but DCQCN and none, by name. */
    private final Map<String, Algorithm> algorithms = new LinkedHashMap<>();

    CongestionReader(Entry root) {
        Algorithm.BUILT_IN.forEach(each -> algorithms.put(each.name(), each));
        root.find(PLUGIN_KEY).ifPresent(file -> {
            // Scenarios are passed around, and opening one must never run somebody's code.
            if (!file.origin().equals(PLUGIN_FLAG)) {
                throw file.refuse("a scenario cannot load code. Give --plugin FILE on the command line");
            }
            Algorithm plugin = Plugins.load(Path.of(file.text()));
            algorithms.put(plugin.name(), plugin);
        });
    }

    /** Adds a plug-in to a scenario. It replaces {@code nic.cc}, unless the scenario itself says where to use it. */
    public static Entry withPlugin(Entry root, Path file) {
        String name = Plugins.load(file).name();
        Entry loading = root.with(PLUGIN_KEY, scalar(PLUGIN_FLAG, file.toString()));
        boolean isPlaced = Stream.of("nic", "nics", "cases", "sweep").anyMatch(key -> names(root.section(key), name));
        return isPlaced ? loading : loading.with("nic.cc", scalar(PLUGIN_FLAG, name));
    }

    private static Entry scalar(String origin, String text) {
        return new Entry(origin, "", text, null, Map.of());
    }

    private static boolean names(Entry entry, String name) {
        List<Entry> items = entry.items();
        return entry.is(name)
                || (items == null ? entry.fields().values() : items).stream().anyMatch(part -> names(part, name));
    }

    /** The sections that a NIC may have. */
    Stream<String> keys() {
        return Stream.concat(Stream.of("cc", DCQCN), algorithms.keySet().stream());
    }

    /** Every algorithm's parameters are read, so that a mistake is reported in whichever case it is. */
    Algorithm algorithm(Entry nic) {
        Map<String, Algorithm> choices = new LinkedHashMap<>();
        choices.put(DCQCN, Algorithm.dcqcn(dcqcn(nic)));
        algorithms.forEach((name, algorithm) -> choices.put(name, withParameters(algorithm, nic.section(name))));
        choices.put("none", Algorithm.NONE);
        String name = nic.read(
                "cc", cc -> Values.isOff(cc) ? "none" : Values.oneOf(cc, List.copyOf(choices.keySet())), DCQCN);
        return requireNonNull(choices.get(name));
    }

    private static Algorithm withParameters(Algorithm algorithm, Entry section) {
        Map<String, String> parameters = new LinkedHashMap<>();
        section.asMapping().forEach((name, value) -> parameters.put(name, value.text()));
        try {
            return algorithm.with(parameters);
        } catch (IllegalArgumentException e) {
            throw section.refuse(String.valueOf(e.getMessage()));
        }
    }

    static DcqcnSettings dcqcn(Entry nic) {
        Entry section = nic.section(DCQCN);
        section.without(section.asMapping().keySet().stream()
                        .filter(name -> Mlx5Parameter.find(name).isPresent())
                        .toArray(String[]::new))
                .allowing(DCQCN_KEYS);
        String preset = section.read("preset", name -> Values.oneOf(name, DcqcnParameter.PRESETS), "paper");
        DcqcnSettings settings = DcqcnSettings.preset(preset);
        for (Map.Entry<String, Entry> field :
                section.without("preset").asMapping().entrySet()) {
            DcqcnSettings before = settings;
            settings = Values.read(field.getValue(), text -> before.with(field.getKey(), text));
        }
        return settings;
    }
}
