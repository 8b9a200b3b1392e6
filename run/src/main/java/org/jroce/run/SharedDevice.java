package org.jroce.run;

import java.security.SecureRandom;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.random.RandomGenerator;
import org.jroce.core.address.Gid;
import org.jroce.core.wire.PathMtu;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.TrafficClass;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LinuxException;
import org.jroce.transport.engine.Engine;
import org.jroce.transport.unreliable.MulticastGroups;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.Limits;
import org.jroce.verbs.internal.Devices;
import org.jroce.verbs.internal.core.CmPortClaims;
import org.jroce.verbs.internal.core.Context;
import org.jroce.verbs.internal.device.Driver;
import org.jroce.verbs.internal.device.Wiring;
import org.jspecify.annotations.Nullable;

/** The one device that all programs of a service share. */
final class SharedDevice implements AutoCloseable {

    static final int MAX_QUEUE_DEPTH = 1 << 15;
    static final int MAX_CQ_DEPTH = 1 << 20;

    final Device api;
    final ClientProcesses programs;
    final ServicePort port;
    final Driver driver;
    final CmPortClaims cmPortClaims;
    final RandomGenerator random = new SecureRandom();
    /** The IDs of RDMA CM belong to no context of their program, so they all use this one. */
    final Context cmContext;

    final Engine engine;
    final Limits limits;
    final int pathMtuBytes;
    final RemoteMemoryBuffer memoryBuffer;
    final CmPorts cmPorts = new CmPorts(random);
    final XrcDomains xrcDomains;

    /** Whether the response to the rest of a READ begins with First. libibverbs has no attribute for that. */
    volatile boolean resumesReadsWithFirst = true;

    /** For the look-ups that a program does not wait for. */
    final ScheduledExecutorService resolver = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "jroce-resolver");
        thread.setDaemon(true);
        return thread;
    });

    final GidTable gids;

    static SharedDevice open(ServicePort port, DeviceOptions options) {
        RemoteMemoryBuffer memoryBuffer = new RemoteMemoryBuffer();
        ClientProcesses programs = new ClientProcesses(memoryBuffer);
        Devices.Opened opened =
                Devices.openWithParts(port, options, Wiring.real().serving(programs));
        return new SharedDevice(port, opened, programs, memoryBuffer);
    }

    private SharedDevice(
            ServicePort port, Devices.Opened opened, ClientProcesses programs, RemoteMemoryBuffer memoryBuffer) {
        this.api = opened.device();
        this.programs = programs;
        this.port = port;
        this.driver = opened.driver();
        this.cmPortClaims = opened.cmPortClaims();
        this.engine = opened.engine();
        this.limits = opened.device().limits();
        this.pathMtuBytes = opened.device().pathMtu();
        this.memoryBuffer = memoryBuffer;
        this.gids = new GidTable(port.gids());
        this.cmContext = newContext();
        this.xrcDomains = new XrcDomains(newContext());
    }

    int priorityOf(int trafficClass) {
        return engine.settings().dscpMap().priorityOf(TrafficClass.dscp(trafficClass));
    }

    Context newContext() {
        return new Context(engine, pathMtuBytes, port::gids, port::joinGroup);
    }

    /** Null until the neighbour answers ARP. This asks the kernel, so it must not run on the engine's thread. */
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

    /**
     * This falls with the interface's MTU. It cannot rise, since the receive ring was sized for the MTU at the start.
     */
    int activePathMtuBytes() {
        return Math.max(PathMtu.MIN_BYTES, Math.min(pathMtuBytes, PathMtu.forLinkMtu(port.linkMtuBytes())));
    }

    Replies.DeviceAttributes describe() {
        long mac = port.mac().bits();
        long eui64 = (mac >>> 24 << 40 | 0xFFFEL << 24 | (mac & 0xFF_FFFF)) ^ 0x02L << 56;
        PortSpeed speed = PortSpeed.covering(port.speedBps());
        return new Replies.DeviceAttributes(
                eui64,
                activePathMtuBytes(),
                speed.mbps,
                speed.widthCode,
                speed.laneSpeedCode,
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
                MulticastGroups.MAX_ATTACHMENTS,
                Math.min(HandleTable.MAX_OBJECTS, ResourceLimit.MAPPINGS.forOne));
    }

    /** Peers are told of the connections that are still up. */
    @Override
    public void close() {
        try (api) {
            driver.run(programs::closeAll);
        }
    }
}
