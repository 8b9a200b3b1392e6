package org.jroce.fabric.scenario;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.host.QpPair;
import org.jroce.fabric.job.Collective;
import org.jroce.fabric.job.Job;
import org.jroce.fabric.job.JobStep;
import org.jroce.fabric.topology.Topology;
import org.jroce.fabric.traffic.Workload;
import org.jroce.report.Cells;

/** An entry of {@code traffic} that is a collective, or a job of several steps. */
final class JobReader {
    /** The names of the collectives. {@code allreduce} stands for the ring. */
    static final List<String> NAMES = Stream.concat(
                    Stream.of(Collective.values()).map(Collective::label), Stream.of("allreduce"))
            .toList();

    private static final int MAX_QPS = 64;

    /** In a whole job. They take about 9 GB. */
    private static final int MAX_OPEN_QPS = 1 << 20;

    private static final int MAX_STEPS = 1000;
    private static final int MAX_STEPS_IN_ITERATION = 1_000_000;
    private static final List<String> STEP_KEYS =
            List.of("compute", "collective", "size", "over", "qps", "name", "repeat", "steps");

    private final Entry entry;
    private final Workload.Common common;
    private final List<Integer> hosts;
    private final List<JobStep> steps = new ArrayList<>();
    private final int usualQps;
    private final int planes;

    /** @param hosts by rank */
    JobReader(Entry entry, Topology topology, Workload.Common common, List<Integer> hosts) {
        this.entry = entry;
        this.common = new Workload.Common(
                common.name(),
                common.tenant(),
                QpPair.Op.WRITE_IMM,
                common.marking(),
                common.startNs(),
                common.stopNs(),
                common.entry());
        this.hosts = hosts;
        this.planes = topology.ends().get(hosts.get(0)).size();
        this.usualQps = qps(entry, 1);
    }

    static Collective collectiveOf(Entry name) {
        String label = Values.oneOf(name, NAMES);
        return Stream.of(Collective.values())
                .filter(each -> each.label().equals(label))
                .findAny()
                .orElse(Collective.RING_ALLREDUCE);
    }

    /** With R rings, each ring takes every Rth host, as when each of a server's R NICs has a ring of its own. */
    Job readCollective(Collective collective, UnaryOperator<List<Integer>> shuffle) {
        int rings = entry.read("rings", count -> Values.integer(count, 1, hosts.size() / 2), 1);
        String order = entry.read("order", name -> Values.oneOf(name, List.of("listed", "random")), "listed");
        List<List<Integer>> groups = IntStream.range(0, rings)
                .mapToObj(ring -> IntStream.iterate(ring, rank -> rank < hosts.size(), rank -> rank + rings)
                        .boxed()
                        .toList())
                .map(ranks -> order.equals("random") ? shuffle.apply(ranks) : ranks)
                .toList();
        long sizeBytes = Values.bytes(entry.get("size"), 1, collective.maxSizeBytes(hosts.size() / rings));
        steps.add(new JobStep(collective.label(), collective, sizeBytes, groups, usualQps, 0));
        return jobOf(List.of(0));
    }

    /** For {@code pattern: all-to-all}, whose size is that for each pair. */
    Job readAllPairs(long pairBytes) {
        Collective collective = Collective.ALL_TO_ALL;
        List<List<Integer>> all = new Parallelism(entry, hosts.size()).groupsOver(Optional.empty());
        steps.add(new JobStep(collective.label(), collective, pairBytes * hosts.size(), all, usualQps, 0));
        return jobOf(List.of(0));
    }

    Job readSteps() {
        List<Integer> order = orderOf(entry.get("steps"), new Parallelism(entry, hosts.size()));
        if (steps.stream().allMatch(step -> step.collective() == null)) {
            throw entry.get("steps")
                    .conflict("needs a collective of two ranks or more, such as {collective: allreduce, size: 1GB}");
        }
        return jobOf(order);
    }

    private Job jobOf(List<Integer> order) {
        long qps = steps.stream()
                .mapToLong(step -> step.openQps(hosts.size(), planes))
                .sum();
        if (qps > MAX_OPEN_QPS) {
            throw entry.conflict(
                    "needs about " + Cells.count(qps) + " QPs, and a job may have " + Cells.count(MAX_OPEN_QPS));
        }
        return new Job(
                common,
                hosts,
                List.copyOf(steps),
                order,
                entry.read("repeat", TrafficReader::repeat, 1L),
                entry.read("compute", time -> Values.timeNs(time, 0), 0L));
    }

    /** Adds the steps of a list, and returns their numbers in the order in which they are taken. */
    private List<Integer> orderOf(Entry list, Parallelism parallelism) {
        List<Integer> order = new ArrayList<>();
        for (Entry step : list.asList()) {
            List<Integer> once = read(step, parallelism);
            int times = step.read("repeat", count -> Values.integer(count, 1, MAX_STEPS_IN_ITERATION), 1);
            if (steps.size() > MAX_STEPS || order.size() + (long) once.size() * times > MAX_STEPS_IN_ITERATION) {
                throw step.refuse("a job may list " + MAX_STEPS + " steps, and take "
                        + Cells.count(MAX_STEPS_IN_ITERATION) + " in an iteration");
            }
            Collections.nCopies(times, once).forEach(order::addAll);
        }
        return List.copyOf(order);
    }

    private List<Integer> read(Entry step, Parallelism parallelism) {
        if (step.asMapping().keySet().stream().anyMatch(key -> NAMES.contains(key) || key.equals("pattern"))) {
            throw step.refuse("write a collective as {collective: allreduce, size: 1GB, over: data}");
        }
        List<String> kinds = Stream.of("compute", "collective", "steps")
                .filter(step.allowing(STEP_KEYS)::has)
                .toList();
        if (kinds.size() != 1) {
            throw step.refuse("needs one of 'compute', 'collective' and 'steps'"
                    + (kinds.isEmpty() ? "" : ". Make each a step of its own"));
        }
        if (step.has("steps")) {
            return orderOf(step.allowing(List.of("steps", "repeat", "name")).get("steps"), parallelism);
        }
        if (step.has("compute")) {
            return add(JobStep.compute(Values.timeNs(
                    step.allowing(List.of("compute", "repeat", "name")).get("compute"), 0)));
        }
        Collective collective = collectiveOf(step.get("collective"));
        List<List<Integer>> groups = parallelism.groupsOver(step.find("over"));
        int ranks = groups.get(0).size();
        long sizeBytes = Values.bytes(step.get("size"), 1, collective.maxSizeBytes(Math.max(ranks, 2)));
        String over = step.read("over", kind -> kind.isMapping() ? "" : " over " + Parallelism.nameOf(kind), "");
        String name = step.read("name", Values::name, collective.label() + over);
        // A sweep may well try a degree of 1, with which there is nothing to exchange.
        return ranks == 1 ? List.of() : add(new JobStep(name, collective, sizeBytes, groups, qps(step, usualQps), 0));
    }

    private List<Integer> add(JobStep step) {
        steps.add(step);
        return List.of(steps.size() - 1);
    }

    private static int qps(Entry place, int otherwise) {
        return place.read("qps", count -> Values.integer(count, 1, MAX_QPS), otherwise);
    }
}
