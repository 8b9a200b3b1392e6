package org.jroce.fabric.run;

import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Includes;
import org.jroce.fabric.document.ScenarioError;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.scenario.CongestionReader;
import org.jroce.fabric.scenario.Scenario;
import org.jspecify.annotations.Nullable;

/**
 * All the simulations that one scenario file asks for. They are checked before any of them runs. A run is one variant
 * with one seed. Runs are numbered from 0, with all the seeds of a variant together.
 *
 * @param description empty if the file has none
 * @param variants the cases, or the points of the sweep
 * @param conflicts how many points were left out because their settings contradict each other
 */
public record Study(
        String title, String description, List<Variant> variants, boolean isSweep, int conflicts, Seeds seeds) {
    public static final int MAX_VARIANTS = 1000;
    public static final int MAX_RUNS = 50_000;

    private static final List<String> OWN_KEYS = List.of(Includes.KEY, "title", Entry.DESCRIPTION, "cases", "sweep");

    /**
     * What the command line adds to the file.
     *
     * @param onlyCase null for all, or with a sweep for the first
     */
    public record Choices(
            Map<String, Entry> settings,
            Map<String, Entry> sweep,
            @Nullable String onlyCase,
            Seeds seeds) {
        public static final Choices NONE = new Choices(Map.of(), Map.of(), null);

        public Choices(Map<String, Entry> settings, Map<String, Entry> sweep, @Nullable String onlyCase) {
            this(settings, sweep, onlyCase, Seeds.NONE);
        }
    }

    public Study {
        if ((long) variants.size() * seeds.runs() > MAX_RUNS) {
            throw new IllegalArgumentException(variants.size() + " cases or points with " + seeds.count()
                    + " seeds each are too many: at most " + MAX_RUNS + " runs are allowed");
        }
        variants.forEach(variant -> seeds.of(variant, seeds.runs() - 1)); // Throws if the last seed is too large.
    }

    /** @throws ScenarioError for the first mistake */
    public static Study of(String source, Entry root, Choices choices) {
        return of(source, root, choices, UnaryOperator.identity());
    }

    /** @param completion adds to each case what the file may leave out */
    public static Study of(String source, Entry root, Choices choices, UnaryOperator<Entry> completion) {
        root.without(CongestionReader.PLUGIN_KEY)
                .allowing(
                        Stream.concat(Scenario.KEYS.stream(), OWN_KEYS.stream()).toList());
        String title = root.read("title", Values::name, source);
        String description = Optional.ofNullable(choices.settings.get(Entry.DESCRIPTION))
                .or(() -> root.find(Entry.DESCRIPTION))
                .map(text -> text.is("") ? "" : text.text())
                .orElse("");
        List<Variant> cases = cases(root, choices).stream()
                .map(each -> new Variant(each.name(), each.settings(), completion.apply(each.document())))
                .toList();
        Map<String, Entry> sweep = new LinkedHashMap<>(root.section("sweep").asMapping());
        sweep.keySet().removeAll(choices.settings.keySet()); // A key that the command line sets is not swept.
        if (choices.seeds.areAveraged()) {
            if (choices.sweep.containsKey(Seeds.KEY)) {
                throw new IllegalArgumentException("--seeds and --sweep seed=... both choose the seeds; give one");
            }
            sweep.remove(Seeds.KEY);
        }
        sweep.putAll(choices.sweep);
        if (sweep.isEmpty()) {
            return new Study(
                    title, description, cases.stream().map(Variant::checked).toList(), false, 0, choices.seeds);
        }
        requireFewCombinations(sweep.values());
        Entry listed = sweep.remove(Seeds.KEY); // A seed is no setting: the best seed would only be the luckiest.
        Seeds seeds = listed == null ? choices.seeds : Seeds.listedIn(listed);
        List<Variant> points = points(cases.get(0), sweep);
        List<Variant> possible = points.stream().flatMap(Study::ifPossible).toList();
        if (possible.isEmpty()) {
            Scenario.of(points.get(0).document()); // Throws its conflict.
        }
        return new Study(title, description, possible, true, points.size() - possible.size(), seeds);
    }

    public int runs() {
        return variants.size() * seeds.runs();
    }

    public List<Integer> allRuns() {
        return IntStream.range(0, runs()).boxed().toList();
    }

    /** The position of the run's variant in {@link #variants}. */
    public int positionOf(int run) {
        return run / seeds.runs();
    }

    public Variant variantOf(int run) {
        return variants.get(positionOf(run));
    }

    /** Only the first seed of a variant is ever shown in full. */
    public boolean isFirstSeed(int run) {
        return run % seeds.runs() == 0;
    }

    public long seedOf(int run) {
        return seeds.of(variantOf(run), run % seeds.runs());
    }

    public Entry documentOf(int run) {
        return variantOf(run).document().with(Seeds.KEY, Seeds.entryOf(seedOf(run)));
    }

    /** Tells the run from the others. Empty if there are no others. */
    public String describe(int run) {
        Variant variant = variantOf(run);
        return ((isSweep ? variant.describe() : variant.name()) + (seeds.areAveraged() ? " seed=" + seedOf(run) : ""))
                .strip();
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
        for (Map.Entry<String, Entry> change : includeFirst(changes.asMapping())) {
            Entry value = change.getValue();
            Entry merged = variant.document().read(change.getKey(), own -> own.mergedWith(value), value);
            variant = variant.with(change.getKey(), merged);
        }
        for (Map.Entry<String, Entry> setting : includeFirst(overrides)) {
            variant = variant.with(setting.getKey(), setting.getValue());
        }
        return variant;
    }

    /** A key that is given beside an included file wins over that file, wherever it stands. */
    private static List<Map.Entry<String, Entry>> includeFirst(Map<String, Entry> changes) {
        return changes.entrySet().stream()
                .sorted(Comparator.comparing(change -> !change.getKey().equals(Includes.KEY)))
                .toList();
    }

    private static void requireFewCombinations(Collection<Entry> axes) {
        long combinations = 1;
        for (Entry axis : axes) {
            combinations *= axis.asList().size();
            if (combinations == 0 || combinations > MAX_VARIANTS) {
                throw axis.refuse(
                        "a sweep needs a value for each key, and may have at most " + MAX_VARIANTS + " points");
            }
        }
    }

    private static List<Variant> points(Variant base, Map<String, Entry> sweep) {
        List<Variant> points = List.of(new Variant(base.name(), Map.of(), base.document()));
        for (Map.Entry<String, Entry> axis : includeFirst(sweep)) {
            List<Entry> values = axis.getValue().asList();
            points = points.stream()
                    .flatMap(point -> values.stream().map(value -> point.with(axis.getKey(), value)))
                    .toList();
        }
        return points;
    }

    private static Stream<Variant> ifPossible(Variant point) {
        try {
            return Stream.of(point.checked());
        } catch (ScenarioError e) {
            if (e.isConflict()) {
                return Stream.empty();
            }
            throw e;
        }
    }
}
