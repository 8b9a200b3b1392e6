package org.jroce.fabric.report;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jroce.fabric.result.FlowNames;
import org.jroce.fabric.result.FlowResult;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.TenantResult;
import org.jroce.fabric.run.StudyResult;
import org.jroce.report.Cells;
import org.jroce.report.Plot;

/** The plots of one case, and what each of their lines stands for. */
final class CasePlots {
    /** The start of a tenant's ID. */
    static final String TENANT = "tenant ";

    /** The note on the bottleneck's line. */
    static final String BOTTLENECK = "bottleneck";

    /** A queue that never reached this share of the longest would lie on the axis. */
    private static final double INVISIBLE = 0.01;

    /** The plots of a page, from the top. */
    enum Topic {
        TENANTS(0, "Goodput by tenant", "goodput", "Nothing to plot."),
        FLOWS(0, "Goodput by flow", "goodput", "Too many flows to plot each."),
        PAUSES(4, "Paused links", "paused", "No link was paused."),
        QUEUES(3, "The longest queues", "queue length", "No queue formed."),
        RATES(1, "Congestion control's rate", "allowed rate", "No congestion control set a rate."),
        ALPHAS(2, "Congestion control's alpha", "alpha (0 to 1)", "No flow had an alpha.");

        /** In the list of an outcome's plots. A run on real hosts has only the first. */
        private final int position;

        final String title;
        final String quantity;
        final String textIfEmpty;

        Topic(int position, String title, String quantity, String textIfEmpty) {
            this.position = position;
            this.title = title;
            this.quantity = quantity;
            this.textIfEmpty = textIfEmpty;
        }
    }

    /**
     * What a line stands for.
     *
     * @param id the same in every plot and case
     * @param ownerId that of a flow's tenant or of a queue's link, and otherwise its own
     * @param group its heading in the legend
     */
    record LineSubject(String id, String ownerId, boolean isHighlighted, String group, String note) {}

    final StudyResult.Case owner;
    private final Result result;
    private final Highlights highlights;
    private final List<String> tenants;
    private final Map<String, FlowResult> flows = new LinkedHashMap<>();
    private final Map<Topic, Plot> plotsByTopic = new EnumMap<>(Topic.class);

    CasePlots(StudyResult.Case owner) {
        this.owner = owner;
        this.result = owner.result();
        this.highlights = new Highlights(result);
        this.tenants = result.tenants().stream().map(TenantResult::name).toList();
        FlowNames<FlowResult> names = FlowNames.in(result);
        result.flows().forEach(flow -> flows.put(names.of(flow), flow));
    }

    /** Whether a tenant's line says anything that its flows' lines do not. */
    boolean needsTenants() {
        return flows.size() > tenants.size() || plot(Topic.FLOWS).lines().isEmpty();
    }

    String textIfEmpty(Topic topic) {
        if (topic.position > 0 && !owner.outcome().isSimulated()) {
            return "Not measured on real hosts.";
        }
        return plot(Topic.TENANTS).lines().isEmpty() ? Topic.TENANTS.textIfEmpty : topic.textIfEmpty;
    }

    /** It has no lines if there is nothing to show. */
    Plot plot(Topic topic) {
        return plotsByTopic.computeIfAbsent(topic, this::makePlot);
    }

    private Plot makePlot(Topic topic) {
        List<Plot> plots = owner.outcome().plots();
        if (topic.position >= plots.size()) {
            return new Plot(topic.title, "", 1, List.of());
        }
        Plot sampled = plots.get(topic.position);
        List<Plot.Line> lines = sampled.lines();
        boolean isByFlow = lines.stream().allMatch(line -> flows.containsKey(line.name()));
        if (topic == Topic.QUEUES) {
            lines = visible(lines);
        } else if (isByFlow && topic != Topic.PAUSES) {
            lines = topic == Topic.TENANTS ? addedUpByTenant(byTenant(lines)) : byTenant(lines);
        } else if (topic == Topic.FLOWS) {
            lines = List.of();
        }
        String title = topic == Topic.RATES || topic == Topic.ALPHAS ? sampled.title() : topic.title;
        if (topic == Topic.TENANTS && !isByFlow && lines.size() < tenants.size()) {
            title += ", " + lines.size() + " of " + Cells.count(tenants.size());
        }
        return new Plot(title, sampled.unit(), sampled.startUs(), sampled.stepUs(), lines);
    }

    private List<Plot.Line> visible(List<Plot.Line> queues) {
        double longest = queues.stream().mapToDouble(CasePlots::peakOf).max().orElse(0);
        return queues.stream()
                .filter(line -> peakOf(line) > INVISIBLE * longest || highlights.hasPlace(line.name()))
                .toList();
    }

    private static double peakOf(Plot.Line line) {
        return line.values().stream().mapToDouble(Float::doubleValue).max().orElse(0);
    }

    private List<Plot.Line> byTenant(List<Plot.Line> lines) {
        List<String> order = List.copyOf(flows.keySet());
        return lines.stream()
                .sorted(Comparator.<Plot.Line>comparingInt(line -> tenants.indexOf(tenantOf(line)))
                        .thenComparingInt(line -> order.indexOf(line.name())))
                .toList();
    }

    private String tenantOf(Plot.Line line) {
        return requireNonNull(flows.get(line.name())).tenant();
    }

    private List<Plot.Line> addedUpByTenant(List<Plot.Line> lines) {
        Map<String, List<Float>> sums = new LinkedHashMap<>();
        for (Plot.Line line : lines) {
            sums.merge(
                    tenantOf(line),
                    line.values(),
                    (some, more) -> IntStream.range(0, some.size())
                            .mapToObj(step -> some.get(step) + more.get(step))
                            .toList());
        }
        List<Plot.Line> added = new ArrayList<>();
        sums.forEach((tenant, values) -> added.add(new Plot.Line(tenant, values)));
        return added;
    }

    /** One for each line of the topic's plot. */
    List<LineSubject> subjects(Topic topic) {
        return plot(topic).lines().stream()
                .map(line -> switch (topic) {
                    case TENANTS -> tenant(line.name());
                    case FLOWS, RATES, ALPHAS -> flow(line.name());
                    case QUEUES -> queue(line.name());
                    case PAUSES -> link(line.name());
                })
                .toList();
    }

    /** The victim's line, by the ID of its link's. */
    Map<String, LineSubject> victimByLink() {
        return highlights.victimByLink().entrySet().stream()
                .collect(Collectors.toMap(entry -> link(entry.getKey()).id(), entry -> flow(entry.getValue())));
    }

    private LineSubject tenant(String name) {
        List<FlowResult> own = flows.values().stream()
                .filter(flow -> flow.tenant().equals(name))
                .toList();
        String note = own.size() == 1 ? highlights.noteOn(own.get(0)) : "";
        return new LineSubject(TENANT + name, TENANT + name, highlights.hasTenant(name), "", note);
    }

    private LineSubject flow(String name) {
        FlowResult flow = flows.get(name);
        if (flow == null) {
            return new LineSubject("flow " + name, "flow " + name, false, "", "");
        }
        String group = tenants.size() > 1 ? flow.tenant() : "";
        return new LineSubject(
                "flow " + name, TENANT + flow.tenant(), highlights.has(flow), group, highlights.noteOn(flow));
    }

    private LineSubject queue(String name) {
        String link = name.substring(0, name.lastIndexOf(' '));
        boolean isBottleneck = result.findings().stream()
                .anyMatch(finding ->
                        finding.kind().equals("bottleneck") && finding.places().contains(name));
        return new LineSubject(
                "queue " + name, "link " + link, highlights.hasPlace(name), "", isBottleneck ? BOTTLENECK : "");
    }

    private LineSubject link(String name) {
        String note = result.links().stream()
                .filter(link -> link.name().equals(name))
                .map(highlights::noteOn)
                .findFirst()
                .orElse("");
        return new LineSubject("link " + name, "link " + name, highlights.hasPlace(name), "", note);
    }
}
