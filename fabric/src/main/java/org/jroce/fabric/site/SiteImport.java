package org.jroce.fabric.site;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jroce.core.wire.DscpMap;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.ScenarioError;
import org.jroce.fabric.document.YamlReader;
import org.jroce.fabric.host.HostSettings;
import org.jroce.fabric.scenario.Scenario;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/** An operator's settings as the sections {@code topology}, {@code switch} and {@code nic} of a scenario. */
public final class SiteImport {
    private static final int LINE_WIDTH = 110;
    private static final int USUAL_PRIORITY = 3;

    /** The smallest network that has both kinds of port. */
    private static final String TRIAL = """
            topology: {kind: leaf-spine, leaves: 2, spines: 1, hosts_per_leaf: 2, link: 100G}
            traffic: [{from: 0, to: 2, size: 1MB, dscp: 0}]
            """;

    private final Caveats caveats = new Caveats();
    private final Map<Object, Object> sections = new LinkedHashMap<>();

    /** @throws IllegalArgumentException if a value in the files makes no sense */
    public SiteImport(SiteFiles files) {
        Map<String, Object> topology = new LinkedHashMap<>();
        Map<String, Object> ofSwitch = Map.of();
        if (!files.sonic.isEmpty()) {
            SonicImport sonic = new SonicImport(files.sonic, caveats);
            topology.putAll(sonic.topology());
            ofSwitch = sonic.switchSection();
        }
        if (files.qos.cableMetres() > 0) {
            String ofNic = files.qos.cableMetres() + "m";
            Object ofPort = topology.putIfAbsent("cable", ofNic);
            if (ofPort != null && !ofPort.equals(ofNic)) {
                caveats.add("The NIC is set for a cable of " + ofNic + ". Took the switch's " + ofPort);
            }
        }
        add("topology", topology);
        add("switch", ofSwitch);
        add("nic", files.qos.section());
        add("nic", files.dcqcn.section(files.qos));
        caveats.addAll(files.caveats);
    }

    private void add(String section, Map<String, Object> byDottedKey) {
        byDottedKey.forEach((key, value) -> put(sections, List.of((section + "." + key).split("\\.", -1)), value));
    }

    @SuppressWarnings("unchecked") // A key is either a value or a section, so only sections made here are entered.
    private static void put(Map<Object, Object> section, List<String> path, Object value) {
        Object name = path.get(0).matches("\\d+") ? Integer.valueOf(path.get(0)) : path.get(0);
        if (path.size() == 1) {
            section.put(name, value);
        } else {
            Object inner = section.computeIfAbsent(name, key -> new LinkedHashMap<>());
            put((Map<Object, Object>) inner, path.subList(1, path.size()), value);
        }
    }

    /** What was left out, and what had to be chosen. */
    public List<String> caveats() {
        return caveats.lines();
    }

    public String yaml() {
        DumperOptions options = new DumperOptions();
        options.setWidth(LINE_WIDTH);
        options.setDereferenceAliases(true);
        return "# Made by 'jroce import'. A scenario takes these settings with 'include: FILE'.\n"
                + caveats.asComments()
                + (sections.isEmpty() ? "" : new Yaml(options).dump(sections));
    }

    /**
     * A small network with these settings, for a review of them.
     *
     * @throws ScenarioError if they contradict each other
     */
    public Scenario trial() {
        Entry root = YamlReader.read("the import", TRIAL.getBytes(UTF_8))
                .mergedWith(YamlReader.read("the imported settings", yaml().getBytes(UTF_8)));
        // The files do not say which DSCP carries RoCE. It is surely one that the NIC keeps lossless, if any is.
        HostSettings nic = Scenario.of(root).hosts().get(0);
        int dscp = IntStream.concat(IntStream.of(USUAL_PRIORITY), IntStream.range(0, TrafficClass.PRIORITIES))
                .filter(priority -> (nic.pfcPriorities() >> priority & 1) != 0)
                .flatMap(nic.dscpMap()::dscpsOf)
                .findFirst()
                .orElse(DscpMap.usualDscpOf(USUAL_PRIORITY));
        return Scenario.of(root.with("traffic.0.dscp", YamlReader.readValue("the import", String.valueOf(dscp))));
    }
}
