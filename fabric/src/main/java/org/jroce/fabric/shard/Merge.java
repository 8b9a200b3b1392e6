package org.jroce.fabric.shard;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.fabric.run.RunFigures;
import org.jroce.fabric.run.Study;
import org.jroce.fabric.run.StudyResult;
import org.jroce.report.Cells;
import org.jspecify.annotations.Nullable;

/** Makes a study's result out of its shards or its kept runs. It simulates nothing. */
public final class Merge {
    private static final int MOST_PROBLEMS_LISTED = 20;

    private final List<String> problems = new ArrayList<>();
    private final List<GivenShard> given = new ArrayList<>();

    private record GivenShard(Path path, ShardFile file) {
        List<Object> origin() {
            return List.of(file.program(), file.inputs(), file.shard().count());
        }
    }

    private Merge() {}

    /**
     * @param paths of shards, of folders of shards, or of one folder of kept runs
     * @param keys null if no scenario was named
     * @throws IllegalArgumentException with all that is missing or wrong
     */
    public static StudyResult of(List<Path> paths, @Nullable StudyKeys keys) throws InterruptedException {
        if (paths.stream().noneMatch(RunsInFolder::areIn)) {
            return resultOf(new Merge().gather(filesIn(paths), keys));
        }
        if (keys == null || paths.size() > 1) {
            throw new IllegalArgumentException("--merge: a folder of kept runs stands alone, and needs its scenario"
                    + " with the same flags, as in: jroce sim SCENARIO --merge FOLDER");
        }
        RunsInFolder kept = new RunsInFolder(paths.get(0), keys);
        Study study = keys.study();
        List<Integer> missing = kept.missingOf(study.allRuns());
        if (!missing.isEmpty()) {
            throw refusal(
                    kept.folder() + " lacks " + missing.size() + " of " + Cells.count(study.runs(), "run")
                            + " for this scenario, these flags and this jroce. --keep in place of --merge runs them",
                    missing.stream()
                            .map(study::describe)
                            .filter(text -> !text.isEmpty())
                            .toList());
        }
        return resultOf(kept);
    }

    /** A folder stands for its JSON files. */
    public static List<Path> filesIn(List<Path> paths) {
        List<Path> files = new ArrayList<>();
        for (Path path : paths) {
            if (!Files.isDirectory(path)) {
                files.add(path);
                continue;
            }
            try (Stream<Path> inside = Files.list(path)) {
                inside.filter(file -> file.toString().endsWith(".json"))
                        .sorted()
                        .forEach(files::add);
            } catch (IOException e) {
                throw new IllegalArgumentException("cannot read the folder " + path, e);
            }
        }
        return files;
    }

    private static StudyResult resultOf(FinishedRuns finished) throws InterruptedException {
        Study study = finished.study;
        List<RunFigures> figures = study.allRuns().stream()
                .map(run -> finished.figuresOf(run).orElseThrow(() -> unreadable(study, run)))
                .toList();
        return StudyResult.of(study, figures, run -> finished.outcomeOf(run).orElseThrow(() -> unreadable(study, run)));
    }

    private static IllegalArgumentException unreadable(Study study, int run) {
        return new IllegalArgumentException(("--merge: the result is damaged, or comes from a jroce whose results have"
                        + " other keys. " + study.variantOf(run).describe())
                .strip());
    }

    private FinishedRuns gather(List<Path> files, @Nullable StudyKeys keys) {
        if (files.isEmpty()) {
            throw new IllegalArgumentException("--merge: there are no shards and no kept runs there");
        }
        String inputs = keys == null ? null : keys.ofInputs();
        files.forEach(file -> read(file, inputs));
        List<ShardFile> shards = given.isEmpty() ? List.of() : oneOfEach();
        if (!problems.isEmpty()) {
            throw refusal("cannot merge", problems);
        }
        Study study = keys == null ? shards.get(0).study().toStudy() : keys.study();
        FinishedRuns finished = new RunsInMemory(study);
        for (ShardFile file : shards) {
            List<Integer> runs = file.shard().runsOf(study);
            IntStream.range(0, runs.size())
                    .forEach(i -> finished.put(runs.get(i), file.runs().get(i)));
        }
        return finished;
    }

    private void read(Path path, @Nullable String inputs) {
        try {
            ShardFile file = ShardFile.read(path);
            if (inputs == null || inputs.equals(file.inputs())) {
                given.add(new GivenShard(path, file));
            } else {
                problems.add(path + " is of another scenario, or of other flags than these");
            }
        } catch (IllegalArgumentException e) {
            problems.add(String.valueOf(e.getMessage()));
        }
    }

    /** The shards that agree with most of the others are taken to be the right ones. */
    private List<ShardFile> oneOfEach() {
        GivenShard usual = given.stream()
                .collect(Collectors.groupingBy(GivenShard::origin, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .max(Comparator.comparingInt(List::size))
                .orElseThrow()
                .get(0);
        Map<Integer, GivenShard> byNumber = new TreeMap<>();
        for (GivenShard each : given) {
            if (!each.origin().equals(usual.origin())) {
                problems.add(each.path + difference(each.file, usual));
                continue;
            }
            GivenShard earlier = byNumber.putIfAbsent(each.file.shard().number(), each);
            if (earlier != null) {
                problems.add(
                        "shard " + each.file.shard() + " is given twice: in " + earlier.path + " and in " + each.path);
            }
        }
        int count = usual.file.shard().count();
        List<Integer> missing = IntStream.rangeClosed(1, count)
                .filter(number -> !byNumber.containsKey(number))
                .boxed()
                .toList();
        if (!missing.isEmpty()) {
            problems.add(
                    0,
                    missing.size() == 1
                            ? "shard " + new Shard(missing.get(0), count) + " is missing"
                            : "shards " + NumberRanges.of(missing) + " of " + count + " are missing");
        }
        return byNumber.values().stream().map(GivenShard::file).toList();
    }

    private static String difference(ShardFile file, GivenShard usual) {
        if (!file.inputs().equals(usual.file.inputs())) {
            return " is of another scenario, or of other flags, than " + usual.path;
        }
        return file.program().equals(usual.file.program())
                ? " is shard " + file.shard() + ", but " + usual.path + " is one of "
                        + usual.file.shard().count()
                : " is from " + file.program() + ", but " + usual.path + " is from " + usual.file.program();
    }

    private static IllegalArgumentException refusal(String heading, List<String> lines) {
        int more = lines.size() - MOST_PROBLEMS_LISTED;
        return new IllegalArgumentException(heading
                + (lines.isEmpty() ? "" : ":")
                + lines.stream()
                        .limit(MOST_PROBLEMS_LISTED)
                        .map(line -> "\n  " + line)
                        .collect(Collectors.joining())
                + (more > 0 ? "\n  and " + more + " more" : ""));
    }
}
