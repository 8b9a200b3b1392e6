package org.jroce.check;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jroce.check.CheckResult.TracedPacket;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.ExtensionOffer;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.PauseFrame;
import org.jroce.core.wire.Psn;
import org.jroce.perf.control.KeyRecord;
import org.jroce.report.PacketLine;
import org.jspecify.annotations.Nullable;

/** A QP with no transport engine: a check sends and reads each packet. PSNs are relative to each end's first. */
public final class ScriptedQp {
    private static final int MAX_KEPT = 2000;

    private final CheckLink link;
    private final KeyRecord own;
    private final KeyRecord peer;
    private final PacketWriter writer;
    private final List<TracedPacket> evidence = new ArrayList<>();
    private final Deque<TracedPacket> unread = new ArrayDeque<>();
    private @Nullable BiConsumer<Packet, Long> listener;
    private long latestOwn;
    private long latestTheirs;

    ScriptedQp(CheckLink link, KeyRecord own, KeyRecord peer, PacketWriter writer) {
        this.link = link;
        this.own = own;
        this.peer = peer;
        this.writer = writer;
    }

    CheckLink link() {
        return link;
    }

    /** Returns the time just before the packet was sent. */
    long send(PacketLine line) {
        TracedPacket sent = new TracedPacket(System.nanoTime(), true, line, writer.write(line));
        keep(sent);
        link.send(sent.frame());
        return sent.timeNs();
    }

    long send(String line) {
        return send(PacketLine.parse(line));
    }

    void sendPause(int priority, int quanta) {
        Frame frame = Frame.of(new byte[PauseFrame.LENGTH]);
        PauseFrame pause = new PauseFrame();
        pause.layOut(frame, link.mac());
        pause.quanta(priority, quanta);
        keep(new TracedPacket(
                System.nanoTime(),
                true,
                new PacketLine("PAUSE", priority, Map.of("quanta", String.valueOf(quanta))),
                frame));
        link.send(frame);
    }

    /** The peer's next packet, if one comes in this time. */
    Optional<TracedPacket> next(long timeoutNs) throws InterruptedException {
        link.runUntil(() -> !unread.isEmpty(), timeoutNs);
        return Optional.ofNullable(unread.pollFirst());
    }

    /** Passes each later packet and its PSN to the listener, after those that have arrived and are still unread. */
    void listen(BiConsumer<Packet, Long> listener) {
        this.listener = listener;
        Packet packet = new Packet();
        for (TracedPacket early = unread.pollFirst(); early != null; early = unread.pollFirst()) {
            packet.parse(early.frame());
            listener.accept(packet, early.line().psn());
        }
    }

    void onPacket(Packet packet, boolean hasGoodIcrc, long arrivedNs) {
        if (hasGoodIcrc && ExtensionOffer.isOffer(packet)) {
            return; // Like a stock requester it drops this stale ACK, so the peer keeps to standard RoCE.
        }
        long psn = relativePsn(packet);
        if (listener == null || evidence.size() < MAX_KEPT) {
            PacketLine line = PacketLine.of(packet, psn);
            if (packet.opcode().has(Extension.RETH)) {
                line = line.with("offset", packet.reth().virtualAddress() - own.address());
            }
            line = hasGoodIcrc ? line : new PacketLine("BAD_ICRC", psn, line.words());
            TracedPacket arrived = new TracedPacket(
                    arrivedNs, false, line, Frame.of(packet.frame().toBytes()));
            keep(arrived);
            if (listener == null && unread.size() < MAX_KEPT) {
                unread.addLast(arrived);
            }
        }
        if (listener != null && hasGoodIcrc) {
            listener.accept(packet, psn);
        }
    }

    private long relativePsn(Packet packet) {
        if (packet.opcode().operation().isNotification()) {
            return 0;
        }
        if (packet.opcode().operation().isResponse()) {
            latestOwn += Psn.distance(Psn.of(own.endpoint().firstPsn() + latestOwn), packet.psn());
            return latestOwn;
        }
        latestTheirs += Psn.distance(Psn.of(peer.endpoint().firstPsn() + latestTheirs), packet.psn());
        return latestTheirs;
    }

    private void keep(TracedPacket exchange) {
        if (evidence.size() < MAX_KEPT) {
            evidence.add(exchange);
        }
    }

    /** The first packets sent and received on this QP, since the start or since the caller cleared this list. */
    List<TracedPacket> evidence() {
        return evidence;
    }
}
