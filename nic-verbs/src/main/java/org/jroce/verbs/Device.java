package org.jroce.verbs;

import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.agrona.concurrent.ManyToManyConcurrentArrayQueue;
import org.jroce.core.address.Gid;
import org.jroce.core.observe.Counter;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.linux.sys.LinuxException;
import org.jroce.transport.cm.ConnectionManager;
import org.jroce.transport.engine.Engine;
import org.jroce.verbs.internal.device.CallerDriver;
import org.jroce.verbs.internal.device.Driver;
import org.jroce.verbs.internal.device.LinuxPort;
import org.jroce.verbs.internal.device.Parts;
import org.jroce.verbs.internal.device.Port;
import org.jroce.verbs.internal.device.PortEvent;
import org.jroce.verbs.internal.device.Services;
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
public final class Device extends Resource {
    final Port port;
    final Engine engine;
    final Driver driver;
    final RandomGenerator random;
    final ConnectionManager connectionManager;
    final Services services;
    private final int pathMtuBytes;
    private final List<String> warnings = new ArrayList<>();
    private final Supplier<List<String>> linkWarnings;
    private final BooleanSupplier hasNewActivity = this::hasNewActivity;
    private final Limits limits;
    private final Queue<AsyncEvent> events = new ManyToManyConcurrentArrayQueue<>(Limits.EVENTS);

    private int protectionDomains;
    private volatile long busyPassesSeen;
    private @Nullable StatServer statServer;
    private final AutoCloseable portWatcher;

    private Device(Port port, DeviceOptions options, Wiring wiring) {
        super(null, "device");
        this.port = port;
        this.random = wiring.random();
        this.pathMtuBytes = EngineFactory.pathMtu(port, options);
        Port.Attachment attachment = port.attach(pathMtuBytes, options.offload, random);
        this.linkWarnings = attachment.warnings();
        this.limits = new Limits(attachment.qpns().count());
        this.engine = EngineFactory.create(port, attachment, options, wiring);
        this.services = new Services(port, attachment.qpns(), pathMtuBytes);
        this.connectionManager = engine.startConnectionManager(services);
        this.driver = options.threading == Threading.CALLER
                ? new CallerDriver(engine, options.busyPollNs)
                : new ThreadDriver(engine, options.busyPollNs);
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
            driver.call(() -> {
                task.run();
                return this;
            });
        } catch (IllegalStateException | UncheckedIOException e) {
            // The engine has stopped, and tells the application why at its next call.
        }
    }

    private void onPortEvent(PortEvent event) {
        if (event == PortEvent.ADDRESSES_CHANGED) {
            raise(AsyncEvent.Kind.ADDRESSES_CHANGED, this, name() + " now has the addresses " + port.gids());
            return;
        }
        boolean isUp = event == PortEvent.UP;
        engine.onPortState(isUp);
        raise(
                isUp ? AsyncEvent.Kind.PORT_ACTIVE : AsyncEvent.Kind.PORT_ERROR,
                this,
                name() + (isUp ? " is up" : " is down"));
    }

    /** For {@code internal.Devices}. */
    Parts parts() {
        return new Parts(engine, driver, connectionManager, services, random);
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
        return open(Platform.ask(() -> new LinuxPort(interfaceName)), options, Wiring.real());
    }

    static Device open(Port port, DeviceOptions options, Wiring wiring) {
        Platform.requireJvmFlag();
        return Platform.ask(() -> new Device(port, options, wiring));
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
        return pathMtuBytes;
    }

    /** Things that do not stop it, but that a user should hear. More may be added as it runs. */
    public List<String> warnings() {
        return Stream.concat(warnings.stream(), linkWarnings.get().stream()).toList();
    }

    public Limits limits() {
        return limits;
    }

    public ProtectionDomain createProtectionDomain() {
        return adopt(() -> new ProtectionDomain(this, ++protectionDomains));
    }

    /** A queue that holds at least {@code depth} completions. */
    public CompletionQueue createCompletionQueue(int depth) {
        Arguments.range("a completion queue's depth", depth, 1, Limits.COMPLETION_QUEUE_DEPTH);
        return adopt(() -> Platform.allocate(depth + " completions", () -> new CompletionQueue(this, depth)));
    }

    /**
     * Waits for RC and UC connections to a port of RDMA CM, on all the device's addresses. These ports are not TCP's.
     *
     * @throws DeviceException if a device on this interface has the port already
     */
    public Listener listen(int port) {
        return adopt(() -> new Listener(this, Service.RC, port));
    }

    /** The same for peers that ask which UD QP serves a port. Those ports are a set of their own. */
    public Listener listenForDatagrams(int port) {
        return adopt(() -> new Listener(this, Service.UD, port));
    }

    /**
     * Waits until the engine has done anything at all since this method last returned, such as placing a WRITE, which
     * no completion shows. One thread at a time may use it.
     *
     * @return false if nothing happened in time
     */
    public boolean awaitActivity(Duration timeout) throws InterruptedException {
        requireOpen();
        boolean active = driver.await(hasNewActivity, TimeUnit.NANOSECONDS.convert(timeout));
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
        return Duration.ofNanos(control(this, () -> engine.stalls().takeLongestNs(engine.clockNs())));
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
        return control(this, () -> engine.counters().snapshot());
    }

    /** Takes the oldest asynchronous event, waiting for one if need be. With a timeout of zero it only looks. */
    public Optional<AsyncEvent> awaitEvent(Duration timeout) throws InterruptedException {
        requireOpen();
        driver.await(() -> !events.isEmpty(), TimeUnit.NANOSECONDS.convert(timeout));
        return Optional.ofNullable(events.poll());
    }

    /** Called on the engine's thread. */
    void raise(AsyncEvent.Kind kind, Resource source, String message) {
        if (!events.offer(new AsyncEvent(kind, source, message))) {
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
        return path.applyTo(Platform.ask(() -> port.route(local, remote, path.vlanId())));
    }

    @Override
    Object lock() {
        // Whoever holds the lock may be waiting for the engine.
        driver.requireOutsideEngine();
        return super.lock();
    }

    /** Runs a control call on the engine, unless the resource that it is about has been closed. */
    <T> T control(Resource subject, Supplier<T> call) {
        synchronized (lock()) {
            subject.requireOpen();
            return driver.call(call);
        }
    }

    /** The same for a call without a result. */
    void command(Resource subject, Runnable call) {
        control(subject, () -> {
            call.run();
            return subject;
        });
    }

    @Override
    public void close() {
        closeWithChildren(() -> CloseHelper.closeAll(statServer, portWatcher, driver::close));
    }

    @Override
    public String toString() {
        return "Device " + name();
    }
}
