package org.jroce.it;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.agrona.CloseHelper;

/** Closes, as the JVM ends, the shared guest and any namespace that Ctrl-C left open. */
final class Leftovers {
    static final Set<AutoCloseable> OPEN = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> CloseHelper.quietCloseAll(OPEN)));
    }

    private Leftovers() {}
}
