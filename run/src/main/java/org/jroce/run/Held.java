package org.jroce.run;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Anything that a program has created, and names by a handle. */
abstract class Held {
    static final int PLAIN_HEAP_BYTES = 1024;

    /** What must outlive it. */
    final List<Held> needs = new ArrayList<>();

    int handle;
    int users;
    boolean isReleased;

    Held(@Nullable Held... needed) {
        for (Held held : needed) {
            if (held != null) {
                needs.add(held);
            }
        }
    }

    /** The context that takes it along when it closes. */
    @Nullable
    Context context() {
        return needs.isEmpty() ? null : needs.get(0).context();
    }

    /** Roughly how much of the service's it takes. */
    long cost(ResourceLimit what) {
        return what == ResourceLimit.HEAP ? PLAIN_HEAP_BYTES : 0;
    }

    /** The program has taken an event that is about it. */
    void onEventTaken() {}

    abstract void release();
}
