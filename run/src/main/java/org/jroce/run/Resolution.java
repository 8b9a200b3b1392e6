package org.jroce.run;

import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jroce.core.address.Gid;
import org.jroce.core.wire.Route;
import org.jroce.linux.route.RouteCache;
import org.jroce.linux.sys.Errno;
import org.jspecify.annotations.Nullable;

/**
 * What {@code rdma_resolve_addr} has found.
 *
 * @param route null if there is none, and then the failure says why
 */
record Resolution(
        CmAddress destination,
        @Nullable Route route,
        @Nullable ErrnoException failure) {
    /** Programs choose their timeouts for a kernel, and the service's first look-up loads classes. */
    private static final int SHORTEST_TIMEOUT_MS = 1000;

    /**
     * Looks on another thread until ARP has been answered or the time is over, and gives the result to the engine's.
     */
    static void start(
            Adapter adapter, CmAddress source, CmAddress destination, int timeoutMs, Consumer<Resolution> whenDone) {
        long startNs = System.nanoTime();
        long timeoutNs = TimeUnit.MILLISECONDS.toNanos(Math.max(timeoutMs, SHORTEST_TIMEOUT_MS));
        poll(adapter, 0, () -> find(adapter, source, destination, System.nanoTime() - startNs, timeoutNs), whenDone);
    }

    @SuppressWarnings(
            "FutureReturnValueIgnored") // It fails only once the service has closed, with nobody left to tell.
    private static void poll(
            Adapter adapter, long delayNs, Supplier<Optional<Resolution>> attempt, Consumer<Resolution> whenDone) {
        Runnable step = () -> attempt.get()
                .ifPresentOrElse(
                        found -> adapter.onEngine(() -> whenDone.accept(found)),
                        () -> poll(adapter, RouteCache.POLL_NS, attempt, whenDone));
        adapter.resolver.schedule(step, delayNs, TimeUnit.NANOSECONDS);
    }

    private static Optional<Resolution> find(
            Adapter adapter, CmAddress source, CmAddress wanted, long waitedNs, long timeoutNs) {
        try {
            CmAddress destination = wanted.isWildcard()
                    ? new CmAddress(wanted.sourceOn(adapter), wanted.port())
                    : wanted.onDevice(adapter);
            Gid local = source.isWildcard() ? destination.sourceOn(adapter) : source.gid();
            Route route = adapter.findRoute(local, destination.gid(), waitedNs);
            ErrnoException.check(
                    route != null || waitedNs < timeoutNs,
                    Errno.ETIMEDOUT,
                    "neither " + wanted.gid() + " nor a gateway to it answered on " + adapter.port.name() + " in time");
            return Optional.ofNullable(route).map(found -> new Resolution(destination, found, null));
        } catch (ErrnoException e) {
            return Optional.of(new Resolution(wanted, null, e));
        }
    }
}
