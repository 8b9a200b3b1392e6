package org.jroce.linux.route;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.agrona.CloseHelper;
import org.jroce.core.units.Time;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.net.NetlinkEvents;
import org.jroce.linux.packet.Sleeper;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.sys.Threads;

/** A thread that refreshes a {@link RouteCache} whenever the kernel says that something has changed. */
public final class InterfaceWatcher implements AutoCloseable {
    private static final long PROBE_INTERVAL_NS = Time.SECOND_NS;

    /**
     * A host that learns thousands of routes a second must not keep this thread busy, so it rests after each refresh.
     */
    private static final int REST_PER_WORK = 4;

    private static final long LONGEST_REST_NS = 200 * Time.MILLISECOND_NS;

    private final RouteCache routes;
    private final RefreshListener listener;
    private final NetlinkEvents events = new NetlinkEvents();
    private final Sleeper sleeper = new Sleeper(List.of(events.descriptor()));
    private final Thread thread;
    private final AtomicBoolean isRefreshWanted = new AtomicBoolean(true);
    private volatile boolean closed;

    /** Is told after each refresh, on the watcher's thread. */
    public interface RefreshListener {
        /** @param wentDown whether the interface has been down since the last call, even if it is up again */
        void onRefreshed(HostInterface now, boolean wentDown);
    }

    /** The thread stays in the network namespace of the one that calls this. */
    public InterfaceWatcher(RouteCache routes, RefreshListener listener) {
        this.routes = routes;
        this.listener = listener;
        routes.onRefreshWanted(() -> {
            isRefreshWanted.set(true);
            sleeper.wake();
        });
        this.thread = Threads.startDaemon("jroce-netlink", this::run);
    }

    private void run() {
        boolean wentDown = false;
        while (!closed) {
            NetlinkEvents.Changes changes = events.take(routes.hostInterface().index());
            wentDown |= changes.wentDown();
            try {
                if (isRefreshWanted.getAndSet(false) || changes.any()) {
                    long startNs = System.nanoTime();
                    routes.refresh();
                    listener.onRefreshed(routes.hostInterface(), wentDown);
                    wentDown = false;
                    LockSupport.parkNanos(Math.min(REST_PER_WORK * (System.nanoTime() - startNs), LONGEST_REST_NS));
                }
                routes.probeNeighboursInUse();
            } catch (LinuxException e) {
                // Descriptors may have run out, or an interface may have gone during the request. Try again later.
                isRefreshWanted.set(true);
            }
            sleeper.await(PROBE_INTERVAL_NS);
        }
    }

    @Override
    public void close() {
        closed = true;
        sleeper.wake();
        LockSupport.unpark(thread);
        Threads.join(thread);
        CloseHelper.closeAll(routes, sleeper, events);
    }
}
