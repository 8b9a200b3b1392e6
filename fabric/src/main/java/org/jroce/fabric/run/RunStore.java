package org.jroce.fabric.run;

import java.util.Optional;
import org.jroce.fabric.result.SimOutcome;

/** Where a study's finished runs are kept, so that they need not run again. Several threads may call it at once. */
public interface RunStore {
    RunStore NONE = new RunStore() {
        @Override
        public Optional<RunFigures> figuresOf(int run) {
            return Optional.empty();
        }

        @Override
        public Optional<SimOutcome> outcomeOf(int run) {
            return Optional.empty();
        }

        @Override
        public void keep(int run, SimOutcome outcome) {}
    };

    Optional<RunFigures> figuresOf(int run);

    /** A store need keep only a variant's first seed in full. */
    Optional<SimOutcome> outcomeOf(int run);

    void keep(int run, SimOutcome outcome);
}
