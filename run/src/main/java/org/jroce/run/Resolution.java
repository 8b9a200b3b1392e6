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
 * The result of {@code rdma_resolve_addr}.
 *
 * @param route null if no route was found, in which case {@code failure} gives the reason
 */
record Resolution(
        CmAddress destination,
        @Nullable Route route,
        @Nullable ErrnoException failure) {
    /**
     * Programs choose timeouts that suit the kernel. The service's first look-up is slower, because it loads classes.
     */
    private static final int SHORTEST_TIMEOUT_MS = 1000;

    /**
     * Repeats the look-up on the resolver's thread until ARP is answered or the timeout passes. Then calls
     * {@code whenDone} on the engine's thread.
     */
    static void start(
            SharedDevice device,
            CmAddress source,
            CmAddress destination,
            int timeoutMs,
            Consumer<Resolution> whenDone) {
        long startNs = System.nanoTime();
        long timeoutNs = TimeUnit.MILLISECONDS.toNanos(Math.max(timeoutMs, SHORTEST_TIMEOUT_MS));
        poll(device, 0, () -> find(device, source, destination, System.nanoTime() - startNs, timeoutNs), whenDone);
    }

    // The task fails only after the service has closed, when no program is waiting for the result.
    @SuppressWarnings("FutureReturnValueIgnored")
    private static void poll(
            SharedDevice device, long delayNs, Supplier<Optional<Resolution>> attempt, Consumer<Resolution> whenDone) {
        Runnable step = () -> attempt.get()
                .ifPresentOrElse(
                        found -> device.driver.run(() -> whenDone.accept(found)),
                        () -> poll(device, RouteCache.POLL_NS, attempt, whenDone));
        device.resolver.schedule(step, delayNs, TimeUnit.NANOSECONDS);
    }

    private static Optional<Resolution> find(
            SharedDevice device, CmAddress source, CmAddress wanted, long waitedNs, long timeoutNs) {
        try {
            CmAddress destination = wanted.isWildcard()
                    ? new CmAddress(wanted.sourceOn(device), wanted.port())
                    : wanted.onDevice(device);
            Gid local = source.isWildcard() ? destination.sourceOn(device) : source.gid();
            Route route = device.findRoute(local, destination.gid(), waitedNs);
            ErrnoException.check(
                    route != null || waitedNs < timeoutNs,
                    Errno.ETIMEDOUT,
                    "neither " + wanted.gid() + " nor a gateway to it answered on " + device.port.name() + " in time");
            return Optional.ofNullable(route).map(found -> new Resolution(destination, found, null));
        } catch (ErrnoException e) {
            return Optional.of(new Resolution(wanted, null, e));
        }
    }
}
