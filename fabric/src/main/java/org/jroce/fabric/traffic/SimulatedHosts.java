package org.jroce.fabric.traffic;

import org.jroce.fabric.host.HostSettings;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jroce.core.observe.Counter;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.host.Host;
import org.jroce.fabric.host.MessageChannel;
import org.jroce.fabric.host.QpPair;
import org.jroce.fabric.host.ServerLink;
import org.jroce.fabric.result.CollectiveLog;
import org.jroce.fabric.result.FlowLog;
import org.jroce.fabric.topology.FlowKey;
import org.jroce.fabric.topology.Topology;
import org.jroce.transport.memory.HollowMemory;
import org.jroce.transport.queue.WorkRequest;
import org.jspecify.annotations.Nullable;

/** Connects flows through the engines of a simulated network. */
public final class SimulatedHosts implements Hosts {
    private static final List<Counter> KEPT =
            List.of(Counter.RP_CNP_HANDLED, Counter.RETRANSMITTED_PACKETS, Counter.LOCAL_ACK_TIMEOUT_ERR);

    /**
     * Further connections take no memory until they are used. When a QP opens decides the order of events that have the
     * same time, and so a lower number would change what stored scenarios give.
     */
    private static final int OPENED_AT_ONCE = 4096;

    private final List<List<Host>> nics;
    private final Topology.Servers servers;
    private final EventQueue commonClock;
    private final IdealTimes idealTimes;
    private final FlowLog log = new FlowLog();
    private final List<CollectiveLog> collectives = new ArrayList<>();
    private final Map<Integer, ServerLink> serverLinks = new HashMap<>();
    private final int[] nextPlanes;
    private long connectionsMade;

    /**
     * @param nics for each host, one for each plane
     * @param commonClock for events that concern several hosts
     */
    public SimulatedHosts(
            List<List<Host>> nics, Topology.Servers servers, EventQueue commonClock, IdealTimes idealTimes) {
        this.nics = nics;
        this.servers = servers;
        this.commonClock = commonClock;
        this.idealTimes = idealTimes;
        this.nextPlanes = new int[nics.size()];
    }

    EventQueue commonClock() {
        return commonClock;
    }

    HostSettings settingsOf(int host) {
        return nics.get(host).get(0).settings();
    }

    IdealTimes idealTimes() {
        return idealTimes;
    }

    public FlowLog log() {
        return log;
    }

    /** Each job adds those of its collectives. */
    public List<CollectiveLog> collectives() {
        return collectives;
    }

    @Override
    public String nameOf(int host) {
        return nics.get(host).get(0).name();
    }

    @Override
    public double linkRateBps(int host) {
        return nics.get(host).stream().mapToDouble(nic -> nic.wire().rateBps()).sum();
    }

    @Override
    public int planesOf(int host) {
        return nics.get(host).size();
    }

    @Override
    public int serverOf(int host) {
        return servers.serverOf(host);
    }

    @Override
    public EventQueue clockOf(int host) {
        return nics.get(host).get(0).clock();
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
        private @Nullable QpPair first;

        QpPairs(FlowShape shape) {
            this.shape = shape;
        }

        @Override
        public MessageChannel connect(int to, QpPair.DeliveryListener listener) {
            Workload.Common common = shape.common();
            int plane = nextPlanes[shape.from()] % Math.min(planesOf(shape.from()), planesOf(to));
            nextPlanes[shape.from()] = (nextPlanes[shape.from()] + 1) % planesOf(shape.from());
            QpPair pair = new QpPair(
                    nics.get(shape.from()).get(plane),
                    nics.get(to).get(plane),
                    common.op(),
                    shape.depth(),
                    common.marking(),
                    sink,
                    listener);
            if (connectionsMade++ < OPENED_AT_ONCE || shape.connectsPerMessage()) {
                pair.open();
            }
            open.add(pair);
            first = first == null ? pair : first;
            return pair;
        }

        @Override
        public MessageChannel connectInServer(int to, QpPair.DeliveryListener listener) {
            return serverLinks
                    .computeIfAbsent(shape.from(), host -> new ServerLink(servers, clockOf(host)))
                    .connect(clockOf(to), shape.depth(), listener);
        }

        @Override
        public @Nullable FlowKey firstFlowKey() {
            return first == null ? null : first.flowKey();
        }

        @Override
        public void disconnectAll() {
            List.copyOf(open).forEach(this::disconnect);
        }

        @Override
        public void disconnect(MessageChannel channel) {
            if (channel instanceof QpPair pair && open.remove(pair)) {
                Arrays.setAll(countsOfClosed, i -> countsOfClosed[i] + pair.count(KEPT.get(i)));
                pair.close();
            }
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
