package org.jroce.lab.inspect;

import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.agrona.collections.MutableLong;
import org.jroce.core.address.Gid;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.PathMtu;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Service;
import org.jroce.core.wire.Syndrome;
import org.jroce.core.wire.Train;
import org.jroce.lab.capture.Captured;
import org.jspecify.annotations.Nullable;

/** The requests that go from one QP to another, and all that answers them. A capture may hold only one of the two. */
final class Connection {
    static final int UNKNOWN_QP = -1;

    private static final long ANY_SKIP = Psn.MAX;
    private static final long SHORTEST_TIMEOUT_NS = 4 * Time.MILLISECOND_NS;

    final int number;
    final Gid requester;
    final Gid responder;
    final Service service;
    int requesterQp = UNKNOWN_QP;
    int responderQp = UNKNOWN_QP;

    private final Incidents incidents;
    private final int firstPsn;
    private final Sequence requests = new Sequence(this, false);
    private final Sequence responses = new Sequence(this, true);
    private final Map<String, Long> incidentCounts = new TreeMap<>();
    private final Map<Operation, MutableLong> messages = new EnumMap<>(Operation.class);
    private final LongSummaryStatistics recoveriesNs = new LongSummaryStatistics();
    private final LongSummaryStatistics reactionsNs = new LongSummaryStatistics();
    private final LongSummaryStatistics cnpGapsNs = new LongSummaryStatistics();

    private long firstFrame;
    private long firstNs;
    private long lastNs;
    private long lastCnpNs;
    private long lastResponseNs;
    private long packets;
    private long payloadBytes;
    private long resends;
    private long naks;
    private long marks;
    private long cnps;
    private long latest;
    private long acknowledged = -1;
    private int pathMtuBytes;
    private boolean onlyReads = true;
    private boolean insideResponse;

    /** What a NAK or a repeated READ has asked for, until that is acknowledged. */
    private @Nullable Incident asked;

    private @Nullable Incident lastBadIcrc;

    Connection(int number, Gid requester, Gid responder, Packet first, Incidents incidents) {
        this.number = number;
        this.requester = requester;
        this.responder = responder;
        this.service = first.opcode().service();
        this.firstPsn = first.psn();
        this.incidents = incidents;
    }

    /** Counted from its first, without wrapping. */
    long sequenceOf(int psn) {
        return latest + Psn.distance(psnOf(latest), psn);
    }

    int psnOf(long sequence) {
        return Psn.of(firstPsn + sequence);
    }

    /** How far a PSN lies outside those that it has used. */
    long distanceTo(int psn) {
        long sequence = sequenceOf(psn);
        return Math.max(0, Math.max(-sequence, sequence - Math.max(requests.frontier() - 1, latest)));
    }

    void onPacket(Captured record, Packet packet, @Nullable String badIcrcHint) {
        firstFrame = packets++ == 0 ? record.number() : firstFrame;
        firstNs = packets == 1 ? record.timeNs() : firstNs;
        lastNs = record.timeNs();
        marks += packet.isCongestionMarked() ? 1 : 0;
        long sequence = sequenceOf(packet.psn());
        boolean isResponse = packet.opcode().operation().isResponse();
        if (badIcrcHint != null) {
            lastBadIcrc = new Incident(Incident.Kind.BAD_ICRC, this, isResponse, sequence, 1, record);
            lastBadIcrc.detail = badIcrcHint;
            report(lastBadIcrc);
        }
        if (!packet.opcode().position().endsMessage() && packet.payloadLength() <= PathMtu.MAX_BYTES) {
            pathMtuBytes = packet.payloadLength();
        }
        latest = sequence;
        if (isResponse) {
            onResponse(record, packet, sequence);
        } else {
            onRequest(record, packet, sequence);
        }
    }

    private void onRequest(Captured record, Packet packet, long sequence) {
        Opcode opcode = packet.opcode();
        boolean isRead = opcode.operation() == Operation.READ;
        long readBytes = isRead ? packet.reth().dmaLength() : 0;
        long psns = psnsFor(readBytes, pathMtuBytes == 0 ? PathMtu.MAX_BYTES : pathMtuBytes);
        onlyReads &= isRead;
        if (isRead && requests.goesBack(sequence) && sequence < responses.frontier()) {
            onReadAgain(record, sequence);
        }
        if (service == Service.UD || requests.onPacket(record, sequence, psns, ipIdOf(packet))) {
            payloadBytes += packet.payloadLength();
            if (opcode.position().endsMessage()) {
                messages.computeIfAbsent(opcode.operation(), key -> new MutableLong())
                        .increment();
            }
        }
        if (isRead && pathMtuBytes == 0) { // How many PSNs it takes is not known yet.
            requests.allowSkip(psnsFor(readBytes, PathMtu.MIN_BYTES) - psns);
        } else if (isUncutTrain(packet)) {
            requests.allowSkip(Train.MAX_PACKETS * 2);
        }
    }

    private void onResponse(Captured record, Packet packet, long sequence) {
        Opcode opcode = packet.opcode();
        lastResponseNs = record.timeNs();
        int syndrome = opcode.has(Extension.AETH) ? packet.aeth().syndrome() : Syndrome.ACK;
        if (opcode.operation() == Operation.READ_RESPONSE) {
            if (!insideResponse && !(onlyReads && responderQp != UNKNOWN_QP)) {
                responses.allowSkip(ANY_SKIP); // Other requests may lie between two READs.
            }
            payloadBytes += responses.onPacket(record, sequence, 1, ipIdOf(packet)) ? packet.payloadLength() : 0;
            insideResponse = !opcode.position().endsMessage();
            if (isUncutTrain(packet)) {
                responses.allowSkip(Train.MAX_PACKETS * 2);
            }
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
        Incident nak =
                new Incident(isRnr ? Incident.Kind.RNR : Incident.Kind.FATAL_NAK, this, false, sequence, 1, record);
        nak.detail = Syndrome.describe(syndrome);
        report(nak);
        if (isRnr) {
            ask(nak, record);
        }
    }

    private void onSequenceNak(Captured record, long sequence) {
        if (asked != null && asked.kind == Incident.Kind.RNR && asked.sequence == sequence) {
            return; // Soft-RoCE follows an RNR NAK with this one.
        }
        ask(causeIn(requests, sequence).orElseGet(() -> lostFurtherOn(false, sequence, record)), record);
    }

    /** A requester has no NAK. It asks for what it missed with another READ, at once or after its timeout. */
    private void onReadAgain(Captured record, long sequence) {
        Optional<Incident> cause = causeIn(responses, sequence);
        if (cause.isPresent() || record.timeNs() - lastResponseNs < SHORTEST_TIMEOUT_NS) {
            ask(cause.orElseGet(() -> lostFurtherOn(true, sequence, record)), record);
        }
    }

    /** What has been seen that explains why this PSN is asked for. */
    private Optional<Incident> causeIn(Sequence stream, long sequence) {
        Incident damaged = lastBadIcrc;
        boolean wasDamaged =
                damaged != null && damaged.covers(sequence) && damaged.inResponses == stream.equals(responses);
        return Optional.ofNullable(wasDamaged ? damaged : stream.gapAt(sequence))
                .filter(cause -> cause.askedFrame == 0)
                // A late packet is taken, but the one that had overtaken it is not.
                .or(() -> Optional.ofNullable(stream.gapAt(sequence - 1))
                        .filter(gap -> gap.firstUnseen == sequence && gap.resentFrame == 0));
    }

    private Incident lostFurtherOn(boolean inResponses, long sequence, Captured record) {
        Incident loss = new Incident(Incident.Kind.LOST_FURTHER_ON, this, inResponses, sequence, 1, record);
        report(loss);
        return loss;
    }

    private void ask(Incident cause, Captured record) {
        cause.askedFrame = record.number();
        cause.askedNs = record.timeNs();
        cause.isAnswered = false;
        asked = cause;
    }

    /** A later READ response does not make up for a missing one. */
    private void onAcknowledged(Captured record, long sequence, boolean byData) {
        requests.onAcknowledged(sequence);
        acknowledged = byData ? acknowledged : Math.max(acknowledged, sequence);
        Incident waiting = asked;
        if (waiting != null && (waiting.inResponses ? sequence == waiting.sequence : sequence >= waiting.sequence)) {
            waiting.recoveryNs = record.timeNs() - waiting.timeNs;
            recoveriesNs.accept(waiting.recoveryNs);
            asked = null;
        }
    }

    void onCnp(Captured record) {
        if (cnps++ > 0) {
            cnpGapsNs.accept(record.timeNs() - lastCnpNs);
        }
        lastCnpNs = record.timeNs();
    }

    @Nullable
    Incident asked() {
        return asked;
    }

    long acknowledged() {
        return acknowledged;
    }

    void onAnswered(Incident cause, long frame, long timeNs) {
        cause.isAnswered = true;
        cause.resentFrame = frame;
        reactionsNs.accept(timeNs - cause.askedNs);
    }

    /** Without the responses there is no telling whether a NAK came. */
    void onUnaskedResend(Incident resend, long silenceNs) {
        if (requesterQp != UNKNOWN_QP || silenceNs > SHORTEST_TIMEOUT_NS) {
            resend.detail = "after " + Units.formatTime(silenceNs) + " without a request";
            report(resend);
        }
    }

    void countResend() {
        resends++;
    }

    void report(Incident incident) {
        incidentCounts.merge(incident.kind.label(), 1L, Long::sum);
        incidents.add(incident);
    }

    void reclassify(Incident incident, Incident.Kind kind) {
        incidentCounts.computeIfPresent(incident.kind.label(), (label, count) -> count == 1 ? null : count - 1);
        incidentCounts.merge(kind.label(), 1L, Long::sum);
        incident.kind = kind;
    }

    private static long psnsFor(long readBytes, int pathMtuBytes) {
        return Math.max(1, Math.min(Psn.MAX / 2, (readBytes + pathMtuBytes - 1) / pathMtuBytes));
    }

    private static int ipIdOf(Packet packet) {
        return packet.isIpv4() ? packet.ipv4().id() : 0;
    }

    /** A train whose start alone was captured cannot be cut, and stands for an unknown number of packets. */
    private static boolean isUncutTrain(Packet packet) {
        return packet.payloadLength() > PathMtu.MAX_BYTES
                || (!packet.isWhole()
                        && packet.opcode().has(Extension.RETH)
                        && packet.payloadLength() > packet.reth().dmaLength());
    }

    ConnectionResult result() {
        requests.judgeStepBack(Long.MAX_VALUE);
        responses.judgeStepBack(Long.MAX_VALUE);
        Map<String, Long> operations = new LinkedHashMap<>();
        messages.forEach((operation, count) -> operations.put(operation.name().toLowerCase(Locale.ROOT), count.get()));
        double spanNs = (double) (lastNs - firstNs);
        return new ConnectionResult(
                number,
                service.name(),
                new ConnectionResult.End(requester.toString(), requesterQp == UNKNOWN_QP ? null : requesterQp),
                new ConnectionResult.End(responder.toString(), responderQp == UNKNOWN_QP ? null : responderQp),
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
                cnps,
                spanNs > 0 ? cnps * 1e9 / spanNs : null,
                ConnectionResult.Times.of(cnpGapsNs));
    }
}
