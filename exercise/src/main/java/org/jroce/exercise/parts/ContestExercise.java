package org.jroce.exercise.parts;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jroce.cc.api.Controller;
import org.jroce.exercise.Exercise;
import org.jroce.exercise.Exercise.GradedTest;
import org.jroce.exercise.TestBench;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.YamlReader;
import org.jroce.fabric.result.MessageLatency;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.TenantResult;
import org.jroce.fabric.run.Simulation;
import org.jroce.fabric.run.Study;
import org.jroce.fabric.scenario.CongestionReader;
import org.jroce.fabric.scenario.Scenario;
import org.jroce.report.Cells;
import org.jroce.report.Shell;

/** The student's controller runs on every NIC of a simulated network, exactly as under {@code jroce sim --plugin}. */
final class ContestExercise {
    private static final String SCENARIO = "contest.yaml";
    private static final double MIN_GOODPUT_GBPS = 20;
    private static final double MIN_FAIRNESS = 0.9;
    private static final double MAX_LATENCY_US = 25;

    /** What one flow gets with no congestion control, and what a small message takes in an empty network. */
    private static final double BEST_GOODPUT_GBPS = 23.1;

    private static final double BEST_LATENCY_US = 8;

    private static final String GOODPUT = "The bulk flows deliver at least 20 Gb/s in all.";
    private static final String FAIRNESS = "They share it fairly: Jain's index is at least 0.9.";
    private static final String LATENCY = "99% of the probes take at most 25 us.";

    static final Exercise EXERCISE = new Exercise(
            "contest",
            "A contest for the best congestion control",
            "MyController",
            Controller.class,
            List.of(GOODPUT, FAIRNESS, LATENCY),
            List.of(
                    test("alone", "One flow has the link to itself"),
                    test("incast", "Fifteen flows meet at one port"),
                    test("latecomers", "Two flows join two that are running"),
                    test("leavers", "Seven flows end, and one goes on"),
                    test("lossy", "Eight flows meet at a short queue without PFC")),
            SCENARIO);

    private ContestExercise() {}

    private static GradedTest test(String name, String situation) {
        return new GradedTest(name, situation, bench -> run(bench, name));
    }

    private static void run(TestBench bench, String caseName) throws InterruptedException {
        Path file = bench.submission.mainFile();
        Entry root = CongestionReader.withPlugin(YamlReader.read(SCENARIO, EXERCISE.resource(SCENARIO)), file);
        Study study = Study.of(SCENARIO, root, new Study.Choices(Map.of(), Map.of(), caseName));
        Result result = new Simulation(Scenario.of(study.documentOf(0)))
                .run(share -> {})
                .result();

        TenantResult bulk = tenantOf(result, "bulk");
        TenantResult probes = tenantOf(result, "probe");
        double fairness = Objects.requireNonNullElse(bulk.jainIndex(), 0.0);
        MessageLatency latency = probes.latency();
        // Probes that are stuck have no latency to count, and must not pass for quick ones.
        double p99Us = latency == null || probes.stalledFlows() + probes.failedFlows() > 0
                ? Double.POSITIVE_INFINITY
                : latency.p99Us();
        double score = 100 * bulk.goodputGbps() / BEST_GOODPUT_GBPS * fairness * Math.sqrt(BEST_LATENCY_US / p99Us);
        String figures = String.format(
                Locale.ROOT,
                "%.2f Gb/s, fairness %.2f, p99 %s, score %.1f.",
                bulk.goodputGbps(),
                fairness,
                Double.isFinite(p99Us) ? Cells.time(p99Us) : "unknown, as they are stuck",
                score);
        bench.report(figures, score);
        String seen = figures + " For its plots: jroce sim "
                + Shell.quote(file.resolveSibling(SCENARIO).toString()) + " --case " + caseName + " --plugin "
                + Shell.quote(file.toString()) + " --report run.html";
        bench.require(bulk.goodputGbps() >= MIN_GOODPUT_GBPS, GOODPUT, seen);
        bench.require(fairness >= MIN_FAIRNESS, FAIRNESS, seen);
        bench.require(p99Us <= MAX_LATENCY_US, LATENCY, seen);
    }

    private static TenantResult tenantOf(Result result, String name) {
        return result.tenants().stream()
                .filter(tenant -> tenant.name().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
