package org.jroce.fabric.result;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Tells flows apart in plots and tables. Those of one name get a number, as in {@code h0>h1 #2}. */
public final class FlowNames<T> {
    private final IdentityHashMap<T, String> names = new IdentityHashMap<>();

    /** @param flows all of a run, in the order of its results */
    public FlowNames(List<T> flows, Function<T, String> nameOf) {
        Map<String, Long> counts = flows.stream().collect(Collectors.groupingBy(nameOf, Collectors.counting()));
        Map<String, Integer> numbers = new HashMap<>();
        for (T flow : flows) {
            String name = nameOf.apply(flow);
            boolean isShared = counts.getOrDefault(name, 0L) > 1;
            names.put(flow, isShared ? name + " #" + numbers.merge(name, 1, Integer::sum) : name);
        }
    }

    public static FlowNames<FlowResult> in(Result result) {
        return new FlowNames<>(result.flows(), FlowResult::name);
    }

    /** For {@code timeline.csv}, whose readers look a line up by the name that the results give its flow. */
    public static String withoutNumber(String name) {
        return name.replaceFirst(" #\\d+$", "");
    }

    public String of(T flow) {
        return requireNonNull(names.get(flow));
    }
}
