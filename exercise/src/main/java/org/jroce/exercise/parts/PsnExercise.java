package org.jroce.exercise.parts;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jroce.core.fault.Action;
import org.jroce.core.observe.Counter;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.PathMtu;
import org.jroce.core.wire.Position;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Service;
import org.jroce.core.wire.Syndrome;
import org.jroce.exercise.Exercise;
import org.jroce.exercise.Exercise.GradedTest;
import org.jroce.exercise.TestBench;
import org.jroce.exercise.api.Segmenter;
import org.jroce.exercise.api.Segmenter.PlaceInMessage;
import org.jroce.exercise.api.Segmenter.Segment;
import org.jroce.report.Cells;
import org.jroce.transport.queue.Status;
import org.jroce.transport.queue.WorkRequest;
import org.jroce.transport.schedule.Transmitter;

/** A requester whose packets are the student's segments, and whose PSNs are all counted by the student. */
final class PsnExercise extends StudentHalf {
    private static final String WRAPS =
            "A PSN has 24 bits, and 0 follows 16777215. Each packet has the PSN after that of the one before it.";
    private static final String ORDER =
            "Of two PSNs, the later is the one that lies less than 2^23 steps ahead of the other. So a distance is"
                    + " from -8388608 to 8388607.";
    private static final String SIZES =
            "Each packet but the last carries one path MTU, and the last carries the rest. An empty"
                    + " message is one packet.";
    private static final String PARTS =
            "A message of one packet is an Only. A longer one is a First, any Middles and a Last.";
    private static final String PAD = "The pad brings the payload to a multiple of 4 bytes, and is 0 to 3 bytes long.";
    private static final String ACK_REQUEST = "The last packet of a message asks for an ACK. Others may.";

    private static final int NEAR_WRAP = TestBench.NEAR_WRAP_PSN;

    static final Exercise EXERCISE = new Exercise(
            "psn",
            "PSN arithmetic and segmentation",
            "MySegmenter",
            Segmenter.class,
            List.of(WRAPS, ORDER, SIZES, PARTS, PAD, ACK_REQUEST, TestBench.DELIVERY_RULE),
            List.of(
                    new GradedTest("one-packet", "A WRITE of 8 bytes", bench -> write(bench, 100, 1024, 8)),
                    new GradedTest("three-packets", "A WRITE of 2500 bytes", bench -> write(bench, 100, 1024, 2500)),
                    new GradedTest(
                            "whole-packets",
                            "WRITEs of exactly one, two and three path MTUs",
                            bench -> write(bench, 100, 1024, 1024, 2048, 3072)),
                    new GradedTest(
                            "pad",
                            "WRITEs whose lengths are no multiples of 4",
                            bench -> write(bench, 100, 1024, 1, 6, 1027)),
                    new GradedTest(
                            "empty",
                            "A WRITE of no bytes between two others",
                            bench -> write(bench, 100, 1024, 8, 0, 8)),
                    new GradedTest("small-mtu", "A path MTU of 256", bench -> write(bench, 7, 256, 1000, 257)),
                    new GradedTest("large-mtu", "A path MTU of 4096", bench -> write(bench, 0, 4096, 4096, 9000)),
                    new GradedTest(
                            "wrap",
                            "The PSNs wrap inside a message",
                            bench -> write(bench, NEAR_WRAP, 1024, 8, 4000, 8)),
                    new GradedTest(
                            "half-way",
                            "The PSNs pass 2^23, where nothing special happens",
                            bench -> write(bench, (1 << 23) - 2, 1024, 8, 4000, 8)),
                    new GradedTest(
                            "loss-at-wrap",
                            "PSN 0 is lost, and the NIC asks you where to go back to",
                            PsnExercise::lossAtWrap)),
            null);

    private final Segmenter student;

    /** Those of the messages that have not completed. */
    private final List<Unacknowledged> packets = new ArrayList<>();

    private int nextIndex;
    private int freshPsn;
    private int unsentPsn;

    /** @param right what the rules ask for, with an AckReq only where it must be */
    private record Unacknowledged(WorkRequest request, Segment given, Segment right, boolean endsMessage) {}

    private PsnExercise(TestBench bench) {
        super(bench, bench.room().a, Lane.DATA);
        this.student = bench.submission.newInstance(Segmenter.class);
        this.freshPsn = bench.setup.firstPsn;
        this.unsentPsn = freshPsn;
    }

    private static void write(TestBench bench, int firstPsn, int pathMtuBytes, int... sizes) {
        bench.setup.firstPsn = firstPsn;
        bench.setup.pathMtuBytes = pathMtuBytes;
        install(bench, true, PsnExercise::new).post(sizes);
        bench.finish();
    }

    private static void lossAtWrap(TestBench bench) {
        bench.setup.firstPsn = NEAR_WRAP;
        PsnExercise requester = install(bench, true, PsnExercise::new);
        bench.planForRequest(3, Action.DROP);
        requester.post(6000);
        bench.finish();
    }

    /** Each message is cut when the one before it has left, so that a mistake shows in its place in the ladder. */
    private void post(int... sizes) {
        for (int bytes : sizes) {
            bench.write(bytes);
            cut(qp.sendQueue().get(qp.sendQueue().tail() - 1));
            wake();
            bench.room().runUntil(() -> nextIndex == packets.size());
        }
    }

    private void cut(WorkRequest request) {
        int bytes = (int) request.lengthBytes();
        int mtu = bench.setup.pathMtuBytes;
        request.assignPsns(freshPsn, mtu);
        List<Segment> given = student.segment(freshPsn, bytes, mtu);
        String call = "segment(" + freshPsn + ", " + bytes + ", " + mtu + ") gave ";
        if (!bench.require(given != null && given.stream().allMatch(Objects::nonNull), SIZES, call + "null.")
                || !bench.require(
                        given.size() == request.psns(),
                        SIZES,
                        call + Cells.count(given.size(), "packet") + ", and not " + request.psns() + ".")) {
            return;
        }
        for (int index = 0; index < given.size(); index++) {
            Position position = Position.of(index, given.size());
            int payloadBytes = Math.min(mtu, bytes - index * mtu);
            Segment right = new Segment(
                    Psn.add(freshPsn, index),
                    PlaceInMessage.valueOf(position.name()),
                    index * mtu,
                    payloadBytes,
                    -payloadBytes & 3,
                    position.endsMessage());
            packets.add(new Unacknowledged(request, given.get(index), right, position.endsMessage()));
        }
        freshPsn = add(freshPsn, given.size());
    }

    @Override
    protected boolean transmit(Transmitter transmitter, long nowNs) {
        if (nextIndex == packets.size()) {
            return false;
        }
        Unacknowledged next = packets.get(nextIndex++);
        Segment segment = next.given;
        judge(segment, next.right);
        boolean canBeBuilt = segment.place() != null
                && segment.offsetBytes() >= 0
                && segment.payloadBytes() >= 0
                && segment.payloadBytes() <= PathMtu.MAX_BYTES
                && (long) segment.offsetBytes() + segment.payloadBytes() <= next.request.lengthBytes();
        if (!canBeBuilt) {
            return false;
        }
        Opcode opcode = Opcode.of(
                Service.RC, Operation.WRITE, Position.valueOf(segment.place().name()));
        Packet packet = peer.begin(transmitter, opcode, Psn.of(segment.psn()), segment.payloadBytes());
        if (opcode.has(Extension.RETH)) {
            packet.reth().write(next.request.remoteAddress(), next.request.remoteKey(), next.request.lengthBytes());
        }
        packet.bth().ackRequest(segment.ackRequest());
        next.request.gather(qp.domain(), segment.offsetBytes(), packet);
        peer.sender().sendData(transmitter, nowNs);
        if (Psn.isBefore(next.right.psn(), unsentPsn)) {
            qp.probe().count(Counter.RETRANSMITTED_PACKETS);
        } else {
            unsentPsn = Psn.next(next.right.psn());
        }
        return true;
    }

    private void judge(Segment given, Segment right) {
        String yours = "Your " + given + " should have ";
        bench.require(given.psn() == right.psn(), WRAPS, yours + "the PSN " + right.psn() + ".");
        bench.require(given.place() == right.place(), PARTS, yours + "the place " + right.place() + ".");
        bench.require(
                given.offsetBytes() == right.offsetBytes() && given.payloadBytes() == right.payloadBytes(),
                SIZES,
                yours + right.payloadBytes() + " bytes from offset " + right.offsetBytes() + ".");
        bench.require(given.padBytes() == right.padBytes(), PAD, yours + "a pad of " + right.padBytes() + ".");
        bench.require(given.ackRequest() || !right.ackRequest(), ACK_REQUEST, yours + "AckReq set.");
    }

    /** A NAK acknowledges all before its PSN, and the rest goes again. */
    @Override
    void onPacket(Packet answer) {
        boolean isAck = Syndrome.isAck(answer.aeth().syndrome());
        int arrivedPsn = isAck ? answer.psn() : add(answer.psn(), -1);
        List<Unacknowledged> arrived = packets.stream()
                .filter(packet -> distance(packet.right.psn(), arrivedPsn) >= 0)
                .toList();
        arrived.stream().filter(Unacknowledged::endsMessage).forEach(last -> qp.completeSend(Status.SUCCESS));
        packets.subList(0, arrived.size()).clear();
        nextIndex = isAck ? Math.max(0, nextIndex - arrived.size()) : 0;
        wake();
    }

    private int add(int psn, int count) {
        int given = student.add(psn, count);
        int right = Psn.add(psn, count);
        bench.require(
                given == right, WRAPS, "add(" + psn + ", " + count + ") gave " + given + ", and not " + right + ".");
        return right;
    }

    /** No traffic reaches the far side of the circle, so the tests of the wrap try the two limits as well. */
    private int distance(int from, int to) {
        for (int other : new int[] {to, Psn.add(from, (1 << 23) - 1), Psn.add(from, -(1 << 23))}) {
            int given = student.distance(from, other);
            int right = Psn.distance(from, other);
            bench.require(
                    given == right,
                    ORDER,
                    "distance(" + from + ", " + other + ") gave " + given + ", and not " + right + ".");
            if (bench.setup.firstPsn != NEAR_WRAP) {
                break;
            }
        }
        return Psn.distance(from, to);
    }
}
