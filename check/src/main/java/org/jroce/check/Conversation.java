package org.jroce.check;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.PauseFrame;
import org.jroce.core.wire.Psn;
import org.jroce.perf.control.KeyRecord;
import org.jroce.report.PacketLine;
import org.jspecify.annotations.Nullable;

/** One QP, whose every packet a check sends and reads itself. PSNs count from each end's first. */
public final class Conversation {
    private static final int MAX_KEPT = 2000;

    private final Tester tester;
    private final KeyRecord own;
    private final KeyRecord peer;
    private final PacketWriter writer;
    private final List<CheckResult.Exchange> evidence = new ArrayList<>();
    private final Deque<CheckResult.Exchange> unread = new ArrayDeque<>();
    private @Nullable BiConsumer<Packet, Long> listener;
    private long latestOwn;
    private long latestTheirs;

    Conversation(Tester tester, KeyRecord own, KeyRecord peer, PacketWriter writer) {
        this.tester = tester;
        this.own = own;
        this.peer = peer;
        this.writer = writer;
    }

    Tester tester() {
        return tester;
    }

    /** Returns the time just before it left. */
    long send(PacketLine line) {
        CheckResult.Exchange sent = new CheckResult.Exchange(System.nanoTime(), true, line, writer.write(line));
        keep(sent);
        tester.send(sent.frame());
        return sent.timeNs();
    }

    long send(String line) {
        return send(PacketLine.parse(line));
    }

    void sendPause(int priority, int quanta) {
        Frame frame = Frame.of(new byte[PauseFrame.LENGTH]);
        PauseFrame pause = new PauseFrame();
        pause.layOut(frame, tester.mac());
        pause.quanta(priority, quanta);
        keep(new CheckResult.Exchange(
                System.nanoTime(),
                true,
                new PacketLine("PAUSE", priority, Map.of("quanta", String.valueOf(quanta))),
                frame));
        tester.send(frame);
    }

    /** The peer's next packet, if one comes in this time. */
    Optional<CheckResult.Exchange> next(long timeoutNs) throws InterruptedException {
        tester.runUntil(() -> !unread.isEmpty(), timeoutNs);
        return Optional.ofNullable(unread.pollFirst());
    }

    /** From now on packets go straight to this, with their PSNs. Those that have come already go first. */
    void listen(BiConsumer<Packet, Long> listener) {
        this.listener = listener;
        Packet packet = new Packet();
        for (CheckResult.Exchange early = unread.pollFirst(); early != null; early = unread.pollFirst()) {
            packet.parse(early.frame());
            listener.accept(packet, early.line().psn());
        }
    }

    void onPacket(Packet packet, boolean hasGoodIcrc) {
        long psn = relativePsn(packet);
        if (listener == null || evidence.size() < MAX_KEPT) {
            PacketLine line = PacketLine.of(packet, psn);
            if (packet.opcode().has(Extension.RETH)) {
                line = line.with("offset", packet.reth().virtualAddress() - own.address());
            }
            line = hasGoodIcrc ? line : new PacketLine("BAD_ICRC", psn, line.words());
            CheckResult.Exchange arrived = new CheckResult.Exchange(
                    System.nanoTime(), false, line, Frame.of(packet.frame().toBytes()));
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
        if (packet.opcode() == Opcode.CNP) {
            return 0;
        }
        if (packet.opcode().operation().isResponse()) {
            latestOwn += Psn.distance(Psn.of(own.endpoint().firstPsn() + latestOwn), packet.psn());
            return latestOwn;
        }
        latestTheirs += Psn.distance(Psn.of(peer.endpoint().firstPsn() + latestTheirs), packet.psn());
        return latestTheirs;
    }

    private void keep(CheckResult.Exchange exchange) {
        if (evidence.size() < MAX_KEPT) {
            evidence.add(exchange);
        }
    }

    /** Its first packets, or the first since this list was cleared. */
    List<CheckResult.Exchange> evidence() {
        return evidence;
    }
}
