package org.jroce.inspect.analysis;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jroce.inspect.capture.Captured;
import org.jspecify.annotations.Nullable;

/** What the latest NAKs and repeated READs of a connection have asked for. Several may be on their way at once. */
final class Asks {
    private static final int REMEMBERED = 16;

    private final Deque<Ask> asks = new ArrayDeque<>(0);

    static final class Ask {
        final Incident cause;
        final long sequence;
        final long timeNs;
        boolean isAnswered;
        boolean isAcknowledged;

        Ask(Incident cause, long sequence, long timeNs) {
            this.cause = cause;
            this.sequence = sequence;
            this.timeNs = timeNs;
        }
    }

    void add(Incident cause, long sequence, Captured record) {
        if (asks.size() == REMEMBERED) {
            asks.removeFirst();
        }
        asks.addLast(new Ask(cause, sequence, record.timeNs()));
        cause.askedFrame = cause.askedFrame == 0 ? record.number() : cause.askedFrame;
    }

    /** The one that a resend from here would answer. A late packet may have been acknowledged before the resend. */
    @Nullable
    Ask answeredBy(boolean inResponses, long sequence) {
        Ask nearest = null;
        for (Ask ask : asks) {
            if (!ask.isAnswered && ask.cause.inResponses == inResponses) {
                if (ask.sequence == sequence) {
                    return ask;
                }
                nearest = ask.isAcknowledged ? nearest : ask;
            }
        }
        return nearest;
    }

    /** Whether a READ was repeated for a response that has not yet come. */
    boolean isOpenForResponses() {
        return asks.stream().anyMatch(ask -> ask.cause.inResponses && !ask.isAcknowledged);
    }

    boolean isWaitingOutRnr(long sequence) {
        Ask last = asks.peekLast();
        return last != null
                && last.cause.kind == Incident.Kind.RNR
                && last.sequence == sequence
                && !last.isAcknowledged;
    }

    /** A later READ response does not make up for a missing one. */
    void onAcknowledged(long sequence, Consumer<Incident> recovered) {
        for (Ask ask : asks) {
            if (!ask.isAcknowledged && (ask.cause.inResponses ? sequence == ask.sequence : sequence >= ask.sequence)) {
                ask.isAcknowledged = true;
                recovered.accept(ask.cause);
            }
        }
        asks.removeIf(ask -> ask.isAcknowledged && ask.isAnswered);
    }
}
