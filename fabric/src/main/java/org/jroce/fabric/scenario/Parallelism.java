package org.jroce.fabric.scenario;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.topology.Topology;

/**
 * A job's key {@code parallel}, which divides its ranks into groups as Megatron-LM does. Neighbouring ranks form a
 * tensor-parallel group, then come context, data and pipeline. An expert-parallel group is a part of a data-parallel
 * one.
 */
final class Parallelism {
    private static final List<String> KINDS = List.of("tensor", "context", "expert", "data", "pipeline");
    private static final List<String> ABBREVIATIONS = List.of("tp", "cp", "ep", "dp", "pp");
    private static final String ALL = "all";

    private final int ranks;
    private final Map<String, Spacing> spacings = new HashMap<>();

    /** A group has this many ranks, this far apart. */
    private record Spacing(int size, int stride) {}

    Parallelism(Entry job, int ranks) {
        this.ranks = ranks;
        Entry section = job.section("parallel").allowing(names().toList());
        Map<String, Integer> degrees = new HashMap<>();
        section.asMapping().forEach((name, degree) -> {
            if (degrees.put(longNameOf(name), Values.integer(degree, 1, Topology.MAX_HOSTS)) != null) {
                throw degree.refuse("gives the degree of " + longNameOf(name) + " a second time");
            }
        });
        int tensor = degrees.getOrDefault("tensor", 1);
        int context = degrees.getOrDefault("context", 1);
        int pipeline = degrees.getOrDefault("pipeline", 1);
        long replicaRanks = (long) tensor * context * pipeline;
        int data = degrees.getOrDefault("data", (int) Math.max(1, ranks / replicaRanks));
        if (replicaRanks * data != ranks) {
            throw section.conflict("tensor " + tensor + " x context " + context + " x data " + data + " x pipeline "
                    + pipeline + " is " + replicaRanks * data + " ranks, and the job has " + ranks + " hosts");
        }
        int expert = degrees.getOrDefault("expert", 1);
        if (data % expert != 0) {
            throw section.conflict("expert, which is " + expert + ", must divide data, which is " + data);
        }
        spacings.put(ALL, new Spacing(ranks, 1));
        spacings.put("data", new Spacing(data, tensor * context));
        spacings.put("tensor", new Spacing(tensor, 1));
        spacings.put("context", new Spacing(context, tensor));
        spacings.put("expert", new Spacing(expert, tensor * context));
        spacings.put("pipeline", new Spacing(pipeline, tensor * context * data));
        spacings.keySet()
                .removeIf(kind ->
                        !degrees.containsKey(kind) && !List.of(ALL, "data").contains(kind));
    }

    private static Stream<String> names() {
        return Stream.concat(KINDS.stream(), ABBREVIATIONS.stream());
    }

    private static String longNameOf(String name) {
        return ABBREVIATIONS.contains(name) ? KINDS.get(ABBREVIATIONS.indexOf(name)) : name;
    }

    static String nameOf(Entry over) {
        return longNameOf(
                Values.oneOf(over, Stream.concat(Stream.of(ALL), names()).toList()));
    }

    /** @param over a step's key of that name; without it, all ranks form one group */
    List<List<Integer>> groupsOver(Optional<Entry> over) {
        Spacing spacing = over.map(this::spacingOf).orElse(new Spacing(ranks, 1));
        return IntStream.range(0, ranks)
                .filter(rank -> rank / spacing.stride % spacing.size == 0)
                .mapToObj(first -> IntStream.range(0, spacing.size)
                        .mapToObj(place -> first + place * spacing.stride)
                        .toList())
                .toList();
    }

    private Spacing spacingOf(Entry over) {
        if (!over.isMapping()) {
            Spacing spacing = spacings.get(nameOf(over));
            if (spacing == null) {
                throw over.refuse(
                        "needs the size of these groups in the job's 'parallel', as in {" + nameOf(over) + ": 8}");
            }
            return spacing;
        }
        int size = Values.integer(over.allowing(List.of("size", "stride")).get("size"), 1, Topology.MAX_HOSTS);
        int stride = over.read("stride", distance -> Values.integer(distance, 1, Topology.MAX_HOSTS), 1);
        if (ranks % (size * stride) != 0) {
            throw over.conflict("size x stride must divide the job's " + ranks + " ranks");
        }
        return new Spacing(size, stride);
    }
}
