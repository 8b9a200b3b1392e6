package org.jroce.gen;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import org.jroce.fabric.result.FlowNames;
import org.jroce.fabric.traffic.Flow;
import org.jroce.report.Plot;

/** The goodput over time, of each flow if there are few, and otherwise of each tenant. It takes bounded memory. */
final class GoodputPlot {
    private static final int MAX_LINES = 10;
    private static final int MAX_STEPS = 800;

    private final List<Flow> flows;
    private final Map<Object, double[]> bytesByLine = new LinkedHashMap<>();
    private long stepNs;
    private long endNs;

    GoodputPlot(List<Flow> flows, long intervalNs) {
        this.flows = flows;
        this.stepNs = intervalNs;
        flows.stream()
                .map(this::lineOf)
                .distinct()
                .limit(MAX_LINES)
                .forEach(line -> bytesByLine.put(line, new double[MAX_STEPS]));
    }

    private Object lineOf(Flow flow) {
        return flows.size() <= MAX_LINES ? flow : flow.common().tenant();
    }

    /** @param untilNs the end of the interval in which they were delivered */
    void add(Flow flow, long untilNs, long bytes) {
        while (untilNs > MAX_STEPS * stepNs) {
            bytesByLine
                    .values()
                    .forEach(steps -> Arrays.setAll(
                            steps, step -> step < MAX_STEPS / 2 ? steps[2 * step] + steps[2 * step + 1] : 0));
            stepNs *= 2;
        }
        endNs = Math.max(endNs, untilNs);
        double[] steps = bytesByLine.get(lineOf(flow));
        if (steps != null) {
            steps[(int) (Math.max(0, untilNs - 1) / stepNs)] += (double) bytes;
        }
    }

    /** A last step that is not whole is left out. */
    Plot toPlot() {
        FlowNames<Flow> names = new FlowNames<>(flows, Flow::name);
        List<Plot.Line> lines = bytesByLine.entrySet().stream()
                .filter(line ->
                        endNs >= stepNs && DoubleStream.of(line.getValue()).sum() > 0)
                .map(line -> new Plot.Line(
                        line.getKey() instanceof Flow flow
                                ? names.of(flow)
                                : line.getKey().toString(),
                        DoubleStream.of(line.getValue())
                                .limit(endNs / stepNs)
                                .mapToObj(bytes -> (float) (8 * bytes / stepNs))
                                .toList()))
                .toList();
        return new Plot(flows.size() <= MAX_LINES ? "Goodput" : "Goodput by tenant", "Gb/s", stepNs / 1e3, lines);
    }
}
