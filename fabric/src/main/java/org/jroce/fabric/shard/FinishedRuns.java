package org.jroce.fabric.shard;

import java.util.Optional;
import org.jroce.fabric.result.SimOutcome;
import org.jroce.fabric.run.RunFigures;
import org.jroce.fabric.run.RunStore;
import org.jroce.fabric.run.Study;

/** A store whose runs can go into a shard. */
public abstract class FinishedRuns implements RunStore {
    final Study study;

    FinishedRuns(Study study) {
        this.study = study;
    }

    abstract Optional<StoredRun> find(int run);

    abstract void put(int run, StoredRun stored);

    @Override
    public final Optional<RunFigures> figuresOf(int run) {
        // Another study may have kept the run, with this seed in a later place.
        return find(run)
                .filter(stored -> stored.isInFull() || !study.isFirstSeed(run))
                .map(StoredRun::figures);
    }

    @Override
    public final Optional<SimOutcome> outcomeOf(int run) {
        return find(run).flatMap(StoredRun::outcome);
    }

    @Override
    public final void keep(int run, SimOutcome outcome) {
        put(run, StoredRun.of(outcome, study.isFirstSeed(run)));
    }
}
