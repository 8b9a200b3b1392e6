package org.jroce.run;

import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.jroce.core.address.Gid;
import org.jroce.core.wire.PathMtu;
import org.jroce.core.wire.Route;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LinuxException;
import org.jroce.transport.engine.Engine;
import org.jroce.verbs.Device;
import org.jroce.verbs.Limits;
import org.jroce.verbs.internal.Devices;
import org.jroce.verbs.internal.device.Parts;
import org.jspecify.annotations.Nullable;

/** The one NIC that all of a service's programs share, as verbs show it to them. */
final class Adapter {
    static final int PORT_NUMBER = 1;
    static final int MAX_QUEUE_DEPTH = 1 << 15;
    static final int MAX_CQ_DEPTH = 1 << 20;

    final ServicePort port;
    final Parts parts;
    final Engine engine;
    final Limits limits;
    final int pathMtuBytes;
    final RemoteMemoryBuffer courier = new RemoteMemoryBuffer();
    final CmPorts cmPorts;
    final Map<ResourceLimit, Long> usedByAll = new EnumMap<>(ResourceLimit.class);

    /** For the look-ups that a program does not wait for. */
    final ScheduledExecutorService resolver = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "jroce-resolver");
        thread.setDaemon(true);
        return thread;
    });

    final GidTable gids;

    private int protectionDomains;

    Adapter(ServicePort port, Device device) {
        this.port = port;
        this.parts = Devices.partsOf(device);
        this.engine = parts.engine();
        this.limits = device.limits();
        this.pathMtuBytes = device.pathMtu();
        this.cmPorts = new CmPorts(parts.random());
        this.gids = new GidTable(port.gids());
    }

    /** No two programs have the same, which is what keeps each from the others' keys. */
    int newProtectionDomain() {
        return ++protectionDomains;
    }

    /** Waits for it. */
    void onEngine(Runnable step) {
        parts.driver().call(() -> {
            step.run();
            return this;
        });
    }

    /** Null while the neighbour has yet to answer ARP. It asks the kernel, so it is not for the engine's thread. */
    @Nullable
    Route findRoute(Gid local, Gid remote, long waitedNs) {
        ErrnoException.check(
                local.isIpv4() == remote.isIpv4(),
                "our GID is " + local + " and the peer's " + remote + ", which are of different families");
        try {
            return port.findRoute(local, remote, waitedNs);
        } catch (LinuxException e) {
            throw new ErrnoException(Errno.EHOSTUNREACH, String.valueOf(e.getMessage()));
        }
    }

    /** It follows the interface's MTU down, but not up, since the receive ring was cut for the first. */
    int activePathMtuBytes() {
        return Math.max(PathMtu.MIN_BYTES, Math.min(pathMtuBytes, PathMtu.forLinkMtu(port.linkMtuBytes())));
    }

    Replies.DeviceAttributes describe() {
        long mac = port.mac().bits();
        long eui64 = (mac >>> 24 << 40 | 0xFFFEL << 24 | (mac & 0xFF_FFFF)) ^ 0x02L << 56;
        return new Replies.DeviceAttributes(
                eui64,
                activePathMtuBytes(),
                (long) (port.speedBps() / 1e6),
                gids.size(),
                port.interfaceIndex(),
                port.isUp(),
                limits.queuePairs(),
                MAX_QUEUE_DEPTH,
                MAX_CQ_DEPTH,
                limits.readsAndAtomics(),
                limits.messageBytes(),
                limits.regionBytes(),
                HandleTable.MAX_OBJECTS,
                Math.min(HandleTable.MAX_OBJECTS, ResourceLimit.MAPPINGS.forOne));
    }
}
