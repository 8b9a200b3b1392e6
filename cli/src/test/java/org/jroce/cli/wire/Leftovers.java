package org.jroce.cli.wire;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.agrona.CloseHelper;

/** Namespaces and guests would outlive a test run that Ctrl-C ends, so this closes them on the way out. */
final class Leftovers {
    static final Set<AutoCloseable> OPEN = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> CloseHelper.quietCloseAll(OPEN)));
    }

    private Leftovers() {}
}
