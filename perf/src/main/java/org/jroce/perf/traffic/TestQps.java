package org.jroce.perf.traffic;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.agrona.CloseHelper;
import org.agrona.collections.Int2ObjectHashMap;
import org.jroce.perf.control.KeyRecord;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.plan.TestParameters;
import org.jroce.report.RunFailure;
import org.jroce.verbs.CompletionQueue;
import org.jroce.verbs.Device;
import org.jroce.verbs.ProtectionDomain;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.QueuePairOptions;
import org.jroce.verbs.SharedReceiveQueue;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** One engine's QPs, with their memory and the completion queue that they share. */
public final class TestQps implements AutoCloseable {
    /** The Q_Key of perftest's UD QPs. Under {@code -R} they use RDMA CM's Q_Key instead. */
    private static final int QKEY = 0x1111_1111;

    private static final int CM_QKEY = 0x0123_4567;

    /** Enough for the first datagram that a UD client sends under {@code -R}. */
    private static final int LEAST_INLINE_BYTES = Integer.BYTES;

    final CompletionQueue completions;
    final @Nullable SharedReceiveQueue sharedReceives;

    private final QpEvents events;
    private final int firstIndex;
    private final Layout layout;
    private final ProtectionDomain domain;
    private final List<TestQp> qps = new ArrayList<>();
    private final Int2ObjectHashMap<TestQp> byQpn = new Int2ObjectHashMap<>();

    private final AtomicReference<@Nullable String> failure = new AtomicReference<>();

    public TestQps(Device device, InetAddress address, Layout layout) {
        this(new QpEvents(device), address, layout, 0, layout.test().queuePairs());
    }

    /** The test's QPs from one index up to, but without, another. */
    public TestQps(QpEvents events, InetAddress address, Layout layout, int firstIndex, int endIndex) {
        Device device = events.device();
        this.events = events;
        this.firstIndex = firstIndex;
        this.layout = layout;
        this.completions = device.createCompletionQueue((int) Math.max(1, layout.completions()));
        this.domain = device.createProtectionDomain();
        try {
            this.sharedReceives =
                    layout.sharesReceives() ? domain.createSharedReceiveQueue(layout.receiveDepth(), 1) : null;
            QueuePairOptions options = options(address, sharedReceives);
            for (int i = firstIndex; i < endIndex; i++) {
                add(domain.createQueuePair(options));
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private QueuePairOptions options(InetAddress address, @Nullable SharedReceiveQueue shared) {
        boolean datagrams = layout.test().transport() == Transport.UD;
        QueuePairOptions.Builder options = QueuePairOptions.builder(completions)
                .transport(layout.test().transport())
                .address(address)
                .maxInline(Math.max(layout.inlineBytes(), datagrams ? LEAST_INLINE_BYTES : 0))
                .sendDepth(layout.sendQueueDepth())
                .receiveDepth(layout.receiveDepth());
        return (shared == null ? options : options.sharedReceiveQueue(shared)).build();
    }

    private void add(QueuePair qp) {
        TestParameters test = layout.test();
        TestQp testQp = new TestQp(
                firstIndex + qps.size(),
                qp,
                qps.isEmpty() || test.verify()
                        ? Buffers.of(domain, layout)
                        : new Buffers(qps.get(0).local, qps.get(0).target));
        if (test.transport() == Transport.UD) {
            qp.bind(qkey());
        } else {
            qp.init();
        }
        qps.add(testQp);
        events.watch(qp, message -> failure.compareAndSet(null, message));
        byQpn.put(qp.endpoint().queuePairNumber(), testQp);
    }

    public int qkey() {
        return layout.test().setup() == SetupMethod.CM_QPS ? CM_QKEY : QKEY;
    }

    public ProtectionDomain domain() {
        return domain;
    }

    public Layout layout() {
        return layout;
    }

    public List<TestQp> all() {
        return qps;
    }

    /** Where a QP is in {@link #all}. */
    int positionOf(TestQp testQp) {
        return testQp.index - firstIndex;
    }

    TestQp ofQp(int qpn) {
        return requireNonNull(byQpn.get(qpn));
    }

    /** The key record of each QP, to send to the peer. */
    public List<KeyRecord> keys() {
        return qps.stream().map(this::keysOf).toList();
    }

    private KeyRecord keysOf(TestQp testQp) {
        TestParameters test = layout.test();
        int reads = test.operation().isReadOrAtomic() || test.validates()
                ? layout.tuning().outstandingReads()
                : 1;
        long address = testQp.target.address();
        if (!test.validates()) {
            return new KeyRecord(testQp.qp.endpoint(), testQp.target.remoteKey(), address, reads);
        }
        ValidationLayout validation = ValidationLayout.of(test);
        return new KeyRecord(
                testQp.qp.endpoint(),
                testQp.target.remoteKey(),
                address + (validation.reads() ? 0 : validation.ringOffset(testQp.index)),
                reads,
                address + validation.markersOffset());
    }

    /** The sum of each counter over the QPs. */
    public Map<String, Long> counters() {
        Map<String, Long> sums = new HashMap<>();
        qps.forEach(testQp -> testQp.qp.counters().forEach((name, value) -> sums.merge(name, value, Long::sum)));
        return sums;
    }

    public void requireHealthy() throws InterruptedException {
        Optional<String> found = failure();
        if (found.isPresent()) {
            throw new RunFailure(found.get());
        }
    }

    /** Why the first QP failed, if one has. This reads asynchronous events, since a passive QP has no completions. */
    public Optional<String> failure() throws InterruptedException {
        events.deliver();
        return Optional.ofNullable(failure.get());
    }

    @Override
    public void close() {
        qps.forEach(testQp -> events.forget(testQp.qp));
        CloseHelper.closeAll(domain, completions);
    }
}
