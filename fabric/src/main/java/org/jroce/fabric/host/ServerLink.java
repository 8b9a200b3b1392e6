package org.jroce.fabric.host;

import java.util.function.LongConsumer;
import org.agrona.BitUtil;
import org.jroce.fabric.clock.Event;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.topology.Topology;

/**
 * The fast link over which one host sends to the others of its server, such as a GPU's NVLink. It carries whole
 * messages one after another, with no packets, headers or loss. Only the sending side limits the rate, since in a
 * collective each host receives as much as it sends.
 */
public final class ServerLink {
    private final EventQueue events;
    private final double psPerByte;
    private final long delayPs;
    private long freePs;
    private long busyPs;

    public ServerLink(Topology.Servers servers, EventQueue events) {
        this.events = events;
        this.psPerByte = 8e12 / servers.rateBps();
        this.delayPs = EventQueue.toPs(servers.delayNs());
    }

    /** @param depth the most messages that are posted and have not completed */
    public MessageChannel connect(EventQueue farEvents, int depth, QpPair.DeliveryListener listener) {
        MessageTimes arrivals = new MessageTimes(farEvents, depth, message -> listener.onArrived());
        MessageTimes completions = new MessageTimes(events, depth, listener::onCompleted);
        return new MessageChannel() {
            @Override
            public void post(long message, int bytes) {
                long sendingPs = Math.round(bytes * psPerByte);
                busyPs += sendingPs;
                freePs = Math.max(freePs, clock().nowPs()) + sendingPs;
                arrivals.add(freePs + delayPs);
                completions.add(freePs + 2 * delayPs);
            }

            @Override
            public long serverLinkBusyNs() {
                return busyPs / EventQueue.PS_PER_NS;
            }

            @Override
            public void pace(double payloadBps) {
                throw new UnsupportedOperationException("collectives are not paced");
            }

            @Override
            public EventQueue clock() {
                events.catchUp();
                return events;
            }
        };
    }

    /** Tells one end of each message in turn. Messages are numbered from 0. */
    private static final class MessageTimes extends Event {
        private final EventQueue clock;
        private final LongConsumer listener;
        private final long[] timesPs;
        private long added;
        private long told;

        MessageTimes(EventQueue clock, int depth, LongConsumer listener) {
            this.clock = clock;
            this.listener = listener;
            this.timesPs = new long[BitUtil.findNextPositivePowerOfTwo(2 * depth)];
        }

        void add(long timePs) {
            timesPs[(int) added & (timesPs.length - 1)] = timePs;
            if (added++ == told) {
                clock.schedule(this, timePs);
            }
        }

        @Override
        protected void fire() {
            if (++told < added) {
                clock.schedule(this, timesPs[(int) told & (timesPs.length - 1)]);
            }
            listener.accept(told - 1);
        }
    }
}
