package org.jroce.check;

import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jroce.core.address.MacAddress;
import org.jroce.core.link.Link;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Route;
import org.jroce.perf.control.KeyRecord;
import org.jroce.report.RunFailure;

/** The link of one run. It passes each of the peer's packets to the {@link ScriptedQp} that it is addressed to. */
final class CheckLink {
    private static final int RECEIVE_BATCH = 64;
    private static final long LONGEST_SLEEP_NS = 20 * Time.MILLISECOND_NS;

    /** A shorter wait polls instead, because a sleep may end this much too late. */
    private static final long SHORTEST_SLEEP_NS = 200 * Time.MICROSECOND_NS;

    private final Link link;
    private final Route route;
    private final long answerTimeoutNs;
    private final long packetNs;
    private final Map<Integer, ScriptedQp> qps = new HashMap<>();
    private final Packet packet = new Packet();
    private final Icrc icrc = new Icrc();
    private final Consumer<Frame> frameHandler = this::onFrame;

    /** When a slow peer has worked through all that it was sent. */
    private long peerIdleNs = System.nanoTime();

    /** @param packetNs how long the peer may take for each packet, in or out */
    CheckLink(Link link, Route route, long answerTimeoutNs, long packetNs) {
        this.packetNs = packetNs;
        this.link = link;
        this.route = route;
        this.answerTimeoutNs = answerTimeoutNs;
    }

    ScriptedQp addQp(KeyRecord own, KeyRecord peer, int dscp) {
        ScriptedQp qp = new ScriptedQp(this, own, peer, new PacketWriter(own, peer, route, dscp));
        qps.put(own.endpoint().queuePairNumber(), qp);
        return qp;
    }

    /** How long an answer may take. */
    long answerTimeoutNs() {
        return stretchedNs(answerTimeoutNs);
    }

    /** A wait, plus what a slow peer needs for the packets that it has been sent and for one of its own. */
    long stretchedNs(long waitNs) {
        return waitNs + Math.max(0, peerIdleNs - System.nanoTime()) + packetNs;
    }

    long packetNs() {
        return packetNs;
    }

    MacAddress mac() {
        return route.localMac();
    }

    void send(Frame frame) {
        peerIdleNs = System.nanoTime() + stretchedNs(0);
        for (long startNs = System.nanoTime(); !link.trySend(frame); link.flush(System.nanoTime())) {
            if (System.nanoTime() - startNs > answerTimeoutNs) {
                throw new RunFailure("the interface takes no more frames");
            }
        }
        link.flush(System.nanoTime());
    }

    /** Handles incoming packets until the condition is true. Returns false on a timeout. */
    boolean runUntil(BooleanSupplier condition, long timeoutNs) throws InterruptedException {
        long endNs = System.nanoTime() + timeoutNs;
        while (!condition.getAsBoolean()) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            long leftNs = endNs - System.nanoTime();
            int frames = link.receive(frameHandler, RECEIVE_BATCH);
            link.flush(System.nanoTime());
            if (leftNs <= 0) {
                return condition.getAsBoolean();
            }
            if (frames == 0 && leftNs > SHORTEST_SLEEP_NS) {
                link.await(Math.min(leftNs, LONGEST_SLEEP_NS));
            }
        }
        return true;
    }

    void runFor(long timeNs) throws InterruptedException {
        runUntil(() -> false, timeNs);
    }

    private void onFrame(Frame frame) {
        onFrame(frame, System.nanoTime());
    }

    void onFrame(Frame frame, long arrivedNs) {
        if (packet.parse(frame) == Packet.Shape.ROCE
                && packet.isWhole()
                && packet.source().equals(route.remoteGid())) {
            ScriptedQp qp = qps.get(packet.bth().destinationQp());
            if (qp != null) {
                qp.onPacket(packet, icrc.isValid(packet), arrivedNs);
            }
        }
    }
}
