package org.jroce.fabric.traffic;

import java.util.List;
import java.util.stream.IntStream;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.IntArrayQueue;
import org.jroce.core.wire.DscpMap;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.clock.Event;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.host.Marking;
import org.jroce.fabric.result.FlowLog;
import org.jroce.fabric.topology.Topology;
import org.jroce.transport.queue.WorkRequest;
import org.jspecify.annotations.Nullable;

/**
 * The flows of a file. Each gets a connection of its own when it starts, and so starts at the line rate. A sender's
 * flows of one priority share a row of the results.
 *
 * @param common its start is that of the first flow
 * @param shiftNs is added to the file's times
 * @param markings for each of the file's priorities
 */
public record FlowTrace(
        Common common, Entry file, Topology topology, long shiftNs, List<Marking> markings, List<TraceSender> senders)
        implements Workload {
    /** Further flows wait at their senders, so that an overload takes bounded memory. */
    public static final int MAX_CONNECTIONS = 32_768;

    /** All clocks must be equal to read the file, which costs time, so many flows are read at once. */
    private static final int FLOWS_AT_A_TIME = 1024;

    /**
     * What one host sends with one priority.
     *
     * @param to {@link #ANY} if it sends to several hosts
     */
    public record TraceSender(int from, int to, Marking marking, long startNs, int flows, long bytes) {
        static final int ANY = -1;

        public TraceSender followedBy(TraceSender later) {
            return new TraceSender(
                    from, to == later.to ? to : ANY, marking, startNs, flows + later.flows, bytes + later.bytes);
        }
    }

    /** The same for all flows of one {@link TraceSender}. */
    public static int keyOf(int from, Marking marking) {
        return (from * TrafficClass.PRIORITIES + marking.priority(DscpMap.DEFAULT)) * DscpMap.DSCPS + marking.dscp();
    }

    @Override
    public int flows() {
        return senders.size();
    }

    @Override
    public boolean isEndless() {
        return false;
    }

    @Override
    public boolean connectsAtAnyTime() {
        return true;
    }

    @Override
    public void start(Cluster cluster) {
        if (!(cluster.hosts instanceof SimulatedHosts hosts)) {
            throw new IllegalStateException("only a simulation replays a trace");
        }
        cluster.traces.add(new Replay(this, cluster, hosts));
    }

    /** Reads the file a little ahead of the time, and hands each flow to its sender. */
    static final class Replay extends Event {
        private final FlowTrace plan;
        private final Cluster cluster;
        private final SimulatedHosts hosts;
        private final Int2ObjectHashMap<TraceSource> sources = new Int2ObjectHashMap<>();
        private @Nullable FlowFile file;
        private long unread;
        private int connections;

        private Replay(FlowTrace plan, Cluster cluster, SimulatedHosts hosts) {
            this.plan = plan;
            this.cluster = cluster;
            this.hosts = hosts;
            List<Integer> all =
                    IntStream.range(0, plan.topology.hosts()).boxed().toList();
            for (TraceSender sender : plan.senders) {
                sources.put(keyOf(sender.from, sender.marking), new TraceSource(sender, all));
                unread += sender.flows;
            }
            hosts.commonClock().schedule(this, EventQueue.toPs(plan.common.startNs()));
        }

        @Override
        protected void fire() {
            long startNs = 0;
            for (int i = 0; i < FLOWS_AT_A_TIME && unread > 0; i++) {
                startNs = readOne();
            }
            if (unread > 0) {
                hosts.commonClock().schedule(this, EventQueue.toPs(startNs));
            }
        }

        /** Returns its start. */
        private long readOne() {
            if (file == null) {
                file = new FlowFile(plan.file, plan.topology);
            }
            FlowFile.FlowLine row = file.next();
            TraceSource source = row == null ? null : sources.get(keyOf(row.from(), plan.markings.get(row.priority())));
            if (row == null || source == null) {
                throw file.refuse("the file has changed since the run began");
            }
            unread--;
            source.add(row);
            return plan.shiftNs + row.startNs();
        }

        /** Logs the flows that the run never reached, so that the results account for the whole file. */
        void logTheRest() {
            while (unread > 0) {
                readOne();
            }
        }

        void close() {
            if (file != null) {
                file.close();
            }
        }

        private final class TraceSource extends Event {
            private final TraceSender sender;
            private final Transfers transfers;

            /** The log's numbers of the flows that have been read, and have not begun. */
            private final IntArrayQueue waiting = new IntArrayQueue();

            private int unfinished;

            TraceSource(TraceSender sender, List<Integer> all) {
                Common common = plan.common.with(sender.marking, sender.startNs);
                String to = sender.to == TraceSender.ANY ? "any" : hosts.nameOf(sender.to);
                this.sender = sender;
                this.unfinished = sender.flows;
                this.transfers = new Transfers(
                        cluster,
                        new FlowShape(common, sender.from, all, 1, WorkRequest.MAX_MESSAGE_BYTES, true),
                        new Flow.Label(hosts.nameOf(sender.from), to, false, false, (double) sender.bytes, true),
                        this::onEnded);
            }

            void add(FlowFile.FlowLine row) {
                long startNs = plan.shiftNs + row.startNs();
                if (waiting.isEmpty()) {
                    clock().schedule(this, EventQueue.toPs(startNs));
                }
                waiting.addInt(transfers.log(row.to(), row.port(), row.bytes(), startNs));
            }

            private EventQueue clock() {
                return hosts.clockOf(sender.from);
            }

            /** A sender with nothing under way may always begin a flow, since no end of its own would wake it. */
            @Override
            protected void fire() {
                FlowLog log = hosts.log();
                long nowNs = clock().nowNs();
                while (!waiting.isEmpty()) {
                    int flow = waiting.peekInt();
                    if (log.startNs(flow) > nowNs) {
                        clock().schedule(this, EventQueue.toPs(log.startNs(flow)));
                        return;
                    }
                    if (connections >= MAX_CONNECTIONS && transfers.underWay() > 0) {
                        log.onHeldBack();
                        return;
                    }
                    connections++;
                    transfers.begin(waiting.pollInt(), log.to(flow), log.bytes(flow), log.startNs(flow));
                }
            }

            private void onEnded() {
                connections--;
                if (--unfinished == 0) {
                    cluster.finish(transfers.flow(), clock(), null);
                } else if (!waiting.isEmpty()) {
                    clock().schedule(
                                    this,
                                    Math.max(
                                            clock().nowPs(),
                                            EventQueue.toPs(hosts.log().startNs(waiting.peekInt()))));
                }
            }
        }
    }
}
