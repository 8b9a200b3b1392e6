package org.jroce.inspect.analysis;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jroce.core.address.Gid;
import org.jroce.core.cm.Mad;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Syndrome;
import org.jroce.core.wire.TrafficClass;
import org.jroce.inspect.capture.CaptureRecord;
import org.jroce.inspect.capture.IcrcState;
import org.jroce.inspect.drawing.CaptureDrawings;
import org.jroce.inspect.drawing.DrawnFrame;
import org.jroce.inspect.drawing.FrameEvent;
import org.jroce.report.PacketLine;
import org.jspecify.annotations.Nullable;

/**
 * Holds the latest frames back from the drawings. Only later packets show whether a packet was resent or late, and to
 * which connection a CNP belongs.
 */
final class RecentFrames {
    static final int MAX_HELD = 1 << 14;

    private final CaptureDrawings drawings;
    private final Deque<HeldFrame> held = new ArrayDeque<>();
    private final List<FrameVerdict> verdicts = new ArrayList<>();

    /** By the MAC address of the sender of pause frames: the data that it stops, or null until there has been any. */
    private final Map<Long, @Nullable DataSender> pausedSenders = new HashMap<>();

    private @Nullable DataSender latestSender;

    /** The latest one with another MAC address than that. */
    private @Nullable DataSender otherSender;

    private boolean hasMark;
    private long startNs;

    /** @param end finds its connection, or null if it has none */
    private record HeldFrame(DrawnFrame frame, Object source, Object destination, Supplier<@Nullable SendingEnd> end) {}

    /** The end of a connection that sends a frame. */
    private record SendingEnd(int connection, boolean isRequester) {}

    private record DataSender(SendingEnd end, long mac) {}

    /**
     * What the analysis has found out about some packets, of which the first is in this frame.
     *
     * @param event null if they only continue a resend
     */
    record FrameVerdict(
            @Nullable FrameEvent event, ObservedStream stream, long sequence, long packets, long frame, long timeNs) {}

    RecentFrames(CaptureDrawings drawings) {
        this.drawings = drawings;
    }

    /** The drawings count their times from this one. */
    void onFirstRecord(CaptureRecord record) {
        startNs = record.timeNs();
    }

    /** A packet with a PSN of this connection. */
    void onPacket(CaptureRecord record, Packet packet, IcrcState icrc, ObservedConnection connection) {
        Operation operation = packet.opcode().operation();
        long relativePsn = connection.sequenceOf(packet.psn());
        DrawnFrame frame = frameOf(record, packet, icrc, PacketLine.of(packet, relativePsn));
        frame.relativePsn = relativePsn;
        frame.role = operation.isResponse() ? DrawnFrame.Role.RESPONSE : DrawnFrame.Role.REQUEST;
        if (operation == Operation.ACK && !Syndrome.isAck(packet.aeth().syndrome())) {
            frame.events.add(Syndrome.isRnrNak(packet.aeth().syndrome()) ? FrameEvent.RNR_NAK : FrameEvent.NAK);
        }
        SendingEnd end = new SendingEnd(connection.number, !operation.isResponse());
        if (packet.payloadLength() > 0 || latestSender == null) {
            onData(new DataSender(end, packet.ethernet().sourceBits()));
        }
        drawings.expect(connection.number, frame);
        hold(new HeldFrame(frame, "", "", () -> end));
    }

    /**
     * A CNP, feedback, an offer, a CM message, or a packet of a connection that is not followed.
     *
     * @param connection is asked as late as possible
     */
    void onOtherPacket(
            CaptureRecord record,
            Packet packet,
            IcrcState icrc,
            boolean isOffer,
            Supplier<@Nullable ObservedConnection> connection) {
        DrawnFrame frame = frameOf(record, packet, icrc, isOffer ? PacketLine.ofOffer(packet) : lineOf(packet));
        if (packet.opcode() == Opcode.CNP) {
            frame.events.add(FrameEvent.CNP);
        }
        Gid destination = packet.destination();
        int qp = packet.bth().destinationQp();
        hold(new HeldFrame(frame, packet.source(), destination, () -> {
            ObservedConnection found = connection.get();
            return found == null ? null : new SendingEnd(found.number, found.isForResponder(destination, qp));
        }));
    }

    private static Object lineOf(Packet packet) {
        if (packet.bth().destinationQp() != Mad.QPN) {
            return PacketLine.of(packet, packet.psn());
        }
        Mad mad = packet.isWhole() ? Mad.parse(packet.copyOfPayload()) : null;
        return mad == null ? "MAD" : "CM " + mad.message().toString().split("[ :]", 2)[0];
    }

    private DrawnFrame frameOf(CaptureRecord record, Packet packet, IcrcState icrc, Object line) {
        DrawnFrame frame = new DrawnFrame(record.number(), record.timeNs() - startNs, line);
        if (icrc == IcrcState.BAD) {
            frame.events.add(FrameEvent.BAD_ICRC);
        }
        if (packet.isCongestionMarked()) {
            frame.events.add(FrameEvent.MARK);
            frame.isNamed = !hasMark;
            hasMark = true;
        }
        return frame;
    }

    private void onData(DataSender sender) {
        if (latestSender == null) {
            pausedSenders.replaceAll((mac, none) -> sender);
        } else if (latestSender.mac != sender.mac) {
            otherSender = latestSender;
        }
        latestSender = sender;
    }

    /** A pause frame has no connection. Its sender's frames go with the last one that sent data before the first. */
    void onPause(CaptureRecord record, Ethernet ethernet, int priorities, boolean isPause) {
        String line = IntStream.range(0, TrafficClass.PRIORITIES)
                .filter(priority -> (priorities >> priority & 1) != 0)
                .mapToObj(String::valueOf)
                .collect(Collectors.joining(
                        ",", isPause ? "PAUSE priority " : "RESUME priority ", " from " + ethernet.source()));
        DrawnFrame frame = new DrawnFrame(record.number(), record.timeNs() - startNs, line);
        frame.events.add(isPause ? FrameEvent.PAUSE : FrameEvent.RESUME);
        long mac = ethernet.sourceBits();
        if (!pausedSenders.containsKey(mac) && pausedSenders.size() < Analyser.MAX_PAUSING_PORTS) {
            boolean isOwnData = latestSender != null && latestSender.mac == mac && otherSender != null;
            DataSender paused = isOwnData ? otherSender : latestSender;
            pausedSenders.put(mac, paused);
            frame.isNamed = true;
            if (paused != null) {
                drawings.expect(paused.end.connection, frame);
            }
        }
        hold(new HeldFrame(frame, ethernet.source(), "its link partner", () -> {
            DataSender paused = pausedSenders.get(mac);
            return paused == null
                    ? null
                    : new SendingEnd(paused.end.connection, paused.end.isRequester == (paused.mac == mac));
        }));
    }

    /** It may be about the packet that is being analysed, so it waits until that is held. */
    void onVerdict(FrameVerdict verdict) {
        verdicts.add(verdict);
    }

    private void hold(HeldFrame frame) {
        held.addLast(frame);
        applyVerdicts();
        if (held.size() > MAX_HELD) {
            draw(held.removeFirst());
        }
    }

    private void applyVerdicts() {
        verdicts.forEach(this::apply);
        verdicts.clear();
    }

    private void apply(FrameVerdict verdict) {
        int connection = verdict.stream.connection.number;
        boolean isResend = verdict.event == null || verdict.event == FrameEvent.RESEND;
        DrawnFrame first = null;
        for (Iterator<HeldFrame> latest = held.descendingIterator(); latest.hasNext(); ) {
            HeldFrame each = latest.next();
            DrawnFrame frame = each.frame;
            if (frame.number < verdict.frame) {
                break;
            }
            SendingEnd end = frame.role == null || frame.relativePsn < verdict.sequence ? null : each.end.get();
            if (end != null && end.connection == connection && end.isRequester != verdict.stream.ofResponses) {
                first = frame.number == verdict.frame ? frame : first;
                if (isResend && frame.relativePsn < verdict.sequence + verdict.packets) {
                    frame.role = DrawnFrame.Role.RESENT;
                }
            }
        }
        if (verdict.event != null && first != null) {
            first.events.add(verdict.event);
            drawings.expect(connection, first);
        } else if (verdict.event != null) {
            DrawnFrame gone = new DrawnFrame(verdict.frame, verdict.timeNs - startNs, "");
            gone.relativePsn = verdict.sequence;
            gone.events.add(verdict.event);
            drawings.addEvents(connection, gone);
        }
    }

    private void draw(HeldFrame each) {
        SendingEnd end = each.end.get();
        if (end == null) {
            drawings.add(each.source.toString(), each.destination.toString(), each.frame);
        } else {
            each.frame.goesRight = end.isRequester;
            drawings.add(end.connection, each.frame);
        }
    }

    /** Is called once the analysis has judged all that it can. */
    void finish() {
        applyVerdicts();
        held.forEach(this::draw);
        held.clear();
        drawings.finish();
    }
}
