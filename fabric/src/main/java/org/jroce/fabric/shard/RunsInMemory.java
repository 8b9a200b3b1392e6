package org.jroce.fabric.shard;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jroce.fabric.run.Study;

/** The runs of a shard until it is printed, or those of several shards until they are merged. */
public final class RunsInMemory extends FinishedRuns {
    private final Map<Integer, StoredRun> runs = new ConcurrentHashMap<>();

    public RunsInMemory(Study study) {
        super(study);
    }

    @Override
    Optional<StoredRun> find(int run) {
        return Optional.ofNullable(runs.get(run));
    }

    @Override
    void put(int run, StoredRun stored) {
        runs.put(run, stored);
    }
}
