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

/** The link of one run. It hands each of the peer's packets to its QP's conversation. */
final class Tester {
    private static final int RECEIVE_BATCH = 64;
    private static final long LONGEST_SLEEP_NS = 20 * Time.MILLISECOND_NS;

    /** Sleeping would overshoot a shorter wait. */
    private static final long SHORTEST_SLEEP_NS = 200 * Time.MICROSECOND_NS;

    private final Link link;
    private final Route route;
    private final long patienceNs;
    private final Map<Integer, Conversation> conversations = new HashMap<>();
    private final Packet packet = new Packet();
    private final Icrc icrc = new Icrc();
    private final Consumer<Frame> frameHandler = this::onFrame;

    Tester(Link link, Route route, long patienceNs) {
        this.link = link;
        this.route = route;
        this.patienceNs = patienceNs;
    }

    Conversation converse(KeyRecord own, KeyRecord peer, int dscp) {
        Conversation conversation = new Conversation(this, own, peer, new PacketWriter(own, peer, route, dscp));
        conversations.put(own.endpoint().queuePairNumber(), conversation);
        return conversation;
    }

    /** How long an answer may take. */
    long patienceNs() {
        return patienceNs;
    }

    MacAddress mac() {
        return route.localMac();
    }

    void send(Frame frame) {
        for (long startNs = System.nanoTime(); !link.trySend(frame); link.flush(System.nanoTime())) {
            if (System.nanoTime() - startNs > patienceNs) {
                throw new RunFailure("the interface takes no more frames");
            }
        }
        link.flush(System.nanoTime());
    }

    /** Returns whether the condition came to hold in time. */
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
        if (packet.parse(frame) == Packet.Shape.ROCE
                && packet.isWhole()
                && packet.source().equals(route.remoteGid())) {
            Conversation conversation = conversations.get(packet.bth().destinationQp());
            if (conversation != null) {
                conversation.onPacket(packet, icrc.isValid(packet));
            }
        }
    }
}
