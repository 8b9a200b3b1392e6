package org.jroce.core.observe;

import org.agrona.concurrent.NanoClock;
import org.jroce.core.cm.CmMessage;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.PauseFrame;
import org.jspecify.annotations.Nullable;

/**
 * Where a device or one of its QPs reports what it did. A report moves counters, the device's as well as the QP's, and
 * builds a {@link TraceEvent} only if somebody listens.
 */
public final class Probe {
    private final Counters counters = new Counters();
    private final Counters deviceCounters;
    private final int qpn;
    private final NanoClock clock;
    private final @Nullable TraceListener listener;

    /** Made at the first drop, since most QPs never see one. */
    private @Nullable Counters recentDrops;

    private boolean hasRecentDrops;

    /** A device's probe. */
    public Probe(NanoClock clock, @Nullable TraceListener listener) {
        this.deviceCounters = counters;
        this.qpn = TraceListener.NO_QP;
        this.clock = clock;
        this.listener = listener;
    }

    /** The probe of one of a device's QPs. */
    public Probe(Probe device, int qpn) {
        this.deviceCounters = device.counters;
        this.qpn = qpn;
        this.clock = device.clock;
        this.listener = device.listener;
    }

    public Counters counters() {
        return counters;
    }

    public void count(Counter counter) {
        count(counter, 1);
    }

    public void count(Counter counter, long amount) {
        counters.add(counter, amount);
        if (qpn != TraceListener.NO_QP) {
            deviceCounters.add(counter, amount);
        }
    }

    public void sent(Packet packet) {
        count(Counter.TX_PACKETS);
        count(Counter.TX_BYTES, packet.frame().wireLength());
        if (listener != null) {
            emit(listener, new TraceEvent.Sent(packet.copy()));
        }
    }

    public void received(Packet packet) {
        count(Counter.RX_PACKETS);
        count(Counter.RX_BYTES, packet.frame().wireLength());
        if (listener != null) {
            emit(listener, new TraceEvent.Received(packet.copy()));
        }
    }

    /** The drops since {@link #forgetDrops}. Older drops cannot explain a failure that happens now. */
    public Counters recentDrops() {
        if (recentDrops == null) {
            recentDrops = new Counters();
        }
        return recentDrops;
    }

    public void forgetDrops() {
        if (hasRecentDrops) {
            hasRecentDrops = false;
            recentDrops().clear();
        }
    }

    public void dropped(Counter reason) {
        count(reason);
        recentDrops().add(reason, 1);
        hasRecentDrops = true;
        if (listener != null) {
            emit(listener, new TraceEvent.Dropped(reason));
        }
    }

    public void accepted(int psn) {
        if (listener != null) {
            emit(listener, new TraceEvent.Accepted(psn));
        }
    }

    public void acknowledged(int lastPsn, int packets) {
        if (listener != null) {
            emit(listener, new TraceEvent.Acknowledged(lastPsn, packets));
        }
    }

    public void congested(Counter sign) {
        count(sign);
        if (listener != null) {
            emit(listener, new TraceEvent.Congested(sign));
        }
    }

    public void refused(int syndrome, int psn, String reason) {
        if (listener != null) {
            emit(listener, new TraceEvent.Refused(syndrome, psn, reason));
        }
    }

    public void wentBack(Counter cause, int psn, int packets) {
        if (listener != null) {
            emit(listener, new TraceEvent.WentBack(cause, psn, packets));
        }
    }

    /** Takes its own time, because DCQCN's timers are run late, when their result is needed. */
    public void rateChanged(long timeNs, RateStep step, double rateBps, double targetBps, double alpha) {
        count(step == RateStep.CUT ? Counter.RP_RATE_DECREASES : Counter.RP_RATE_INCREASES);
        if (listener != null) {
            listener.onEvent(timeNs, qpn, new TraceEvent.RateChanged(step, rateBps, targetBps, alpha));
        }
    }

    public void limitsChanged(String algorithm, boolean isCut, double rateBps, double windowBytes) {
        count(isCut ? Counter.RP_RATE_DECREASES : Counter.RP_RATE_INCREASES);
        if (listener != null) {
            emit(listener, new TraceEvent.LimitsChanged(algorithm, rateBps, windowBytes));
        }
    }

    public void noted(Counter reason, int subject) {
        count(reason);
        if (listener != null) {
            emit(listener, new TraceEvent.Noted(reason, subject));
        }
    }

    public void managed(Counter direction, CmMessage message) {
        count(direction);
        if (listener != null) {
            emit(listener, new TraceEvent.Managed(direction == Counter.CM_TX_MESSAGES, message));
        }
    }

    public void paused(Counter direction, PauseFrame frame) {
        count(direction);
        if (listener != null) {
            emit(listener, new TraceEvent.Paused(direction == Counter.TX_PAUSE_CTRL_PHY, frame.toString()));
        }
    }

    public void stateChanged(Enum<?> state, String reason) {
        if (listener != null) {
            emit(listener, new TraceEvent.StateChanged(state.name(), reason));
        }
    }

    public void completed(long workRequestId, Enum<?> operation, Enum<?> status) {
        if (listener != null) {
            emit(listener, new TraceEvent.Completed(workRequestId, operation.name(), status.name()));
        }
    }

    private void emit(TraceListener to, TraceEvent event) {
        to.onEvent(clock.nanoTime(), qpn, event);
    }
}
