package org.jroce.fabric.traffic;

import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jroce.core.observe.Counter;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.host.Host;
import org.jroce.fabric.host.MessageChannel;
import org.jroce.fabric.host.QpPair;
import org.jroce.fabric.result.FlowLog;
import org.jroce.transport.memory.HollowMemory;
import org.jroce.transport.queue.WorkRequest;

/**
 * Connects flows through the engines of a simulated network.
 *
 * @param commonClock for events that concern several hosts
 */
public record SimulatedHosts(List<Host> hosts, EventQueue commonClock, IdealTimes idealTimes, FlowLog log)
        implements Hosts {
    private static final List<Counter> KEPT =
            List.of(Counter.RP_CNP_HANDLED, Counter.RETRANSMITTED_PACKETS, Counter.LOCAL_ACK_TIMEOUT_ERR);

    @Override
    public String nameOf(int host) {
        return hosts.get(host).name();
    }

    @Override
    public double linkRateBps(int host) {
        return hosts.get(host).wire().rateBps();
    }

    @Override
    public EventQueue clockOf(int host) {
        return hosts.get(host).clock();
    }

    @Override
    public FlowConnections open(FlowShape shape) {
        return new QpPairs(shape);
    }

    private final class QpPairs implements FlowConnections {
        private final FlowShape shape;
        private final HollowMemory sink = new HollowMemory(WorkRequest.MAX_MESSAGE_BYTES);
        private final Set<QpPair> open = new LinkedHashSet<>();
        private final long[] countsOfClosed = new long[KEPT.size()];

        QpPairs(FlowShape shape) {
            this.shape = shape;
        }

        @Override
        public MessageChannel connect(int to, QpPair.DeliveryListener listener) {
            Workload.Common common = shape.common();
            QpPair pair = new QpPair(
                    hosts.get(shape.from()),
                    hosts.get(to),
                    common.op(),
                    shape.depth(),
                    common.marking(),
                    sink,
                    listener);
            open.add(pair);
            return pair;
        }

        @Override
        public void disconnect(MessageChannel channel) {
            QpPair pair = (QpPair) channel;
            Arrays.setAll(countsOfClosed, i -> countsOfClosed[i] + pair.count(KEPT.get(i)));
            open.remove(pair);
            pair.close();
        }

        @Override
        public long deliveredBytes() {
            return sink.writtenBytes();
        }

        @Override
        public long count(Counter counter) {
            return countsOfClosed[KEPT.indexOf(counter)]
                    + open.stream().mapToLong(pair -> pair.count(counter)).sum();
        }

        @Override
        public double rateBps() {
            return oldest().map(QpPair::rateBps).orElse(Double.NaN);
        }

        @Override
        public double alpha() {
            return oldest().map(QpPair::alpha).orElse(Double.NaN);
        }

        private Optional<QpPair> oldest() {
            return open.stream().findFirst().filter(QpPair::isControlled);
        }
    }
}
