package org.jroce.inspect.analysis;

import static org.jroce.inspect.analysis.ObservedConnection.UNKNOWN_QP;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.agrona.collections.MutableInteger;
import org.jroce.core.wire.ExtensionOffer;
import org.jroce.core.wire.Packet;
import org.jroce.inspect.capture.CaptureRecord;
import org.jspecify.annotations.Nullable;

/** Follows jroce's extension: the offers, the packets with a JETH, and the feedback that answers those. */
final class ExtensionAnalyser {
    private static final int MAX_OFFERS = 1000;
    private static final int MAX_UNANSWERED = 1 << 16;
    private static final int MAX_TARGETS = 2 * Connections.MAX_CONNECTIONS;

    private final Connections connections;
    private final QpMap<InboundStream> streams = new QpMap<>();
    private final List<NumberedStream> allStreams = new ArrayList<>();
    private final QpMap<FeedbackTarget> targets = new QpMap<>();
    private final MutableInteger earlyPackets = new MutableInteger();
    private final List<Analysis.OfferEntry> offers = new ArrayList<>();

    /** The latest packets of the streams that have had no feedback yet, oldest first. */
    private final Map<SentNumber, InboundStream> unanswered = new LinkedHashMap<>();

    private long offerPackets;
    private long feedbackPackets;

    /** The stream to one QP, and whether its feedback has been found. */
    private static final class InboundStream {
        final NumberedStream stream;
        boolean isAnswered;

        InboundStream(NumberedStream stream) {
            this.stream = stream;
        }
    }

    /** A QP that has been sent offers or feedback. */
    private static final class FeedbackTarget {
        /** Where they were first seen. */
        final long capturePoint;

        /** What this QP sends. */
        @Nullable
        InboundStream sent;

        FeedbackTarget(long capturePoint) {
            this.capturePoint = capturePoint;
        }
    }

    /** Feedback comes from the UDP source port of the packet that it answers, and repeats that packet's number. */
    private record SentNumber(QpKey hosts, long tunnelId, int udpSourcePort, int sequence) {
        static SentNumber of(QpKey key, CaptureRecord record, Packet packet) {
            int port = packet.framing().hasUdp() ? packet.udp().sourcePort() : 0;
            return new SentNumber(
                    key.ofRequests().ofHosts(),
                    record.tunnelId(),
                    port,
                    packet.jeth().sequence());
        }
    }

    ExtensionAnalyser(Connections connections) {
        this.connections = connections;
    }

    /** The true ACKs of a long connection reach an offer's MSN too, but they are for PSNs that were sent. */
    boolean isOffer(CaptureRecord record, Packet packet) {
        if (!ExtensionOffer.isOffer(packet)) {
            return false;
        }
        ObservedConnection connection = connections.at(QpKey.of(packet), record.tunnelId());
        return connection == null || !connection.hasReached(packet.psn());
    }

    /** Whether offers or feedback for this QP were first seen at another point of capture. */
    boolean isCopy(CaptureRecord record, Packet packet) {
        return targetOf(record, packet).capturePoint != record.capturePoint();
    }

    private FeedbackTarget targetOf(CaptureRecord record, Packet packet) {
        QpKey key = QpKey.of(packet).ofRequests();
        FeedbackTarget target = targets.get(key, record.tunnelId());
        if (target == null) {
            target = new FeedbackTarget(record.capturePoint());
            if (targets.size() < MAX_TARGETS) {
                targets.put(key, record.tunnelId(), target);
            }
        }
        return target;
    }

    /** Returns a connection of the QP that the offer is for. Most offers come before there is one. */
    @Nullable
    ObservedConnection onOffer(CaptureRecord record, Packet offer) {
        int flags = ExtensionOffer.flagsOf(offer);
        boolean isAnswer = (flags & ExtensionOffer.ANSWER) != 0;
        QpKey key = QpKey.of(offer);
        if (offerPackets++ < MAX_OFFERS) {
            offers.add(new Analysis.OfferEntry(
                    record.number(),
                    key.source().toString(),
                    new ConnectionResult.QpAddress(key.destination().toString(), key.qp()),
                    isAnswer,
                    (flags & ExtensionOffer.FEEDBACK) != 0,
                    (flags & ExtensionOffer.SELECTIVE) != 0));
        }
        // A QP that still offers has numbered nothing, so any numbers so far were those of an earlier connection.
        InboundStream earlier = isAnswer ? null : streams.get(key.ofRequests(), record.tunnelId());
        if (earlier != null) {
            earlier.stream.releaseAll();
        }
        ObservedConnection asRequester = connections.at(key, record.tunnelId());
        return asRequester != null ? asRequester : connections.at(key.ofRequests(), record.tunnelId());
    }

    /** @param joined how many packets this one stands for */
    void onNumbered(ObservedConnection connection, CaptureRecord record, Packet packet, int joined) {
        QpKey key = QpKey.of(packet).ofRequests();
        InboundStream inbound = streams.get(key, record.tunnelId());
        if (inbound == null) {
            inbound = new InboundStream(new NumberedStream(earlyPackets));
            streams.put(key, record.tunnelId(), inbound);
            allStreams.add(inbound.stream);
        }
        if (!inbound.isAnswered) {
            unanswered.put(SentNumber.of(key, record, packet), inbound);
            if (unanswered.size() > MAX_UNANSWERED) {
                unanswered.remove(unanswered.keySet().iterator().next());
            }
        }
        inbound.stream.onPacket(connection, record, packet, joined);
    }

    /** Returns the connection that the feedback is about, or null if the capture has not shown that. */
    @Nullable
    ObservedConnection onFeedback(CaptureRecord record, Packet feedback, boolean isDamaged) {
        feedbackPackets++;
        QpKey key = QpKey.of(feedback);
        FeedbackTarget target = targetOf(record, feedback);
        InboundStream answered = unanswered.remove(SentNumber.of(key.opposite(UNKNOWN_QP), record, feedback));
        // Two QPs may share a port, so a match replaces an earlier one only if its stream has no feedback of its own.
        if (answered != null && !answered.isAnswered) {
            answered.isAnswered = true;
            target.sent = answered;
        }
        InboundStream sent = target.sent != null ? target.sent : sentBy(key, record.tunnelId());
        if (sent == null) {
            return null;
        }
        ObservedConnection connection = sent.stream.connection();
        connection.extension.feedbackPackets++;
        if (!isDamaged && !record.endsInHeaders()) {
            connection.extension.addHops(feedback.jeth());
            sent.stream.onFeedback(feedback.sackEth().expectedSequence());
        }
        return connection;
    }

    /** The stream from the QP of this key to its peer, if a connection has shown which QP that is. */
    private @Nullable InboundStream sentBy(QpKey key, long tunnelId) {
        ObservedConnection asRequester = connections.at(key.ofResponses(), tunnelId);
        ObservedConnection asResponder = connections.at(key.ofRequests(), tunnelId);
        int peerQp = asRequester != null
                ? asRequester.responderQp
                : asResponder != null ? asResponder.requesterQp : UNKNOWN_QP;
        return streams.get(key.opposite(peerQp).ofRequests(), tunnelId);
    }

    boolean hasFeedback() {
        return feedbackPackets > 0;
    }

    /** Gives the connections what still waits for its turn at the end of the capture. */
    void finish() {
        allStreams.forEach(NumberedStream::releaseAll);
    }

    /** Null if the capture has neither offers nor feedback. */
    Analysis.@Nullable ExtensionTotals totals() {
        return offerPackets + feedbackPackets == 0
                ? null
                : new Analysis.ExtensionTotals(feedbackPackets, offerPackets, List.copyOf(offers));
    }

    /**
     * The sequence numbers that never came have no PSN and no frame, so each connection has one finding for them all.
     */
    Stream<Finding> findings() {
        return connections.all().stream()
                .flatMap(each -> Stream.of(
                        neverCame(
                                each,
                                "uncaptured",
                                each.extension.uncapturedPackets,
                                "feedback says that they arrived: the capture dropped them"),
                        neverCame(
                                each,
                                "missing",
                                each.extension.missingPackets,
                                "later ones did: they were lost, or still under way when the capture ended")))
                .filter(finding -> finding.packets() > 0)
                .limit(Incidents.MAX_KEPT);
    }

    private static Finding neverCame(ObservedConnection connection, String kind, long packets, String although) {
        String text = "Connection " + connection.number + ": " + packets
                + " of its sequence numbers never came, although " + although + ".";
        return new Finding(kind, connection.number, null, null, packets, List.of(), text);
    }
}
