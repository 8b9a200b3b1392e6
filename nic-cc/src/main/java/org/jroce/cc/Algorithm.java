package org.jroce.cc;

import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jroce.cc.algorithm.Dctcp;
import org.jroce.cc.algorithm.Hpcc;
import org.jroce.cc.algorithm.Swift;
import org.jroce.cc.algorithm.Timely;
import org.jroce.cc.api.Controller;
import org.jroce.cc.api.ControllerSetup;
import org.jroce.cc.api.Signal;
import org.jroce.core.observe.Probe;
import org.jspecify.annotations.Nullable;

/** A congestion control with its parameters. It makes the controller of each QP. Immutable. */
public final class Algorithm {
    public static final Algorithm NONE =
            new Algorithm("none", Set.of(), Map.of(), null, (path, probe) -> new Controller() {});

    /** All but DCQCN, which has its own {@link DcqcnSettings}. */
    public static final List<Algorithm> BUILT_IN =
            List.of(of("dctcp", Dctcp::new), of("timely", Timely::new), of("hpcc", Hpcc::new), of("swift", Swift::new));

    private final String name;
    private final Set<Signal> signals;
    private final Map<String, String> parameters;
    private final @Nullable Function<ControllerSetup, Controller> constructor;
    private final BiFunction<PathFigures, Probe, Controller> factory;

    private Algorithm(
            String name,
            Set<Signal> signals,
            Map<String, String> parameters,
            @Nullable Function<ControllerSetup, Controller> constructor,
            BiFunction<PathFigures, Probe, Controller> factory) {
        this.name = name;
        this.signals = signals;
        this.parameters = parameters;
        this.constructor = constructor;
        this.factory = factory;
    }

    public static Algorithm dcqcn(DcqcnSettings settings) {
        return new Algorithm(
                "dcqcn",
                ReactionPoint.SIGNALS,
                Map.of(),
                null,
                (path, probe) -> new ReactionPoint(settings, path.lineRateBps(), probe));
    }

    /** @throws IllegalArgumentException if the constructor fails */
    public static Algorithm of(String name, Function<ControllerSetup, Controller> constructor) {
        return of(name, constructor, Map.of());
    }

    /** One controller is made at once, so that a mistake in the parameters shows before any traffic. */
    private static Algorithm of(
            String name, Function<ControllerSetup, Controller> constructor, Map<String, String> given) {
        ParameterReader trial = new ParameterReader(PathFigures.TYPICAL, given);
        Set<Signal> signals = EnumSet.noneOf(Signal.class);
        try {
            signals.addAll(constructor.apply(trial).signals());
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(name + ": " + e.getMessage(), e);
        } catch (RuntimeException | LinkageError e) {
            throw new IllegalArgumentException(new ControllerFailure(name, e).getMessage(), e);
        }
        for (String key : given.keySet()) {
            if (!trial.asked().contains(key)) {
                throw new IllegalArgumentException(name + " has no parameter '" + key + "'; it has "
                        + (trial.asked().isEmpty() ? "none" : String.join(", ", trial.asked())));
            }
        }
        if (signals.contains(Signal.ECN_ECHO) || signals.contains(Signal.TELEMETRY)) {
            signals.add(Signal.ACK);
        }
        return new Algorithm(name, signals, given, constructor, (path, probe) -> {
            try {
                return new WatchedController(name, constructor.apply(new ParameterReader(path, given)), probe);
            } catch (RuntimeException e) {
                throw new ControllerFailure(name, e);
            }
        });
    }

    /**
     * A copy with these parameters set as well.
     *
     * @throws IllegalArgumentException for an unknown name or a bad value, saying what is allowed
     */
    public Algorithm with(Map<String, String> changes) {
        if (changes.isEmpty()) {
            return this;
        }
        if (constructor == null) {
            throw new IllegalArgumentException(name + " has no such parameters");
        }
        Map<String, String> changed = new TreeMap<>(parameters);
        changes.forEach((key, value) -> changed.put(ParameterReader.normalize(key), value.strip()));
        return of(name, constructor, Collections.unmodifiableMap(changed));
    }

    /** Whether a user means this one, in any case of letters. */
    public boolean isNamed(String text) {
        return name.equalsIgnoreCase(text.strip());
    }

    public Controller newController(PathFigures path, Probe probe) {
        return factory.apply(path, probe);
    }

    public String name() {
        return name;
    }

    /** As it is written in a sentence. Most are abbreviations. */
    public String title() {
        return name.equals("swift") ? "Swift" : name.toUpperCase(Locale.ROOT);
    }

    /** Those that were set, as they were written. */
    public Map<String, String> parameters() {
        return parameters;
    }

    /** False for DCQCN and for none, which take nothing from a {@link ControllerSetup}. */
    public boolean readsSetup() {
        return constructor != null;
    }

    public boolean uses(Signal signal) {
        return signals.contains(signal);
    }

    /** Whether its data must be ECN-capable. */
    public boolean usesEcn() {
        return uses(Signal.CNP) || uses(Signal.ECN_ECHO);
    }

    @Override
    public String toString() {
        return name;
    }
}
