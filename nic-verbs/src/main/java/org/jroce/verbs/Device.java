package org.jroce.verbs;

import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.concurrent.AtomicBuffer;
import org.agrona.concurrent.ManyToManyConcurrentArrayQueue;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.cm.ServiceId;
import org.jroce.core.observe.Counter;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.linux.sys.LinuxException;
import org.jroce.transport.engine.Engine;
import org.jroce.verbs.internal.core.Arguments;
import org.jroce.verbs.internal.core.CmListener;
import org.jroce.verbs.internal.core.Context;
import org.jroce.verbs.internal.core.Cq;
import org.jroce.verbs.internal.core.EventType;
import org.jroce.verbs.internal.core.Pd;
import org.jroce.verbs.internal.core.Xrcd;
import org.jroce.verbs.internal.device.CallerDriver;
import org.jroce.verbs.internal.device.CmPortTable;
import org.jroce.verbs.internal.device.Driver;
import org.jroce.verbs.internal.device.LinkSettings;
import org.jroce.verbs.internal.device.LinuxPort;
import org.jroce.verbs.internal.device.Port;
import org.jroce.verbs.internal.device.ThreadDriver;
import org.jroce.verbs.internal.device.Wiring;
import org.jroce.verbs.internal.stat.Snapshot;
import org.jroce.verbs.internal.stat.StatServer;
import org.jspecify.annotations.Nullable;

/**
 * A RoCEv2 network card. It owns protection domains and completion queues, and closing it closes them.
 *
 * <p>Thread-safe under {@link Threading#OWN_THREAD}.
 */
public final class Device extends Resource implements Waitable {
    final Port port;
    final Engine engine;
    final Context context;
    final RandomGenerator random;
    final CmPortTable cmPorts;
    /** By QP number. Only the engine's thread uses it. */
    final Int2ObjectHashMap<QueuePair> queuePairs = new Int2ObjectHashMap<>();

    private final List<String> warnings = new ArrayList<>();
    private final Supplier<List<String>> linkWarnings;
    private final BooleanSupplier hasNewActivity = this::hasNewActivity;
    private final Limits limits;
    private final Queue<AsyncEvent> events = new ManyToManyConcurrentArrayQueue<>(Limits.EVENTS);
    private final Set<AsyncEvent.Kind> unreported =
            EnumSet.of(AsyncEvent.Kind.DISCONNECTED, AsyncEvent.Kind.LAST_WQE_REACHED);
    private final AutoCloseable portWatcher;
    private volatile long busyPassesSeen;
    private @Nullable StatServer statServer;

    private Device(
            Driver driver,
            Context context,
            Port port,
            Port.Attachment attachment,
            CmPortTable cmPorts,
            RandomGenerator random,
            DeviceOptions options) {
        super(driver, context);
        this.port = port;
        this.engine = context.engine;
        this.context = context;
        this.random = random;
        this.cmPorts = cmPorts;
        this.linkWarnings = attachment.warnings();
        this.limits = new Limits(attachment.qpns().count());
        this.portWatcher = watchPort(options.vlanId);
        if (options.publishStatistics) {
            publishStatistics();
        }
    }

    private AutoCloseable watchPort(int vlanId) {
        AutoCloseable watcher = null;
        try {
            watcher = port.watch(this::runUnlessStopped, this::onPortEvent);
            port.joinVlan(vlanId);
            return watcher;
        } catch (RuntimeException e) {
            CloseHelper.quietCloseAll(watcher, driver::close);
            throw e;
        }
    }

    private void runUnlessStopped(Runnable task) {
        try {
            driver.run(task);
        } catch (IllegalStateException | UncheckedIOException e) {
            // The engine has stopped, and tells the application why at its next call.
        }
    }

    private void onPortEvent(EventType type) {
        if (type == EventType.GID_CHANGE) {
            raise(type, this, name() + " now has the addresses " + port.gids());
        } else {
            engine.onPortState(type == EventType.PORT_ACTIVE);
            raise(type, this, name() + (type == EventType.PORT_ACTIVE ? " is up" : " is down"));
        }
    }

    private void publishStatistics() {
        try {
            statServer = new StatServer(() -> driver.call(() -> Snapshot.of(engine, name())));
        } catch (LinuxException e) {
            warnings.add("'jroce stat' will not see this device: " + e.getMessage());
        }
    }

    /** Opens a device on a network interface with the default options. */
    public static Device open(String interfaceName) {
        return open(interfaceName, DeviceOptions.defaults());
    }

    /**
     * Opens a device on a network interface, whose addresses it shares with the kernel. Needs CAP_NET_RAW.
     *
     * @throws IllegalArgumentException if there is no such interface, or it cannot carry the path MTU
     * @throws DeviceException if the interface is down or has no address, or the privilege is missing
     * @throws UncheckedIOException if the capture file cannot be written
     */
    public static Device open(String interfaceName, DeviceOptions options) {
        Platform.requireJvmFlag();
        return open(Platform.ask(() -> new LinuxPort(interfaceName)), options, Wiring.real(), new CallerDriver.Group());
    }

    static Device open(Port port, DeviceOptions options, Wiring wiring, CallerDriver.Group callers) {
        Platform.requireJvmFlag();
        return Platform.ask(() -> {
            int pathMtuBytes = EngineFactory.pathMtu(port, options);
            Port.Attachment attachment = port.attach(
                    new LinkSettings(pathMtuBytes, options.offload, options.xdp, options.xdpQueue), wiring.random());
            CmPortTable cmPorts = new CmPortTable(port, attachment.qpns(), pathMtuBytes);
            Engine engine = EngineFactory.create(port, attachment, options, wiring, cmPorts);
            Driver driver = options.threading == Threading.CALLER
                    ? new CallerDriver(engine, options.busyPollNs, callers)
                    : new ThreadDriver(engine, options.busyPollNs);
            return new Device(
                    driver,
                    new Context(engine, pathMtuBytes, port::gids, port::joinGroup),
                    port,
                    attachment,
                    cmPorts,
                    wiring.random(),
                    options);
        });
    }

    public String name() {
        return port.name();
    }

    /** The addresses that QPs can use now (in verbs, the GID table). The first is the default. */
    public List<InetAddress> addresses() {
        return port.gids().stream().map(Gid::toInetAddress).toList();
    }

    /**
     * The address that the kernel's route to the host has for its source. Failing that, it is the first of the device's
     * that is of the host's family and scope, or of its family, or the first.
     */
    public InetAddress addressFor(InetAddress host) {
        return port.sourceFor(Gid.of(host)).map(Gid::toInetAddress).orElseGet(this::defaultAddress);
    }

    /** The TTL that packets to a host get from the kernel's route, unless {@link PathOptions} choose one. */
    public int hopLimitFor(InetAddress source, InetAddress host) {
        return port.hopLimitFor(Gid.of(source), Gid.of(host));
    }

    InetAddress defaultAddress() {
        return addresses().stream()
                .findFirst()
                .orElseThrow(() -> new DeviceException(name() + " has lost all its IP addresses", null, false));
    }

    /** The largest path MTU that its QPs can use, in bytes of payload. */
    public int pathMtu() {
        return context.pathMtuBytes;
    }

    /** What carries its frames, in words for a user, such as {@code AF_XDP (native, zero-copy)}. */
    public String dataPath() {
        return port.dataPath();
    }

    /** Problems that do not stop the device, in words for a user. More may be added as it runs. */
    public List<String> warnings() {
        return Stream.concat(warnings.stream(), linkWarnings.get().stream()).toList();
    }

    public Limits limits() {
        return limits;
    }

    /** A new group for regions and QPs. */
    public ProtectionDomain createProtectionDomain() {
        return call(() -> new ProtectionDomain(this, new Pd(context)));
    }

    /** A new group for the shared receive queues that XRC peers send to. */
    public XrcDomain createXrcDomain() {
        return call(() -> new XrcDomain(this, new Xrcd(context)));
    }

    /** A queue that holds at least {@code depth} completions. */
    public CompletionQueue createCompletionQueue(int depth) {
        AtomicBuffer memory = CompletionQueue.allocate(depth);
        return call(() ->
                Platform.allocate(depth + " completions", () -> new CompletionQueue(this, new Cq(context, memory))));
    }

    /**
     * Waits for RC and UC connections to a port of RDMA CM, on all the device's addresses. These ports are not TCP's.
     *
     * @throws DeviceException if a device on this interface has the port already
     */
    public Listener listen(int port) {
        return listen(Service.RC, port);
    }

    /** The same for peers that ask which UD QP serves a port. Those ports are a set of their own. */
    public Listener listenForDatagrams(int port) {
        return listen(Service.UD, port);
    }

    private Listener listen(Service service, int port) {
        long serviceId = ServiceId.of(service, Arguments.range("a port", port, 1, 65_535));
        return Platform.ask(() -> call(() ->
                        CmListener.listen(context, cmPorts, serviceId, Limits.BACKLOG, new CmListener.Front() {})))
                .map(listener -> new Listener(this, listener))
                .orElseThrow(
                        () -> new DeviceException("RDMA CM port " + port + " is in use on " + name(), null, false));
    }

    /**
     * Waits until the engine has done anything at all since this method last returned, such as placing a WRITE, which
     * no completion shows. One thread at a time may use it.
     *
     * @return false if nothing happened in time
     */
    public boolean awaitActivity(Duration timeout) throws InterruptedException {
        boolean active = waitUntil(hasNewActivity, timeout);
        if (active) {
            busyPassesSeen = engine.busyPasses();
        }
        return active;
    }

    private boolean hasNewActivity() {
        return engine.busyPasses() != busyPassesSeen;
    }

    /**
     * The longest time between two passes of the engine since this was last asked, not counting sleep for want of work.
     * Nothing is sent or acknowledged in such a time, so it shows whether a slow result was the peer's doing or ours.
     */
    public Duration takeLongestStall() {
        return Duration.ofNanos(call(() -> engine.stalls().takeLongestNs(engine.clockNs())));
    }

    /**
     * Under {@link Threading#CALLER}, runs the engine for one pass without blocking. Otherwise it does nothing.
     *
     * @return whether there was anything to do
     */
    public boolean progress() {
        requireOpen();
        return driver.progress() > 0;
    }

    /** A snapshot of the counters of the whole device, by name. */
    public Map<String, Long> counters() {
        return call(() -> engine.counters().snapshot());
    }

    /** Takes the oldest asynchronous event, waiting for one if need be. With a timeout of zero it only looks. */
    public Optional<AsyncEvent> awaitEvent(Duration timeout) throws InterruptedException {
        requireOpen();
        long timeoutNs = TimeUnit.NANOSECONDS.convert(timeout);
        long startNs = engine.clockNs();
        AsyncEvent event = null;
        // The queue counts an event before it can be taken, and another thread may take it first.
        while (event == null && driver.await(this::isReady, timeoutNs - (engine.clockNs() - startNs))) {
            requireOpen();
            event = events.poll();
        }
        return Optional.ofNullable(event);
    }

    /**
     * Reports these kinds of event from now on. Only {@link AsyncEvent.Kind#DISCONNECTED} and
     * {@link AsyncEvent.Kind#LAST_WQE_REACHED} need this. They happen in healthy runs, so they would mislead a program
     * that takes every event for a fault.
     */
    public void subscribe(AsyncEvent.Kind... kinds) {
        List<AsyncEvent.Kind> wanted = List.of(kinds);
        run(() -> wanted.forEach(unreported::remove));
    }

    boolean isReady() {
        return !events.isEmpty() || isClosed();
    }

    void raise(EventType type, Resource source, String message) {
        raise(AsyncEvent.Kind.of(type), source, message);
    }

    /** Called on the engine's thread. */
    void raise(AsyncEvent.Kind kind, Resource source, String message) {
        if (!unreported.contains(kind) && !events.offer(new AsyncEvent(kind, source, message))) {
            engine.probe().count(Counter.ASYNC_EVENTS_LOST);
        }
    }

    void requireOwn(InetAddress address) {
        if (!port.gids().contains(Gid.of(address))) {
            throw new IllegalArgumentException(address.getHostAddress() + " is not an address of " + name());
        }
    }

    Route route(InetAddress source, InetAddress destination, PathOptions path) {
        requireOwn(source);
        Gid local = Gid.of(source);
        Gid remote = Gid.of(destination);
        if (local.isIpv4() != remote.isIpv4()) {
            throw new IllegalArgumentException(
                    "our address " + local + " and the peer's " + remote + " are of different families");
        }
        MacAddress nextHop = path.destinationMac;
        return path.applyTo(
                Platform.ask(() -> nextHop == null
                        ? port.route(local, remote, path.vlanId())
                        : port.routeThrough(nextHop, local, remote, path.vlanId())),
                engine.settings().dscpMap());
    }

    /** Closes the device, and all that was created from it. Closing it again does nothing. */
    @Override
    public void close() {
        driver.requireOutsideEngine();
        synchronized (context) {
            if (!isClosed()) {
                // If the engine has died, the first step fails, and the last closes the objects on this thread.
                CloseHelper.closeAll(super::close, statServer, portWatcher, driver::close, context);
            }
        }
    }

    @Override
    public String toString() {
        return "Device " + name();
    }
}
