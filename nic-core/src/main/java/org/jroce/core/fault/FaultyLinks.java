package org.jroce.core.fault;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.agrona.concurrent.NanoClock;
import org.jroce.core.fault.FaultInjector.PendingFrame;
import org.jroce.core.link.ForwardingLink;
import org.jroce.core.link.Link;
import org.jroce.core.observe.Counters;
import org.jroce.core.units.Time;
import org.jroce.core.wire.DscpMap;
import org.jroce.core.wire.Frame;
import org.jspecify.annotations.Nullable;

/**
 * Applies faults at a NIC, with one link wrapper for each direction. A capture between the two wrappers shows the
 * frames of both directions after the faults.
 *
 * <pre>
 * engine -- sending -- capture -- receiving -- wire
 * </pre>
 */
public final class FaultyLinks {
    private final FaultInjector injector;
    private final NanoClock clock;

    public FaultyLinks(List<Fault> faults, NanoClock clock) {
        this.injector = new FaultInjector(faults, clock);
        this.clock = clock;
    }

    /** See {@link FaultInjector#setFaults}. */
    public void setFaults(List<Fault> faults) {
        injector.setFaults(faults);
    }

    /** The NIC's, which gives a planted pause its priority. */
    public void setDscpMap(DscpMap map) {
        injector.setDscpMaps(hop -> map);
    }

    private static boolean isForWire(PendingFrame pending) {
        return pending.hop().equals(Hop.SENT) != pending.goesBack();
    }

    private int release(Predicate<PendingFrame> taker) {
        return injector.nextDueNs() == Time.NEVER ? 0 : injector.release(clock.nanoTime(), taker);
    }

    public Link receiving(Link inner) {
        return new ForwardingLink(inner) {
            // These two are fields so that polling the link allocates nothing.
            private final Consumer<Frame> onFrame = this::admit;
            private final Predicate<PendingFrame> onDue = this::deliver;
            private Consumer<Frame> engine = frame -> {};

            @Override
            public int receive(Consumer<Frame> handler, int maxFrames) {
                engine = handler;
                return super.receive(onFrame, maxFrames) + release(onDue);
            }

            private void admit(Frame frame) {
                if (injector.admit(frame, Hop.RECEIVED)) {
                    engine.accept(frame);
                }
                release(onDue);
            }

            private boolean deliver(PendingFrame pending) {
                if (!isForWire(pending)) {
                    engine.accept(pending.frame());
                }
                return !isForWire(pending);
            }

            @Override
            public long nextDeadlineNs() {
                return Math.min(super.nextDeadlineNs(), injector.nextDueNs());
            }

            @Override
            public void collectLosses(Counters counters) {
                super.collectLosses(counters);
                counters.addAll(injector.counters());
                injector.counters().clear();
            }
        };
    }

    public Link sending(Link inner) {
        Predicate<PendingFrame> onDue = pending -> isForWire(pending) && inner.trySend(pending.frame());
        return new ForwardingLink(inner) {
            @Override
            public @Nullable Frame claim() {
                release(onDue);
                return super.claim();
            }

            @Override
            public void commit(Frame frame) {
                if (injector.admit(frame, Hop.SENT)) {
                    super.commit(frame);
                }
            }

            @Override
            public boolean flush(long nowNs) {
                release(onDue);
                return super.flush(nowNs);
            }
        };
    }
}
