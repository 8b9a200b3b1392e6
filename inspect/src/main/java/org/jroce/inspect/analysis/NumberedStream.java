package org.jroce.inspect.analysis;

import static java.util.Objects.requireNonNull;

import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.agrona.collections.MutableInteger;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.inspect.capture.CaptureRecord;
import org.jspecify.annotations.Nullable;

/**
 * The packets with a JETH that go to one QP: the requests of one connection, and the responses of another.
 *
 * <p>Under selective repeat it does what the receiver does. It keeps what comes early, and gives each packet to its
 * connection once and in order. The PSNs then show only what the transport itself did, such as a retry after an RNR
 * NAK.
 */
final class NumberedStream {
    /** No sender is further than this ahead of the oldest packet that its peer lacks. */
    private static final int SPAN_PACKETS = 8192;

    /** In all streams together. */
    private static final int MAX_EARLY_PACKETS = 1 << 17;

    private static final int MAX_OWED_PACKETS = 256;
    private static final long UNKNOWN = Long.MIN_VALUE;

    private final NavigableMap<Long, EarlyPacket> early = new TreeMap<>();

    /** The latest numbers whose resend came first. If the first sending follows, it is late and no duplicate. */
    private final NavigableSet<Long> firstSendingsOwed = new TreeSet<>();

    private final MutableInteger allEarlyPackets;
    private @Nullable ObservedConnection ofRequests;
    private @Nullable ObservedConnection ofResponses;
    private @Nullable ObservedConnection ofData;

    /** Sequence numbers here do not wrap. This one is not known at first, if the capture starts after number 0. */
    private long expected = UNKNOWN;

    private long highest = UNKNOWN;
    private long latest = UNKNOWN;
    private int latestAttempt;

    private record EarlyPacket(ObservedConnection connection, CaptureRecord record, Frame headers, int joined) {}

    NumberedStream(MutableInteger allEarlyPackets) {
        this.allEarlyPackets = allEarlyPackets;
    }

    /** The connection that its feedback counts for: the last to send data, or else the one whose ACKs it carries. */
    ObservedConnection connection() {
        return requireNonNull(ofData == null ? ofResponses : ofData);
    }

    /** @param joined how many packets this one stands for */
    void onPacket(ObservedConnection connection, CaptureRecord record, Packet packet, int joined) {
        Operation operation = packet.opcode().operation();
        ObservedConnection before = operation.isResponse() ? ofResponses : ofRequests;
        if (before != null && !before.equals(connection)) {
            restart();
        }
        ofRequests = operation.isResponse() ? ofRequests : connection;
        ofResponses = operation.isResponse() ? connection : ofResponses;
        ofData = operation == Operation.ACK ? ofData : connection;
        connection.extension.onNumbered(packet, joined);
        if (packet.isSelective()) {
            onSelective(connection, record, packet, joined);
        } else {
            connection.follow(record, packet, joined);
        }
    }

    private void onSelective(ObservedConnection connection, CaptureRecord record, Packet packet, int joined) {
        Jeth jeth = packet.jeth();
        if (highest != UNKNOWN && Math.abs(unwrap(jeth.sequence()) - highest) > 2 * SPAN_PACKETS) {
            releaseAll();
        }
        long sequence = unwrap(jeth.sequence());
        boolean wasSeen = sequence < expected || early.containsKey(sequence);
        classify(connection, record, packet, joined, wasSeen);
        highest = Math.max(highest, sequence + joined - 1);
        latest = sequence;
        latestAttempt = jeth.attempt();
        if (wasSeen || jeth.has(Jeth.TRIMMED)) {
            return;
        }
        if (sequence == (expected == UNKNOWN ? 0 : expected)) {
            expected = sequence + joined;
            connection.follow(record, packet, joined);
        } else {
            early.put(sequence, new EarlyPacket(connection, record.copy(), headersOf(packet), joined));
            allEarlyPackets.increment();
        }
        releaseBefore(highest - SPAN_PACKETS, false);
        if (allEarlyPackets.get() > MAX_EARLY_PACKETS) {
            releaseBefore(highest, false);
        }
    }

    private static Frame headersOf(Packet packet) {
        byte[] headers = new byte[packet.payloadOffset()];
        packet.frame().bytes().getBytes(0, headers);
        return Frame.of(headers).moveTo(0, headers.length, packet.frame().wireLength());
    }

    private void classify(
            ObservedConnection connection, CaptureRecord record, Packet packet, int joined, boolean wasSeen) {
        Jeth jeth = packet.jeth();
        long sequence = unwrap(jeth.sequence());
        boolean repeatsLatest = sequence == latest && jeth.attempt() == latestAttempt;
        boolean repeatsFirstSending = jeth.attempt() == 0 && !firstSendingsOwed.remove(sequence) && wasSeen;
        if (jeth.attempt() > 0 && !wasSeen) {
            firstSendingsOwed.add(sequence);
            if (firstSendingsOwed.size() > MAX_OWED_PACKETS) {
                firstSendingsOwed.pollFirst();
            }
        }
        if (repeatsLatest || repeatsFirstSending) {
            connection.report(
                    Incident.Category.DUPLICATE, record, packet, joined, repeatsLatest ? "" : "a second time");
        } else if (jeth.attempt() > 0) {
            if (packet.opcode().operation() == Operation.ACK) {
                connection.extension.resentAcks += joined;
            } else {
                connection.countResends(joined);
            }
            String detail = "as attempt " + jeth.attempt()
                    + (wasSeen ? ". An earlier sending had got as far as the point of capture" : "");
            connection.report(Incident.Category.SELECTIVE_RESEND, record, packet, joined, detail);
        } else if (sequence < highest) {
            connection.extension.reorderedPackets += joined;
        }
        if (jeth.has(Jeth.TRIMMED) && !repeatsLatest) {
            connection.extension.trimmedPackets++;
            connection.report(Incident.Category.TRIMMED, record, packet, 1, "");
        }
    }

    /** The receiver has all before this number, so whatever of those is still missing was lost only by the capture. */
    void onFeedback(int expectedSequence) {
        long arrivedUntil = unwrap(expectedSequence);
        if (highest == UNKNOWN || Math.abs(arrivedUntil - highest) > SPAN_PACKETS) {
            return;
        }
        releaseBefore(arrivedUntil, true);
        if (expected == UNKNOWN) {
            expected = arrivedUntil;
            releaseBefore(arrivedUntil, true);
        }
    }

    /** Releases the packets whose turn has come, and waits no longer for those before this number. */
    private void releaseBefore(long sequence, boolean haveArrived) {
        while (!early.isEmpty() && (early.firstKey() <= expected || early.firstKey() <= sequence)) {
            long next = early.firstKey();
            EarlyPacket kept = requireNonNull(early.remove(next));
            allEarlyPackets.decrement();
            if (expected != UNKNOWN && next > expected) {
                skip(next - expected, kept.connection.extension, haveArrived);
            }
            expected = Math.max(expected, next + kept.joined);
            Packet packet = new Packet();
            packet.parse(kept.headers);
            kept.connection.follow(kept.record, packet, kept.joined);
        }
    }

    /** The PSNs of the packets that never came are not known, so they are counted here and not as a gap. */
    private void skip(long packets, ExtensionTally tally, boolean haveArrived) {
        tally.uncapturedPackets += haveArrived ? packets : 0;
        tally.missingPackets += haveArrived ? 0 : packets;
        if (ofRequests != null) {
            ofRequests.allowGap(false);
        }
        if (ofResponses != null) {
            ofResponses.allowGap(true);
        }
    }

    /** Releases all that it has kept, and forgets the numbers. */
    void releaseAll() {
        releaseBefore(Long.MAX_VALUE, false);
        expected = UNKNOWN;
        highest = UNKNOWN;
        latest = UNKNOWN;
        firstSendingsOwed.clear();
    }

    /** The QP has been connected again, and its numbers start from 0. */
    private void restart() {
        releaseAll();
        ofRequests = null;
        ofResponses = null;
        ofData = null;
    }

    private long unwrap(int sequence) {
        return highest == UNKNOWN ? sequence : highest + (long) (sequence - (int) highest);
    }
}
