package org.jroce.perf.traffic;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.agrona.CloseHelper;
import org.agrona.collections.Int2ObjectHashMap;
import org.jroce.perf.control.KeyRecord;
import org.jroce.perf.plan.Setup;
import org.jroce.perf.plan.Terms;
import org.jroce.report.RunFailure;
import org.jroce.verbs.AsyncEvent;
import org.jroce.verbs.CompletionQueue;
import org.jroce.verbs.Device;
import org.jroce.verbs.ProtectionDomain;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.QueuePairOptions;
import org.jroce.verbs.SharedReceiveQueue;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** One end's QPs, with their memory and the completion queue that they share. */
public final class Lanes implements AutoCloseable {
    /** What perftest's UD QPs use, unless RDMA CM finds them. */
    private static final int QKEY = 0x1111_1111;

    private static final int CM_QKEY = 0x0123_4567;

    /** Enough for the greeting that a UD client sends under {@code -R}. */
    private static final int LEAST_INLINE_BYTES = Integer.BYTES;

    final CompletionQueue completions;
    final @Nullable SharedReceiveQueue sharedReceives;

    private final Device device;
    private final Layout layout;
    private final ProtectionDomain domain;
    private final List<Lane> lanes = new ArrayList<>();
    private final Int2ObjectHashMap<Lane> byQpn = new Int2ObjectHashMap<>();

    private @Nullable String failure;

    public Lanes(Device device, InetAddress address, Layout layout) {
        this.device = device;
        this.layout = layout;
        this.completions = device.createCompletionQueue((int) Math.max(1, layout.completions()));
        this.domain = device.createProtectionDomain();
        try {
            this.sharedReceives =
                    layout.sharesReceives() ? domain.createSharedReceiveQueue(layout.receiveDepth(), 1) : null;
            QueuePairOptions options = options(address, sharedReceives);
            for (int i = 0; i < layout.terms().queuePairs(); i++) {
                add(domain.createQueuePair(options));
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private QueuePairOptions options(InetAddress address, @Nullable SharedReceiveQueue shared) {
        boolean datagrams = layout.terms().transport() == Transport.UD;
        QueuePairOptions.Builder options = QueuePairOptions.builder(completions)
                .transport(layout.terms().transport())
                .address(address)
                .maxInline(Math.max(layout.inlineBytes(), datagrams ? LEAST_INLINE_BYTES : 0))
                .sendDepth(layout.sendQueueDepth())
                .receiveDepth(layout.receiveDepth());
        return (shared == null ? options : options.sharedReceiveQueue(shared)).build();
    }

    private void add(QueuePair qp) {
        Terms terms = layout.terms();
        Lane lane = new Lane(
                lanes.size(),
                qp,
                lanes.isEmpty() || terms.verify()
                        ? Buffers.of(domain, layout)
                        : new Buffers(lanes.get(0).local, lanes.get(0).target));
        if (terms.transport() == Transport.UD) {
            qp.bind(qkey());
        } else {
            qp.init();
        }
        lanes.add(lane);
        byQpn.put(qp.endpoint().queuePairNumber(), lane);
    }

    public int qkey() {
        return layout.terms().setup() == Setup.CM_QPS ? CM_QKEY : QKEY;
    }

    public ProtectionDomain domain() {
        return domain;
    }

    public Layout layout() {
        return layout;
    }

    public List<Lane> all() {
        return lanes;
    }

    Lane ofQp(int qpn) {
        return requireNonNull(byQpn.get(qpn));
    }

    /** What the peer must know of each lane. */
    public List<KeyRecord> keys() {
        return lanes.stream().map(this::keysOf).toList();
    }

    private KeyRecord keysOf(Lane lane) {
        Terms terms = layout.terms();
        int reads = terms.operation().isReadOrAtomic() || terms.validates()
                ? layout.tuning().outstandingReads()
                : 1;
        long address = lane.target.address();
        if (!terms.validates()) {
            return new KeyRecord(lane.qp.endpoint(), lane.target.remoteKey(), address, reads);
        }
        ValidationLayout validation = ValidationLayout.of(terms);
        return new KeyRecord(
                lane.qp.endpoint(),
                lane.target.remoteKey(),
                address + (validation.reads() ? 0 : validation.ringOffset(lane.index)),
                reads,
                address + validation.markersOffset());
    }

    /** The sum of each counter over the QPs. */
    public Map<String, Long> counters() {
        Map<String, Long> sums = new HashMap<>();
        lanes.forEach(lane -> lane.qp.counters().forEach((name, value) -> sums.merge(name, value, Long::sum)));
        return sums;
    }

    /** What the peer's packets show to be set up differently at its end. */
    public Optional<String> mismatch() {
        return lanes.stream().flatMap(lane -> lane.qp.mismatch().stream()).findFirst();
    }

    public void requireHealthy() throws InterruptedException {
        Optional<String> found = failure();
        if (found.isPresent()) {
            throw new RunFailure(found.get());
        }
    }

    /** The explanation of the first QP that failed by itself. A passive one has no completion to say so. */
    public Optional<String> failure() throws InterruptedException {
        while (failure == null) {
            Optional<AsyncEvent> event = device.awaitEvent(Duration.ZERO);
            if (event.isEmpty()) {
                return Optional.empty();
            }
            if (event.get().source() instanceof QueuePair qp
                    && byQpn.containsKey(qp.endpoint().queuePairNumber())) {
                failure = String.format(
                        "QP 0x%06x: %s",
                        qp.endpoint().queuePairNumber(), event.get().message());
            }
        }
        return Optional.of(failure);
    }

    @Override
    public void close() {
        CloseHelper.closeAll(domain, completions);
    }
}
