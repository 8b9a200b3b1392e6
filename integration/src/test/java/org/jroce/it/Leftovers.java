package org.jroce.it;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.agrona.CloseHelper;

/** When the JVM ends, this closes the shared Soft-RoCE guest, and any namespace that is still open after Ctrl-C. */
final class Leftovers {
    static final Set<AutoCloseable> OPEN = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> CloseHelper.quietCloseAll(OPEN)));
    }

    private Leftovers() {}
}
