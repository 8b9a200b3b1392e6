package org.jroce.verbs;

import java.util.stream.Stream;
import org.jroce.transport.memory.Rights;

/** What may be done to a region or through a QP. This side may always read its own regions. */
public enum Access {
    /** Receives, and the results of READs and atomics, may land here. */
    LOCAL_WRITE(Rights.LOCAL_WRITE),
    /** The peer may WRITE here. It includes {@link #LOCAL_WRITE}. */
    REMOTE_WRITE(Rights.REMOTE_WRITE | Rights.LOCAL_WRITE),
    /** The peer may READ from here. */
    REMOTE_READ(Rights.REMOTE_READ),
    /** The peer may run atomics here. It includes {@link #LOCAL_WRITE}. */
    REMOTE_ATOMIC(Rights.REMOTE_ATOMIC | Rights.LOCAL_WRITE),
    /** A {@link MemoryWindow} may be bound to this region. */
    BIND_WINDOW(Rights.BIND_WINDOW),
    /** The peer may {@link SendRequest#flush} its WRITEs here. */
    REMOTE_FLUSH(Rights.FLUSH_GLOBAL);

    private final int rights;

    Access(int rights) {
        this.rights = rights;
    }

    static int rightsOf(Access... granted) {
        return Stream.of(granted).mapToInt(access -> access.rights).reduce(0, (all, one) -> all | one);
    }
}
