package org.jroce.gen.agent;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jroce.core.observe.Counter;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.host.MessageChannel;
import org.jroce.fabric.host.QpPair;
import org.jroce.fabric.traffic.FlowConnections;
import org.jroce.fabric.traffic.FlowShape;

/** This host's QPs of one flow. It has none if the flow runs between two other hosts of a ring. */
final class WireFlow implements FlowConnections {
    private static final List<Counter> KEPT = List.of(
            Counter.REQ_COMPLETED_BYTES,
            Counter.RX_MESSAGE_BYTES,
            Counter.TX_READ_BYTES,
            Counter.RP_CNP_HANDLED,
            Counter.RETRANSMITTED_PACKETS,
            Counter.LOCAL_ACK_TIMEOUT_ERR);

    /** In the whole scenario. */
    final int number;

    /** Among this host's flows. */
    final int place;

    final FlowShape shape;
    final Map<Integer, List<WireQp>> byReceiver = new TreeMap<>();

    private final int host;
    private final IntFunction<EventQueue> clocks;
    private final Map<Counter, Long> counts = new EnumMap<>(Counter.class);
    private double rateBps = Double.NaN;
    private boolean isFrozen;

    WireFlow(int number, int place, FlowShape shape, int host, IntFunction<EventQueue> clocks) {
        this.number = number;
        this.place = place;
        this.shape = shape;
        this.host = host;
        this.clocks = clocks;
    }

    boolean isRequester() {
        return shape.requester(shape.to().get(0)) == host;
    }

    int peerFor(int receiver) {
        return host == receiver ? shape.from() : receiver;
    }

    Stream<WireQp> qps() {
        return byReceiver.values().stream().flatMap(List::stream);
    }

    /** A real connection takes too long to make for each message, so each takes the least busy of a few. */
    @Override
    public MessageChannel connect(int to, QpPair.DeliveryListener listener) {
        if (to == host) {
            byReceiver.getOrDefault(to, List.of()).forEach(qp -> qp.tellArrivalsTo(listener));
        }
        return new MessageChannel() {
            @Override
            public void post(long message, int bytes) {
                WireQp qp = leastBusy(to);
                qp.post(listener, message, bytes);
                if (qp.hasFailed()) {
                    clock().at(0, qp::reportFailure); // Not now, since the caller is in the middle of posting.
                }
            }

            @Override
            public void pace(double payloadBps) {
                // A READ's data is sent by the other host, so only its requests are spaced.
                if (host == shape.from() && !leastBusy(to).hasFailed()) {
                    leastBusy(to).qp.pace(payloadBps);
                }
            }

            @Override
            public EventQueue clock() {
                return clocks.apply(shape.requester(to));
            }
        };
    }

    private WireQp leastBusy(int receiver) {
        List<WireQp> qps = requireNonNull(byReceiver.get(receiver));
        WireQp chosen = qps.get(0);
        for (int i = 1; i < qps.size(); i++) {
            chosen = qps.get(i).backlog() < chosen.backlog() ? qps.get(i) : chosen;
        }
        return chosen;
    }

    @Override
    public void disconnect(MessageChannel channel) {
        // Its QP serves later messages.
    }

    /** The figures below are as of the last call, because a QP gives its counters only all at once. */
    void readCounters() {
        if (isFrozen) {
            return;
        }
        counts.clear();
        qps().map(each -> each.qp.counters())
                .forEach(own -> KEPT.forEach(
                        counter -> counts.merge(counter, own.getOrDefault(counter.label(), 0L), Long::sum)));
        rateBps = qps().findFirst()
                .filter(each -> host == shape.from())
                .map(each -> each.qp.rateLimit())
                .orElse(Double.NaN);
    }

    /** A requester knows it from the ACKs, so that a host that runs perftest need not be asked. */
    @Override
    public long deliveredBytes() {
        return isRequester()
                ? count(Counter.REQ_COMPLETED_BYTES)
                : count(Counter.RX_MESSAGE_BYTES) + count(Counter.TX_READ_BYTES);
    }

    @Override
    public long count(Counter counter) {
        return counts.getOrDefault(counter, 0L);
    }

    @Override
    public double rateBps() {
        return rateBps;
    }

    /** Its figures stay as they are now. */
    void freeze() {
        readCounters();
        isFrozen = true;
    }
}
