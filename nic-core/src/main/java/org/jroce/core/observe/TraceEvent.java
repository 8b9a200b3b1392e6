package org.jroce.core.observe;

import java.util.Locale;
import org.jroce.core.cm.CmMessage;
import org.jroce.core.units.Units;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Syndrome;

/** One decision of the engine. Each event's {@code toString} is the line that {@code --trace} prints. */
public sealed interface TraceEvent {
    /** A packet left. The event owns its copy. */
    record Sent(Packet packet) implements TraceEvent {
        @Override
        public String toString() {
            return "sent " + packet;
        }
    }

    /** A packet passed the checks on entry. The event owns its copy. */
    record Received(Packet packet) implements TraceEvent {
        @Override
        public String toString() {
            return "received " + packet;
        }
    }

    /** A frame was dropped, and this counter moved. */
    record Dropped(Counter reason) implements TraceEvent {
        @Override
        public String toString() {
            return "dropped: " + reason.label() + " (" + reason.meaning() + ")";
        }
    }

    /** A request passed every check, and was carried out. */
    record Accepted(int psn) implements TraceEvent {
        @Override
        public String toString() {
            return "accepted PSN " + psn;
        }
    }

    /** The requester now knows that these packets have arrived. */
    record Acknowledged(int lastPsn, int packets) implements TraceEvent {
        @Override
        public String toString() {
            return "acknowledged " + packets + " up to PSN " + lastPsn;
        }
    }

    /** A packet showed congestion, and this counter moved. */
    record Congested(Counter sign) implements TraceEvent {
        @Override
        public String toString() {
            return "congestion: " + sign.label();
        }
    }

    /** The responder decided on a NAK. */
    record Refused(int syndrome, int psn, String reason) implements TraceEvent {
        @Override
        public String toString() {
            return Syndrome.describe(syndrome) + " for PSN " + psn + ": " + reason;
        }
    }

    /** The requester will send again from a PSN; the cause is the counter of the NAK or timeout. */
    record WentBack(Counter cause, int psn, int packets) implements TraceEvent {
        @Override
        public String toString() {
            return "going back " + packets + " packets to PSN " + psn + ": " + cause.label();
        }
    }

    /** DCQCN chose a new rate. */
    record RateChanged(RateStep step, double rateBps, double targetBps, double alpha) implements TraceEvent {
        @Override
        public String toString() {
            return String.format(
                    Locale.ROOT,
                    "rate %s after %s, target %s, alpha %.4f",
                    Units.formatRate(rateBps),
                    step.name().toLowerCase(Locale.ROOT).replace('_', ' '),
                    Units.formatRate(targetBps),
                    alpha);
        }
    }

    /** Another algorithm chose a new rate or window. Each is infinite if it sets no limit. */
    record LimitsChanged(String algorithm, double rateBps, double windowBytes) implements TraceEvent {
        @Override
        public String toString() {
            return algorithm + " sets rate " + (Double.isFinite(rateBps) ? Units.formatRate(rateBps) : "unlimited")
                    + " and window " + (Double.isFinite(windowBytes) ? Units.formatBytes(windowBytes) : "unlimited");
        }
    }

    /** jroce's extension decided something about a sequence number or a source port, and this counter moved. */
    record Noted(Counter reason, int subject) implements TraceEvent {
        @Override
        public String toString() {
            return reason.label() + " " + Integer.toUnsignedString(subject) + " (" + reason.meaning() + ")";
        }
    }

    /** The connection manager sent or received a message, in the packet of the event before. */
    record Managed(boolean sent, CmMessage message) implements TraceEvent {
        @Override
        public String toString() {
            return (sent ? "CM sent " : "CM received ") + message;
        }
    }

    /** A PFC frame left or came. */
    record Paused(boolean sent, String frame) implements TraceEvent {
        @Override
        public String toString() {
            return (sent ? "sent " : "received ") + frame;
        }
    }

    /** A QP entered a state. Only an error has a reason. */
    record StateChanged(String state, String reason) implements TraceEvent {
        @Override
        public String toString() {
            return "state " + state + (reason.isEmpty() ? "" : ": " + reason);
        }
    }

    /** A work request finished. */
    record Completed(long workRequestId, String operation, String status) implements TraceEvent {
        @Override
        public String toString() {
            return "completed " + operation + " " + workRequestId + ": " + status;
        }
    }
}
