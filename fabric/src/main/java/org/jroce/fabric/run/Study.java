package org.jroce.fabric.run;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.ScenarioError;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.scenario.Scenario;
import org.jspecify.annotations.Nullable;

/**
 * All the simulations that one scenario file asks for. They are checked before any of them runs.
 *
 * @param variants the cases, or the points of the sweep
 * @param conflicts how many points were left out because their settings contradict each other
 */
public record Study(String title, List<Variant> variants, boolean isSweep, int conflicts) {
    public static final int MAX_VARIANTS = 1000;

    private static final List<String> OWN_KEYS = List.of("title", "cases", "sweep");

    /**
     * What the command line adds to the file.
     *
     * @param onlyCase null for all, or with a sweep for the first
     */
    public record Choices(
            Map<String, Entry> settings,
            Map<String, Entry> sweep,
            @Nullable String onlyCase) {
        public static final Choices NONE = new Choices(Map.of(), Map.of(), null);
    }

    /** @throws ScenarioError for the first mistake */
    public static Study of(String source, Entry root, Choices choices) {
        return of(source, root, choices, UnaryOperator.identity());
    }

    /** @param completion adds to each case what the file may leave out */
    public static Study of(String source, Entry root, Choices choices, UnaryOperator<Entry> completion) {
        root.allowing(Stream.concat(Scenario.KEYS.stream(), OWN_KEYS.stream()).toList());
        String title = root.read("title", Values::name, source);
        List<Variant> cases = cases(root, choices).stream()
                .map(each -> new Variant(each.name(), each.settings(), completion.apply(each.document())))
                .toList();
        Map<String, Entry> sweep = new LinkedHashMap<>(root.section("sweep").asMapping());
        sweep.keySet().removeAll(choices.settings.keySet()); // A key that the command line sets is not swept.
        sweep.putAll(choices.sweep);
        if (sweep.isEmpty()) {
            cases.forEach(each -> Scenario.of(each.document()));
            return new Study(title, cases, false, 0);
        }
        List<Variant> points = points(cases.get(0), sweep);
        List<Variant> possible = points.stream().filter(Study::isPossible).toList();
        if (possible.isEmpty()) {
            Scenario.of(points.get(0).document()); // Throws its conflict.
        }
        return new Study(title, possible, true, points.size() - possible.size());
    }

    private static List<Variant> cases(Entry root, Choices choices) {
        Entry section = root.section("cases");
        Map<String, Entry> changes = new LinkedHashMap<>(section.asMapping());
        if (changes.size() > MAX_VARIANTS) {
            throw section.refuse("may have at most " + MAX_VARIANTS + " cases");
        }
        changes.forEach((name, own) -> Values.name(own, name));
        String only = choices.onlyCase;
        if (only != null && !changes.containsKey(only)) {
            throw new IllegalArgumentException("--case: "
                    + (changes.isEmpty()
                            ? "this scenario has no cases"
                            : Entry.quote(only) + " is not known" + Entry.choices(only, changes.keySet())));
        }
        changes.keySet().removeIf(name -> only != null && !name.equals(only));
        if (changes.isEmpty()) {
            changes.put("", section);
        }
        Entry base = root.without(OWN_KEYS.toArray(String[]::new));
        return changes.entrySet().stream()
                .map(each -> applyCase(each.getKey(), base, each.getValue(), choices.settings))
                .toList();
    }

    /** A section that a case writes out is merged. A dotted key replaces what it leads to, as {@code --set} does. */
    private static Variant applyCase(String name, Entry base, Entry changes, Map<String, Entry> overrides) {
        Variant variant = new Variant(name, Map.of(), base);
        for (Map.Entry<String, Entry> change : changes.asMapping().entrySet()) {
            Entry value = change.getValue();
            Entry merged = variant.document().read(change.getKey(), own -> own.mergedWith(value), value);
            variant = variant.with(change.getKey(), merged);
        }
        for (Map.Entry<String, Entry> setting : overrides.entrySet()) {
            variant = variant.with(setting.getKey(), setting.getValue());
        }
        return variant;
    }

    private static List<Variant> points(Variant base, Map<String, Entry> sweep) {
        List<Variant> points = List.of(new Variant(base.name(), Map.of(), base.document()));
        for (Map.Entry<String, Entry> axis : sweep.entrySet()) {
            List<Entry> values = axis.getValue().asList();
            if (values.isEmpty() || (long) points.size() * values.size() > MAX_VARIANTS) {
                throw axis.getValue()
                        .refuse("a sweep needs a value for each key, and may have at most " + MAX_VARIANTS + " points");
            }
            points = points.stream()
                    .flatMap(point -> values.stream().map(value -> point.with(axis.getKey(), value)))
                    .toList();
        }
        return points;
    }

    private static boolean isPossible(Variant point) {
        try {
            Scenario.of(point.document());
            return true;
        } catch (ScenarioError e) {
            if (e.isConflict()) {
                return false;
            }
            throw e;
        }
    }
}
