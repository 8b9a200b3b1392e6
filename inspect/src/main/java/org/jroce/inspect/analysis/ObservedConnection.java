package org.jroce.inspect.analysis;

import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.agrona.collections.MutableLong;
import org.jroce.core.address.Gid;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Service;
import org.jroce.core.wire.Syndrome;
import org.jroce.inspect.capture.CaptureRecord;
import org.jspecify.annotations.Nullable;

/** The requests that go from one QP to another, and all that answers them. A capture may hold only one of the two. */
final class ObservedConnection {
    static final int UNKNOWN_QP = -1;

    private static final long ANY_SKIP = Psn.MAX;
    private static final long SHORTEST_TIMEOUT_NS = 4 * Time.MILLISECOND_NS;

    final int number;
    final Gid requester;
    final Gid responder;
    final Service service;
    final long tunnelId;
    final int firstPsn;
    final Incidents incidents;
    final ObservedStream requests = new ObservedStream(this, false);
    final ExpectedPsn expected = new ExpectedPsn();
    final CnpTally cnps = new CnpTally();
    final ResendRequests resendRequests = new ResendRequests();
    final ExtensionTally extension = new ExtensionTally();

    /** Whether the lowest PSN that was seen is a later packet of its message, and so cannot be a starting PSN. */
    boolean startsInMidMessage;

    int requesterQp = UNKNOWN_QP;
    int responderQp = UNKNOWN_QP;

    private final ObservedStream responses = new ObservedStream(this, true);

    private final Segmentation segmentation = new Segmentation();
    private final Map<String, Long> incidentCounts = new TreeMap<>();
    private final Map<Operation, MutableLong> messages = new EnumMap<>(Operation.class);
    private final LongSummaryStatistics recoveriesNs = new LongSummaryStatistics();
    private LongSummaryStatistics reactionsNs = new LongSummaryStatistics();

    private long firstFrame;
    private long firstNs;
    private long lastNs;

    private long packets;
    private long payloadBytes;
    private long resends;
    private long naks;
    private long marks;
    private long latest;
    private long acknowledged = -1;

    private boolean onlyReads = true;
    private boolean hasReads;
    private boolean insideResponse;

    /** The size of the latest request, if it is a READ that takes an unknown number of PSNs. */
    private long unsizedReadBytes;

    private long latestRequest;

    private @Nullable Incident lastBadIcrc;

    /** A packet, or one packet of a GSO batch of which only the first headers were captured. */
    private record Part(long sequence, long payloadBytes, int ipId, boolean isUnseen) {}

    ObservedConnection(int number, QpKey key, long tunnelId, Packet first, Incidents incidents) {
        this.number = number;
        this.requester = key.isResponse() ? key.destination() : key.source();
        this.responder = key.isResponse() ? key.source() : key.destination();
        this.tunnelId = tunnelId;
        this.service = first.opcode().service();
        this.firstPsn = first.psn();
        this.incidents = incidents;
    }

    /** Returns the PSN's distance from the connection's first PSN, without wrapping. */
    long sequenceOf(int psn) {
        return latest + Psn.distance(psnOf(latest), psn);
    }

    int psnOf(long sequence) {
        return Psn.of(firstPsn + sequence);
    }

    /** How far a PSN lies outside those that it has used. */
    long distanceTo(int psn) {
        long sequence = sequenceOf(psn);
        return Math.max(0, Math.max(-sequence, sequence - highest()));
    }

    int lastPsn() {
        return psnOf(highest());
    }

    private long highest() {
        return Math.max(requests.frontier() - 1, latest);
    }

    /** Whether both of its directions have been seen. */
    boolean isPaired() {
        return requesterQp != UNKNOWN_QP && responderQp != UNKNOWN_QP;
    }

    /** Whether its responder sends data. */
    boolean hasReads() {
        return hasReads;
    }

    /** Whether its requester is known to send none. */
    boolean hasOnlyReads() {
        return hasReads && onlyReads;
    }

    /** The address decides, unless both QPs are on one host. */
    boolean isForResponder(Gid destination, int destinationQp) {
        return requester.equals(responder) ? destinationQp == responderQp : destination.equals(responder);
    }

    /** Whether the PSN is among those that it has used, or soon after them. */
    boolean hasReached(int psn) {
        return sequenceOf(psn) >= 0 && distanceTo(psn) <= ObservedStream.LONGEST_BURST_PSNS;
    }

    /**
     * Counts a packet as it is captured. Returns how many packets it stands for: more than one for a GSO batch that the
     * capture cut short, so that it could not be segmented.
     */
    int count(CaptureRecord record, Packet packet, @Nullable String badIcrcHint) {
        firstFrame = packets++ == 0 ? record.number() : firstFrame;
        firstNs = packets == 1 ? record.timeNs() : firstNs;
        lastNs = record.timeNs();
        marks += packet.isCongestionMarked() ? 1 : 0;
        long sequence = sequenceOf(packet.psn());
        Operation operation = packet.opcode().operation();
        boolean isResponse = operation.isResponse();
        hasReads |= operation == Operation.READ || operation == Operation.READ_RESPONSE;
        if (badIcrcHint != null) {
            lastBadIcrc =
                    new Incident(Incident.Category.BAD_ICRC, isResponse ? responses : requests, sequence, 1, record);
            lastBadIcrc.detail = badIcrcHint;
            report(lastBadIcrc);
        }
        return segmentation.onPacket(packet);
    }

    /** Follows the PSN of a packet that has been counted. Under selective repeat that happens once, and in its turn. */
    void follow(CaptureRecord record, Packet packet, int joined) {
        long sequence = sequenceOf(packet.psn());
        boolean isResponse = packet.opcode().operation().isResponse();
        if (isResponse) {
            expected.onResponse(record.number(), packet);
        }
        segmentation.judgeSkips(requests);
        latest = sequence;
        long bytes = Segmentation.payloadBytes(packet, joined);
        for (int i = 0; i < joined; i++) {
            Part part = new Part(sequence + i, (bytes + i) / joined, (ipIdOf(packet) + i) & 0xFFFF, i > 0);
            if (isResponse) {
                onResponse(record, packet, part);
            } else {
                onRequest(record, packet, part);
            }
        }
        insideResponse &= joined == 1; // The last packet of a GSO batch may have ended its message.
    }

    /** The next request, or the next response, may lie any distance further on without a gap. */
    void allowGap(boolean inResponses) {
        (inResponses ? responses : requests).allowSkip(ANY_SKIP);
        unsizedReadBytes = inResponses ? unsizedReadBytes : 0;
    }

    /** Reports what happened to this very packet. */
    void report(Incident.Category kind, CaptureRecord record, Packet packet, int packets, String detail) {
        ObservedStream stream = packet.opcode().operation().isResponse() ? responses : requests;
        Incident incident = new Incident(kind, stream, sequenceOf(packet.psn()), packets, record);
        incident.detail = detail;
        report(incident);
    }

    private static boolean isNew(ObservedStream stream, CaptureRecord record, Packet packet, Part part, long psns) {
        return packet.isSelective()
                ? stream.onPacketInOrder(record, part.sequence, psns)
                : stream.onPacket(record, part.sequence, psns, part.ipId);
    }

    private void onRequest(CaptureRecord record, Packet packet, Part part) {
        long sequence = part.sequence;
        Opcode opcode = packet.opcode();
        boolean isRead = opcode.operation() == Operation.READ;
        long readBytes = isRead ? packet.reth().dmaLength() : 0;
        long psns = segmentation.fewestPsns(readBytes);
        onlyReads &= isRead;
        if (unsizedReadBytes > 0 && sequence >= requests.frontier()) {
            segmentation.defer(
                    new Segmentation.Skip(latestRequest, unsizedReadBytes, sequence, record.number(), record.timeNs()));
            requests.allowSkip(ANY_SKIP);
        }
        if (isRead && requests.goesBack(sequence) && sequence < responses.frontier()) {
            onReadAgain(record, sequence);
        }
        if (sequence < requests.first()) {
            startsInMidMessage = !opcode.position().startsMessage();
        }
        if (service == Service.UD || isNew(requests, record, packet, part, psns)) {
            payloadBytes += part.payloadBytes;
            if (opcode.position().startsMessage()
                    && (!part.isUnseen || opcode.position().endsMessage())) {
                messages.computeIfAbsent(opcode.operation(), key -> new MutableLong())
                        .increment();
            }
        }
        unsizedReadBytes = segmentation.mostPsns(readBytes) > psns ? readBytes : 0;
        latestRequest = sequence;
        if (unsizedReadBytes > 0) {
            requests.allowSkip(segmentation.mostPsns(readBytes) - psns);
        }
        if (isRead && packet.isExtended() && record.endsInHeaders()) {
            allowGap(false); // Its length was not captured.
        }
    }

    private void onResponse(CaptureRecord record, Packet packet, Part part) {
        long sequence = part.sequence;
        Opcode opcode = packet.opcode();
        int syndrome = opcode.has(Extension.AETH) ? packet.aeth().syndrome() : Syndrome.ACK;
        if (opcode.operation() == Operation.READ_RESPONSE) {
            if (!insideResponse && !(onlyReads && responderQp != UNKNOWN_QP)) {
                responses.allowSkip(ANY_SKIP); // Other requests may lie between two READs.
            }
            payloadBytes += isNew(responses, record, packet, part, 1) ? part.payloadBytes : 0;
            insideResponse = !opcode.position().endsMessage();
        }
        if (Syndrome.isAck(syndrome)) {
            onAcknowledged(record, sequence, opcode.operation() == Operation.READ_RESPONSE);
            return;
        }
        naks++;
        requests.onAcknowledged(sequence - 1);
        acknowledged = Math.max(acknowledged, sequence - 1);
        if (syndrome == Syndrome.NAK_SEQUENCE_ERROR) {
            onSequenceNak(record, sequence);
            return;
        }
        boolean isRnr = Syndrome.isRnrNak(syndrome);
        Incident nak = new Incident(
                isRnr ? Incident.Category.RNR : Incident.Category.FATAL_NAK, requests, sequence, 1, record);
        nak.detail = Syndrome.describe(syndrome);
        report(nak);
        if (isRnr) {
            resendRequests.add(nak, sequence, record);
        }
    }

    private void onSequenceNak(CaptureRecord record, long sequence) {
        if (resendRequests.isWaitingOutRnr(sequence)) {
            return; // Soft-RoCE follows an RNR NAK with this one.
        }
        Incident cause = causeIn(requests, sequence)
                .or(() -> requests.gapBeforeFirst(sequence, firstFrame, firstNs))
                .orElseGet(() -> lostFurtherOn(requests, sequence, record));
        resendRequests.add(cause, sequence, record);
    }

    /** A requester cannot send a NAK. It asks for a missing response with another READ, at once or after a timeout. */
    private void onReadAgain(CaptureRecord record, long sequence) {
        // It also repeats a READ that a NAK asks for, and those that it had sent after that.
        Optional<Incident> cause = causeIn(responses, sequence);
        if (cause.isPresent() || resendRequests.answeredBy(false, sequence) == null) {
            resendRequests.add(cause.orElseGet(() -> lostFurtherOn(responses, sequence, record)), sequence, record);
        }
    }

    /** What has been seen that explains why this PSN is asked for. */
    private Optional<Incident> causeIn(ObservedStream stream, long sequence) {
        Incident damaged = lastBadIcrc;
        boolean wasDamaged =
                damaged != null && damaged.covers(sequence) && damaged.inResponses == stream.equals(responses);
        return Optional.ofNullable(wasDamaged ? damaged : stream.gapAt(sequence))
                .filter(cause -> cause.askedFrame == 0 || cause.mayHaveComeLate())
                // The responder accepts a late packet, but has already dropped the one that overtook it.
                .or(() -> Optional.ofNullable(stream.gapAt(sequence - 1))
                        .filter(gap -> gap.mayHaveComeLate() && gap.sequence + gap.packets == sequence))
                .or(() -> stream.strayAt(sequence));
    }

    private Incident lostFurtherOn(ObservedStream stream, long sequence, CaptureRecord record) {
        Incident loss = new Incident(Incident.Category.LOST_FURTHER_ON, stream, sequence, 1, record);
        report(loss);
        return loss;
    }

    private void onAcknowledged(CaptureRecord record, long sequence, boolean byData) {
        requests.onAcknowledged(sequence);
        acknowledged = byData ? acknowledged : Math.max(acknowledged, sequence);
        resendRequests.onAcknowledged(sequence, loss -> {
            if (loss.recoveryNs < 0) {
                loss.recoveryNs = record.timeNs() - loss.timeNs;
                recoveriesNs.accept(loss.recoveryNs);
            }
        });
    }

    long acknowledged() {
        return acknowledged;
    }

    void onAnswered(ResendRequests.ResendRequest request, long frame, long timeNs) {
        request.isAnswered = true;
        request.cause.resentFrame = request.cause.resentFrame == 0 ? frame : request.cause.resentFrame;
        reactionsNs.accept(timeNs - request.timeNs);
    }

    /** Reports a resend that nothing asked for. If only one direction was captured, the cause may be out of sight. */
    void onUnaskedResend(Incident resend, long silenceNs, boolean fillsGap) {
        boolean seesBothWays = isPaired();
        if (!resend.inResponses && (seesBothWays || silenceNs > SHORTEST_TIMEOUT_NS)) {
            resend.detail = "after " + Units.formatTime(silenceNs) + " without a request";
            report(resend);
        } else if (!seesBothWays && !fillsGap) {
            resend.kind = Incident.Category.RESENT;
            report(resend);
        }
    }

    void countResends(long count) {
        resends += count;
    }

    void report(Incident incident) {
        incidentCounts.merge(incident.kind.label(), 1L, Long::sum);
        incidents.add(incident);
    }

    void reclassify(Incident incident, Incident.Category kind) {
        incidentCounts.computeIfPresent(incident.kind.label(), (label, count) -> count == 1 ? null : count - 1);
        incidentCounts.merge(kind.label(), 1L, Long::sum);
        incident.kind = kind;
    }

    /** Takes back its incidents of these kinds, with the resends that seemed to answer them, and returns how many. */
    long withdraw(Set<Incident.Category> kinds) {
        reactionsNs = new LongSummaryStatistics();
        return kinds.stream()
                .mapToLong(kind -> Objects.requireNonNullElse(incidentCounts.remove(kind.label()), 0L))
                .sum();
    }

    private static int ipIdOf(Packet packet) {
        return packet.isIpv4() ? packet.ipv4().id() : 0;
    }

    void finish() {
        requests.judgeStepBack(Long.MAX_VALUE);
        responses.judgeStepBack(Long.MAX_VALUE);
    }

    ConnectionResult result() {
        Map<String, Long> operations = new LinkedHashMap<>();
        messages.forEach((operation, count) -> operations.put(operation.name().toLowerCase(Locale.ROOT), count.get()));
        double spanNs = (double) (lastNs - firstNs);
        return new ConnectionResult(
                number,
                service.name(),
                new ConnectionResult.QpAddress(requester.toString(), requesterQp == UNKNOWN_QP ? null : requesterQp),
                new ConnectionResult.QpAddress(responder.toString(), responderQp == UNKNOWN_QP ? null : responderQp),
                tunnelId == CaptureRecord.NO_TUNNEL_ID ? null : tunnelId,
                firstFrame,
                firstPsn,
                packets,
                operations,
                payloadBytes,
                spanNs > 0 ? 8 * payloadBytes / spanNs : null,
                incidentCounts,
                resends,
                naks,
                ConnectionResult.Times.of(reactionsNs),
                ConnectionResult.Times.of(recoveriesNs),
                marks,
                cnps.count(),
                spanNs > 0 ? cnps.count() * 1e9 / spanNs : null,
                ConnectionResult.Times.of(cnps.gapsNs()),
                extension.result());
    }
}
