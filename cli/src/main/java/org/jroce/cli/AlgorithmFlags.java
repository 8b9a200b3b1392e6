package org.jroce.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that choose a congestion control, for the wire and for the simulator. */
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
