package org.jroce.fabric.run;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Includes;
import org.jroce.fabric.document.ScenarioError;
import org.jroce.fabric.result.SimFinding;
import org.jroce.fabric.review.Review;
import org.jroce.fabric.scenario.Scenario;

/**
 * A scenario with some of its keys changed: one of its cases, or one point of its sweep.
 *
 * @param name empty for a scenario that has no cases
 * @param review what is wrong with its settings; empty until it has been checked
 */
public record Variant(String name, Map<String, String> settings, Entry document, List<SimFinding> review) {
    public Variant(String name, Map<String, String> settings, Entry document) {
        this(name, settings, document, List.of());
    }

    /** @throws ScenarioError for the first mistake that keeps it from running */
    Variant checked() {
        return new Variant(name, settings, document, Review.of(Scenario.of(document)));
    }

    Variant with(String key, Entry value) {
        if (value.isDescription(key)) {
            return this;
        }
        Map<String, String> more = new LinkedHashMap<>(settings);
        more.put(key, value.toString());
        return new Variant(
                name, more, key.equals(Includes.KEY) ? Includes.over(document, value) : document.with(key, value));
    }

    /** The settings, as they could be given to {@code --set}. */
    public String describe() {
        return settings.entrySet().stream()
                .map(setting -> setting.getKey() + "=" + setting.getValue())
                .collect(Collectors.joining(" "));
    }
}
