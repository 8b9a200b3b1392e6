package org.jroce.it;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.Executors;
import org.agrona.CloseHelper;
import org.jroce.verbs.Access;
import org.jroce.verbs.AddressHandle;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionQueue;
import org.jroce.verbs.ConnectOptions;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.Endpoint;
import org.jroce.verbs.MemoryRegion;
import org.jroce.verbs.ProtectionDomain;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.QueuePairOptions;
import org.jroce.verbs.ReceiveRequest;
import org.jroce.verbs.SendRequest;
import org.jroce.verbs.Transport;

/** jroce in this JVM, through its public API alone, on the wire0 of a namespace. */
final class JroceEnd implements End {
    private static final int DEPTH = 256;

    private final Namespace host;
    private final Device device;
    private final ProtectionDomain domain;
    private final MemoryRegion region;
    private final CompletionQueue completions;
    private QueuePair qp;
    private boolean datagrams;
    private AddressHandle peerHost;
    private int peerQpn;

    JroceEnd(Namespace host) {
        this(host, DeviceOptions.defaults());
    }

    JroceEnd(Namespace host, DeviceOptions options) {
        this(host, host.call(() -> Device.open("wire0", options)));
    }

    private JroceEnd(Namespace host, Device device) {
        this.host = host;
        this.device = device;
        this.domain = device.createProtectionDomain();
        this.region = domain.allocate(MEMORY_BYTES, Access.REMOTE_WRITE, Access.REMOTE_READ, Access.REMOTE_ATOMIC);
        this.completions = device.createCompletionQueue(2 * DEPTH);
    }

    /** Another end on the same device, which closes with this one. */
    JroceEnd sibling() {
        return new JroceEnd(host, device);
    }

    /** One counter minus another, both read at the same instant. */
    long difference(String name, String less) {
        Map<String, Long> counters = device.counters();
        return counters.get(name) - counters.get(less);
    }

    long counter(String name) {
        return device.counters().get(name);
    }

    void awaitCount(String name, long count) {
        Wait.until(() -> count + " " + name + " in " + device.counters(), () -> counter(name) >= count);
    }

    /** Lets a device with {@code Threading.CALLER} work until it is idle. It reads no frame at any other time. */
    void runUntilIdle() {
        while (device.progress()) {
            Thread.onSpinWait();
        }
    }

    /** Posts this many WRITEs to the start of the peer's region, and returns them. */
    List<Work> postWrites(End peer, int count, int bytes) {
        List<Work> writes =
                Collections.nCopies(count, new Work(Operation.WRITE, 0, new Range(0, bytes), peer.memory()));
        post(writes);
        return writes;
    }

    @Override
    public Endpoint createQueuePair(QpSettings settings) {
        CloseHelper.close(qp);
        datagrams = settings.transport == Transport.UD;
        qp = domain.createQueuePair(QueuePairOptions.builder(completions)
                .sendDepth(DEPTH)
                .receiveDepth(DEPTH)
                .transport(settings.transport)
                .address(settings.subnet.among(device.addresses()))
                .firstPsn(settings.firstPsn)
                .build());
        return qp.endpoint();
    }

    @Override
    public void connect(Endpoint peer, QpSettings settings) {
        // Both calls ask the kernel for a route, so they must run inside the namespace.
        if (datagrams) {
            qp.bind(QpSettings.QKEY);
            peerHost = host.call(() -> domain.createAddressHandle(endpoint().address(), peer.address(), settings.path));
            peerQpn = peer.queuePairNumber();
            return;
        }
        ConnectOptions options = ConnectOptions.builder()
                .path(settings.path)
                .pathMtu(settings.pathMtuBytes)
                .ackTimeout(settings.ackTimeoutCode)
                .rnrRetries(settings.rnrRetries)
                .initiatorDepth(QpSettings.READS_AND_ATOMICS)
                .responderResources(QpSettings.READS_AND_ATOMICS)
                .resumedRead(settings.resumedRead)
                .build();
        host.call(Executors.callable(() -> qp.connect(peer, options)));
    }

    @Override
    public Endpoint endpoint() {
        return qp.endpoint();
    }

    @Override
    public Remote memory() {
        return new Remote(region.address(), region.remoteKey());
    }

    @Override
    public void fill(Range range, int seed) {
        region.buffer().put(range.offset(), End.pattern(range.bytes(), seed));
    }

    @Override
    public byte[] read(Range range) {
        byte[] bytes = new byte[range.bytes()];
        region.buffer().get(range.offset(), bytes);
        return bytes;
    }

    @Override
    public void postReceive(long id, Range range) {
        qp.post(new ReceiveRequest()
                .buffer(region, range.offset(), range.bytes())
                .id(id));
    }

    @Override
    public void post(List<Work> requests) {
        requests.stream().map(this::translate).toList().forEach(qp::post);
    }

    private SendRequest translate(Work work) {
        long address = work.target().address();
        int key = work.target().key();
        SendRequest request = new SendRequest();
        request = switch (work.operation()) {
            case WRITE, WRITE_IMMEDIATE -> request.write(address, key);
            case SEND, SEND_IMMEDIATE -> datagrams ? request.sendTo(peerHost, peerQpn, key) : request.send();
            case READ -> request.read(address, key);
            case COMPARE_AND_SWAP -> request.compareAndSwap(address, key, work.operand(), work.swap());
            case FETCH_AND_ADD -> request.fetchAndAdd(address, key, work.operand());
            case SEND_INVALIDATE -> throw new IllegalArgumentException("the probe of run/src/it/c sends these");
        };
        if (work.operation().hasImmediate) {
            request.immediate((int) work.operand());
        }
        if (work.fence()) {
            request.fence();
        }
        if (work.solicited()) {
            request.solicited();
        }
        return request.buffer(region, work.range().offset(), work.range().bytes())
                .id(work.id());
    }

    @Override
    public Done awaitCompletion() {
        Completion done = new Completion();
        Wait.until(() -> "a completion; " + device.counters(), () -> completions.poll(done));
        OptionalInt immediate = done.hasImmediate() ? OptionalInt.of(done.immediate()) : OptionalInt.empty();
        OptionalInt source = datagrams ? OptionalInt.of(done.sourceQueuePairNumber()) : OptionalInt.empty();
        return new Done(done.id(), done.status(), done.kind(), done.length(), immediate, source);
    }

    @Override
    public boolean awaitSolicited(Duration timeout) {
        try {
            return completions.awaitSolicited(timeout);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError("interrupted", e);
        }
    }

    @Override
    public void close() {
        device.close();
    }
}
