package org.jroce.verbs;

import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import org.jroce.cc.Algorithm;
import org.jroce.cc.api.Controller;
import org.jroce.cc.api.ControllerSetup;
import org.jroce.verbs.internal.plugin.Plugins;

/** A congestion control other than {@link Dcqcn}, with any of its parameters changed. Immutable. */
public final class CongestionAlgorithm {
    final Algorithm algorithm;

    private CongestionAlgorithm(Algorithm algorithm) {
        this.algorithm = algorithm;
    }

    /** One of {@code dctcp}, {@code timely}, {@code hpcc} and {@code swift}. */
    public static CongestionAlgorithm named(String name) {
        return new CongestionAlgorithm(Algorithm.BUILT_IN.stream()
                .filter(each -> each.isNamed(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("'" + name + "' is not one of " + Algorithm.BUILT_IN)));
    }

    /** The application's own, such as {@code of("aimd", Aimd::new)}. The function makes a controller for each QP. */
    public static CongestionAlgorithm of(String name, Function<ControllerSetup, Controller> constructor) {
        return new CongestionAlgorithm(Algorithm.of(name, constructor));
    }

    /**
     * The one {@link Controller} in a {@code .java} file or a jar. Its code runs with all the rights of this process.
     *
     * @throws IllegalArgumentException if the file is no usable plug-in, saying why
     */
    public static CongestionAlgorithm load(Path plugin) {
        return new CongestionAlgorithm(Plugins.load(plugin));
    }

    /**
     * A copy with these parameters changed, for example {@code with(Map.of("eta", "90%"))}.
     *
     * @throws IllegalArgumentException for an unknown name or a bad value, saying what is allowed
     */
    public CongestionAlgorithm with(Map<String, String> parameters) {
        return new CongestionAlgorithm(algorithm.with(parameters));
    }

    /** A plug-in's is that of its class, in lower case. */
    public String name() {
        return algorithm.name();
    }

    /** The parameters that were changed, by name. */
    public Map<String, String> parameters() {
        return algorithm.parameters();
    }

    @Override
    public String toString() {
        return name() + parameters();
    }
}
