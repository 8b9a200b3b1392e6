package org.jroce.inspect.analysis;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jroce.inspect.capture.CaptureRecord;
import org.jspecify.annotations.Nullable;

/** The resends that a connection's latest NAKs and repeated READs have asked for. Several may be pending at once. */
final class ResendRequests {
    private static final int REMEMBERED = 16;

    private final Deque<ResendRequest> resendRequests = new ArrayDeque<>(0);

    static final class ResendRequest {
        final Incident cause;
        final long sequence;
        final long timeNs;
        boolean isAnswered;
        boolean isAcknowledged;

        ResendRequest(Incident cause, long sequence, long timeNs) {
            this.cause = cause;
            this.sequence = sequence;
            this.timeNs = timeNs;
        }
    }

    void add(Incident cause, long sequence, CaptureRecord record) {
        if (resendRequests.size() == REMEMBERED) {
            resendRequests.removeFirst();
        }
        resendRequests.addLast(new ResendRequest(cause, sequence, record.timeNs()));
        cause.askedFrame = cause.askedFrame == 0 ? record.number() : cause.askedFrame;
    }

    /**
     * Returns the request that a resend from this PSN answers. An exact match counts even if it is already
     * acknowledged, because the original packet may have arrived late.
     */
    @Nullable
    ResendRequest answeredBy(boolean inResponses, long sequence) {
        ResendRequest nearest = null;
        for (ResendRequest request : resendRequests) {
            if (!request.isAnswered && request.cause.inResponses == inResponses) {
                if (request.sequence == sequence) {
                    return request;
                }
                nearest = request.isAcknowledged ? nearest : request;
            }
        }
        return nearest;
    }

    /** Whether a READ was repeated for a response that has not yet come. */
    boolean isOpenForResponses() {
        return resendRequests.stream().anyMatch(request -> request.cause.inResponses && !request.isAcknowledged);
    }

    boolean isWaitingOutRnr(long sequence) {
        ResendRequest last = resendRequests.peekLast();
        return last != null
                && last.cause.kind == Incident.Category.RNR
                && last.sequence == sequence
                && !last.isAcknowledged;
    }

    /** A later READ response does not make up for a missing one. */
    void onAcknowledged(long sequence, Consumer<Incident> recovered) {
        for (ResendRequest request : resendRequests) {
            if (!request.isAcknowledged
                    && (request.cause.inResponses ? sequence == request.sequence : sequence >= request.sequence)) {
                request.isAcknowledged = true;
                recovered.accept(request.cause);
            }
        }
        resendRequests.removeIf(request -> request.isAcknowledged && request.isAnswered);
    }
}
