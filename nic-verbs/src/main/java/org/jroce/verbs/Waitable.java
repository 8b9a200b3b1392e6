package org.jroce.verbs;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jroce.verbs.internal.device.Driver;

/**
 * Something that {@link #awaitAny} can wait for, so that one thread can serve many clients.
 *
 * <ul>
 *   <li>A {@link CompletionQueue} is ready while it holds a completion.
 *   <li>A {@link Listener} is ready while it holds a connection request.
 *   <li>A {@link Device} is ready while it holds an {@link AsyncEvent}.
 * </ul>
 */
public sealed interface Waitable permits CompletionQueue, Listener, Device {
    /**
     * Waits until at least one source is ready. It takes nothing: poll the sources that it returns, or wait for them
     * with a timeout of zero. The sources may belong to several devices, if each device has its own thread or all are
     * {@link Threading#CALLER} devices of one {@link MemoryNetwork}.
     *
     * @return the sources that are ready, in the order given; empty if none became ready in time
     * @throws IllegalArgumentException if there is no source, or one thread cannot wait for all their devices
     * @throws IllegalStateException if a source is closed, before or during the wait
     */
    static <T extends Waitable> List<T> awaitAny(Collection<? extends T> sources, Duration timeout)
            throws InterruptedException {
        List<T> all = List.copyOf(sources);
        if (all.isEmpty()) {
            throw new IllegalArgumentException("there is nothing to wait for");
        }
        List<Resource> resources = all.stream().map(Resource.class::cast).toList();
        resources.forEach(Resource::requireOpen);
        List<Driver> drivers =
                resources.stream().map(resource -> resource.driver).distinct().toList();
        drivers.get(0)
                .awaitWith(
                        drivers.subList(1, drivers.size()),
                        () -> isAnyReady(all),
                        TimeUnit.NANOSECONDS.convert(timeout));
        resources.forEach(Resource::requireOpen);
        return all.stream().filter(Waitable::isReady).toList();
    }

    /** An engine's thread asks this after each pass, so it makes no garbage. */
    private static boolean isAnyReady(List<? extends Waitable> sources) {
        for (int i = 0; i < sources.size(); i++) {
            if (isReady(sources.get(i))) {
                return true;
            }
        }
        return false;
    }

    private static boolean isReady(Waitable source) {
        if (source instanceof CompletionQueue queue) {
            return queue.isReady();
        }
        return source instanceof Listener listener ? listener.isReady() : ((Device) source).isReady();
    }
}
