package org.jroce.fabric.run;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.SimOutcome;
import org.jroce.report.Json;

/**
 * The part of a run's result that can be compared between seeds. It is small enough to keep for every run.
 *
 * @param tree with the keys of the JSON
 */
public record RunFigures(long seed, ObjectNode tree) {
    /** Which flows, queues, links and findings there are, or their order, may depend on the seed. */
    private static final List<String> LEFT_OUT =
            List.of("seed", "warmup_us", "idle_us", "findings", "flows", "queues", "links");

    private static final List<String> LEFT_OUT_OF_JOBS =
            List.of("iterations", "iterations_us", "failed", "advice", "slowest_rank", "slowest_flow", "slowest_link");

    public static RunFigures of(SimOutcome outcome) {
        Result result = outcome.result().withoutRows();
        ObjectNode tree = Json.treeOf(result).remove(LEFT_OUT);
        for (String key : List.of("jobs", "collectives")) {
            tree.path(key).forEach(each -> ((ObjectNode) each).remove(LEFT_OUT_OF_JOBS));
        }
        return new RunFigures(result.seed(), tree);
    }
}
