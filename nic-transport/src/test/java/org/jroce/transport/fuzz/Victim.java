package org.jroce.transport.fuzz;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jroce.cc.Algorithm;
import org.jroce.cc.CongestionSettings;
import org.jroce.cc.DcqcnSettings;
import org.jroce.cc.api.Signal;
import org.jroce.core.address.Gid;
import org.jroce.core.observe.Counter;
import org.jroce.core.units.Time;
import org.jroce.core.wire.AtomicEth;
import org.jroce.core.wire.DscpMap;
import org.jroce.core.wire.Envelope;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.ExtensionOffer;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Reth;
import org.jroce.core.wire.Service;
import org.jroce.core.wire.Syndrome;
import org.jroce.core.wire.TrafficClass;
import org.jroce.transport.delivery.ExtensionSettings;
import org.jroce.transport.engine.Engine;
import org.jroce.transport.engine.EngineMode;
import org.jroce.transport.engine.PfcSettings;
import org.jroce.transport.engine.QpnRange;
import org.jroce.transport.memory.Domain;
import org.jroce.transport.memory.Region;
import org.jroce.transport.memory.Rights;
import org.jroce.transport.qp.AddressVector;
import org.jroce.transport.qp.NicSettings;
import org.jroce.transport.qp.QpConfig;
import org.jroce.transport.qp.QpConnection;
import org.jroce.transport.qp.QpContext;
import org.jroce.transport.qp.QpState;
import org.jroce.transport.queue.CompletionRing;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.QueueShape;
import org.jroce.transport.queue.ReceiveQueue;
import org.jroce.transport.queue.Status;
import org.jroce.transport.queue.Verb;
import org.jroce.transport.rc.RcQueuePair;
import org.jroce.transport.rc.RequesterPolicy;
import org.jroce.transport.rc.ResponderPolicy;
import org.jroce.transport.unreliable.UcQueuePair;
import org.jroce.transport.unreliable.UdQueuePair;

/** A real engine in virtual time, with a QP for each {@link FuzzedQp} and work outstanding on all but the bystander. */
final class Victim {
    static final int MTU = 256;

    // The bits of an input's first two bytes.
    static final int NO_DCQCN = 1;
    static final int PACED = 2;
    static final int SMALL_WINDOW = 4;
    static final int RESUME_WITH_MIDDLE = 8;
    static final int NO_RETRIES = 16;
    static final int SMALL_CQ = 32;
    static final int TRACED = 64;
    static final int OTHER_DCQCN = 128;
    static final int SELECTIVE = 256;
    static final int SPRAYED = 512;

    /** The peers have offered all of the extension before the first work is posted. */
    static final int AGREED = 1024;

    /** The bits from this one up choose the algorithm, so that 0 is DCQCN. */
    static final int ALGORITHM_SHIFT = 11;

    static final List<Algorithm> ACK_DRIVEN =
            Algorithm.BUILT_IN.stream().filter(each -> each.uses(Signal.ACK)).toList();

    /** Both directions start here, so that they soon wrap. */
    private static final int FIRST_PSN = Psn.MAX - 2;

    private static final int PEER_QPN = 0x12;
    private static final int QKEY = 0x1111;
    private static final QueueShape SHAPE = new QueueShape(8, 2, 0);
    private static final DcqcnSettings PAPER = DcqcnSettings.preset("paper");

    /** Far more than the most work that the queues can hold needs. */
    private static final int MAX_PASSES = 5000;

    final CheckedLink link;
    final Engine engine;
    final GuardedMemory memory;

    /** What the application has been told of failed QPs. */
    final List<String> failures = new ArrayList<>();

    private final int options;
    private final Map<FuzzedQp, QpContext> qps = new EnumMap<>(FuzzedQp.class);
    private final Map<FuzzedQp, Integer> addressHandles = new EnumMap<>(FuzzedQp.class);
    private final CompletionRing cq;
    private final CompletionRing bystandersCq = new CompletionRing(1, () -> {});
    private final int sharedQueue;
    private final List<FuzzedQp> posters = new ArrayList<>();
    private final BitSet completed = new BitSet();
    private final BitSet succeeded = new BitSet();
    private int bystandersRounds;
    private long nowNs;

    /** What a peer's packet says. The PSN counts from the first, and the offset from the area's start. */
    record Fields(Opcode opcode, int psn, int payloadBytes, Area area, int offset, long length, int syndrome) {}

    Victim(int options, byte secret) {
        this.options = options;
        link = new CheckedLink(secret);
        DcqcnSettings dcqcn = has(OTHER_DCQCN) ? PAPER : DcqcnSettings.DEFAULT;
        engine = new Engine(
                new NicSettings(
                        has(NO_DCQCN) ? CongestionSettings.NONE : congestion(dcqcn),
                        has(SELECTIVE)
                                ? new ExtensionSettings(true, has(SPRAYED) ? 4 : 1, has(SPRAYED))
                                : ExtensionSettings.NONE,
                        10e9,
                        10_000,
                        has(PACED),
                        0,
                        has(SMALL_WINDOW) ? 4 : 128,
                        2,
                        DscpMap.DEFAULT,
                        Map.of()),
                PfcSettings.OFF,
                EngineMode.PLAIN,
                link,
                new QpnRange(0x100, 16),
                () -> nowNs,
                new SplittableRandom(1),
                has(TRACED) ? (timeNs, qpn, event) -> event.toString() : null);
        memory = new GuardedMemory(engine.regions(), secret);
        cq = new CompletionRing(has(SMALL_CQ) ? 1 : 200, () -> {});
        ReceiveQueue shared = new ReceiveQueue(SHAPE, new Domain(engine.regions(), FuzzedQp.RC_IPV6_SHARED.domain));
        sharedQueue = engine.sharedReceiveQueues().add(shared);
        for (FuzzedQp lane : FuzzedQp.values()) {
            CompletionRing ring = lane == FuzzedQp.BYSTANDER ? bystandersCq : cq;
            ReceiveQueue receives = lane.sharesReceives() ? shared : null;
            QpConfig config = new QpConfig(
                    lane.service,
                    lane.domain,
                    ring,
                    ring,
                    SHAPE,
                    SHAPE,
                    receives,
                    null,
                    (cause, reason) -> failures.add(reason));
            qps.put(lane, engine.createQueuePair(config));
            addressHandles.put(lane, engine.addressVectors().add(new AddressVector(lane.domain, lane.route, 0)));
            reconnect(lane);
        }
        for (FuzzedQp lane : FuzzedQp.EXPOSED) {
            if (has(AGREED) && lane.service == Service.RC) {
                int wishes = ExtensionOffer.FEEDBACK | ExtensionOffer.SELECTIVE;
                deliver(Frame.of(ExtensionFrames.offer(this, lane, -1, wishes)));
                settle();
            }
            postFirstWork(lane);
        }
        settle();
    }

    private CongestionSettings congestion(DcqcnSettings dcqcn) {
        int choice = (options >> ALGORITHM_SHIFT) % (ACK_DRIVEN.size() + 1);
        return choice == 0 ? CongestionSettings.of(dcqcn) : CongestionSettings.of(ACK_DRIVEN.get(choice - 1), dcqcn);
    }

    /** On RC the PSNs are 0 and 1 for the SEND, 2 to 4 for the READ, and 5 for the atomic. */
    private void postFirstWork(FuzzedQp lane) {
        Area inbox = lane == FuzzedQp.RC_NO_RIGHTS ? Area.FOREIGN : Area.LOCAL_ONLY;
        post(lane, Verb.RECEIVE, inbox, 8, 600, 0);
        post(lane, Verb.RECEIVE, inbox, 700, 100, 0);
        if (lane != FuzzedQp.RC_NO_RIGHTS) {
            post(lane, Verb.SEND, Area.READ_ONLY, 0, lane.service == Service.UD ? 30 : 300, 0);
        }
        if (lane.service == Service.RC) {
            post(lane, Verb.READ, inbox, 1024, 600, 0);
            post(lane, Verb.FETCH_ADD, inbox, 2000, 8, 0);
        }
    }

    void reconnect(FuzzedQp lane) {
        QpContext qp = qps.get(lane);
        engine.drainPosts();
        qp.toReset();
        qp.toInit(lane.rights());
        QpConnection connection = new QpConnection(lane.route, PEER_QPN, FIRST_PSN, MTU, 0);
        if (qp instanceof RcQueuePair rc) {
            int retries = has(NO_RETRIES) ? 0 : 2;
            rc.toReadyToReceive(connection, new ResponderPolicy(12, 2, !has(RESUME_WITH_MIDDLE)));
            rc.toReadyToSend(FIRST_PSN, new RequesterPolicy(14, retries, retries, 2));
        } else if (qp instanceof UcQueuePair uc) {
            uc.toReadyToReceive(connection);
            uc.toReadyToSend(FIRST_PSN);
        } else if (qp instanceof UdQueuePair ud) {
            List<Gid> gids = List.of(lane.route.localGid());
            ud.toReadyToReceive(QKEY, MTU, () -> gids);
            ud.toReadyToSend(FIRST_PSN);
        }
    }

    /** Posts a request on a range, in two scatter entries. The flags are those that differ from "signalled". */
    void post(FuzzedQp lane, Verb verb, Area area, int offset, int length, int flags) {
        if (verb.isReceive() || verb.operation().isReadOrAtomic()) {
            memory.offer(lane, area, offset, length);
        } else if (area.secret && area.domain == lane.domain) {
            return; // Its owner may send a secret, but then it would be none.
        }
        boolean shared = verb == Verb.RECEIVE && lane.sharesReceives();
        Region region = memory.region(area);
        UnsafeBuffer record = new UnsafeBuffer(new byte[PostRecord.HEADER_LENGTH + 2 * PostRecord.ENTRY_LENGTH]);
        record.putInt(PostRecord.QPN, shared ? sharedQueue : qps.get(lane).qpn());
        record.putShort(PostRecord.VERB, (short) verb.code());
        record.putShort(PostRecord.FLAGS, (short) ((flags & ~PostRecord.FLAG_INLINE) ^ PostRecord.FLAG_SIGNALLED));
        record.putLong(PostRecord.ID, posters.size());
        record.putInt(PostRecord.ADDRESS_HANDLE, addressHandles.get(lane));
        record.putInt(PostRecord.REMOTE_QPN, PEER_QPN);
        for (int i = 0; i < 2; i++) {
            int entry = PostRecord.HEADER_LENGTH + i * PostRecord.ENTRY_LENGTH;
            record.putLong(entry + PostRecord.ENTRY_ADDRESS, region.address() + offset + i * (length / 2));
            record.putInt(entry + PostRecord.ENTRY_BYTES, (length + i) / 2);
            record.putInt(entry + PostRecord.ENTRY_LKEY, region.key());
        }
        posters.add(lane);
        if (!engine.posts().write(shared ? PostRecord.TYPE_SRQ : PostRecord.TYPE_QP, record, 0, record.capacity())) {
            throw new AssertionError("the ring of posts is full");
        }
    }

    /** A well-formed frame from a lane's peer. Each payload byte is 0x40 plus the PSN. */
    byte[] frame(FuzzedQp lane, Fields fields, boolean marked, boolean ackRequest) {
        return layOut(lane, fields, marked, ackRequest).frame().toBytes();
    }

    /** The same as a packet, whose frame has room for a JETH. */
    Packet layOut(FuzzedQp lane, Fields fields, boolean marked, boolean ackRequest) {
        Opcode opcode = fields.opcode();
        Envelope envelope = new Envelope(lane.route.reversed(), marked ? TrafficClass.CE : TrafficClass.ECT_0, 0);
        Frame frame = Frame.of(new byte[2 * (Frame.MAX_OVERHEAD_BYTES + Jeth.MAX_LENGTH) + fields.payloadBytes()]);
        int psn = Psn.add(FIRST_PSN, fields.psn());
        Packet packet =
                new Packet().layOut(frame, envelope, opcode, qps.get(lane).qpn(), psn, fields.payloadBytes());
        packet.bth().ackRequest(ackRequest);
        frame.bytes().setMemory(packet.payloadOffset(), fields.payloadBytes(), (byte) (0x40 + fields.psn()));
        Region region = memory.region(fields.area());
        if (opcode.has(Extension.RETH)) {
            packet.reth().write(region.address() + fields.offset(), region.key(), fields.length());
        }
        if (opcode.has(Extension.ATOMIC_ETH)) {
            packet.atomicEth().write(region.address() + fields.offset(), region.key(), fields.length(), 0);
        }
        if (opcode.has(Extension.AETH)) {
            packet.aeth().write(fields.syndrome(), 0);
        }
        if (opcode.has(Extension.DETH)) {
            packet.deth().write(QKEY, PEER_QPN);
        }
        packet.seal(1, new Icrc());
        return packet;
    }

    /** Queues a frame for the next pass, unless it is for the bystander. */
    void deliver(Frame frame) {
        Packet packet = new Packet();
        if (packet.parse(frame) == Packet.Shape.ROCE && packet.isWhole() && new Icrc().isValid(packet)) {
            if (packet.bth().destinationQp() == qps.get(FuzzedQp.BYSTANDER).qpn()) {
                return;
            }
            for (FuzzedQp lane : FuzzedQp.EXPOSED) {
                if (packet.bth().destinationQp() == qps.get(lane).qpn()
                        && packet.opcode().service() == lane.service) {
                    noteRequest(lane, packet);
                }
            }
        }
        link.arriving.add(frame);
    }

    private void noteRequest(FuzzedQp lane, Packet packet) {
        if (packet.opcode().has(Extension.ATOMIC_ETH)) {
            AtomicEth atomic = packet.atomicEth();
            memory.request(lane, atomic.rkey(), Rights.REMOTE_ATOMIC, atomic.virtualAddress(), Long.BYTES);
        } else if (packet.opcode().has(Extension.RETH) && packet.opcode().operation() == Operation.WRITE) {
            Reth reth = packet.reth();
            memory.request(lane, reth.rkey(), Rights.REMOTE_WRITE, reth.virtualAddress(), reth.dmaLength());
        }
    }

    /** Runs the engine until it has nothing to do at this instant. */
    void settle() {
        for (int passes = 0; passes < MAX_PASSES; passes++) {
            int work = engine.doWork();
            drain(cq);
            drain(bystandersCq);
            if (work == 0) {
                return;
            }
        }
        throw new AssertionError("the engine does not come to rest");
    }

    /** Lets time pass, stopping at each deadline. A full link has room again first. */
    void pass(long ns) {
        long endNs = nowNs + ns;
        runDeadlinesBefore(endNs);
        nowNs = endNs;
    }

    private void runDeadlinesBefore(long endNs) {
        link.full = false;
        settle();
        for (int deadlines = 0; engine.nextDeadlineNs() < endNs; deadlines++) {
            if (deadlines == MAX_PASSES) {
                throw new AssertionError("the engine's timers do not come to rest");
            }
            nowNs = Math.max(nowNs, engine.nextDeadlineNs());
            settle();
        }
    }

    /** The peers fall silent. Every send must then end, one way or another, and leave the bystander in good health. */
    void finish() {
        link.backlogged = false;
        runDeadlinesBefore(Time.NEVER);
        memory.requireIntact();
        for (QpContext qp : qps.values()) {
            if (!qp.sendQueue().isEmpty()) {
                throw new AssertionError("a send is stuck with no timer running: " + qp);
            }
        }
        requireWorkingBystander(List.of());
    }

    /** The bystander reads from its peer, and its peer writes to it. Each of their frames arrives behind the noise. */
    void requireWorkingBystander(List<Frame> noise) {
        FuzzedQp lane = FuzzedQp.BYSTANDER;
        int id = posters.size();
        int psn = bystandersRounds++;
        post(lane, Verb.READ, Area.BYSTANDERS, 0, 8, 0);
        pass(Time.MILLISECOND_NS);
        long acks = qps.get(lane).probe().counters().get(Counter.TX_ACKS);
        for (Fields fields : List.of(
                new Fields(Opcode.RC_READ_RESPONSE_ONLY, psn, 8, Area.BYSTANDERS, 0, 0, Syndrome.ACK),
                new Fields(Opcode.RC_WRITE_ONLY, psn, 8, Area.BYSTANDERS, 8, 8, 0))) {
            link.arriving.addAll(noise);
            link.arriving.add(Frame.of(frame(lane, fields, false, true)));
        }
        memory.offer(lane, Area.BYSTANDERS, 8, 8);
        pass(Time.MILLISECOND_NS);
        if (qps.get(lane).state() != QpState.RTS
                || !succeeded.get(id)
                || qps.get(lane).probe().counters().get(Counter.TX_ACKS) != acks + 1
                || memory.get(Area.BYSTANDERS, 7) != (byte) (0x40 + psn)
                || memory.get(Area.BYSTANDERS, 15) != (byte) (0x40 + psn)) {
            throw new AssertionError("the bystander no longer works: " + qps.get(lane));
        }
    }

    private void drain(CompletionRing ring) {
        while (ring.ring().size() > 0) {
            ring.ring().read((type, record, index, length) -> onCompletion(record, index));
        }
    }

    private void onCompletion(DirectBuffer record, int index) {
        long id = record.getLong(index + CompletionRing.ID);
        if (id < 0 || id >= posters.size() || completed.get((int) id)) {
            throw new AssertionError("request " + id + " completed twice, or was never posted");
        }
        FuzzedQp poster = posters.get((int) id);
        boolean shared = poster.sharesReceives()
                && Verb.of(record.getByte(index + CompletionRing.VERB)).isReceive();
        if (!shared
                && record.getInt(index + CompletionRing.QPN) != qps.get(poster).qpn()) {
            throw new AssertionError("request " + id + " completed on another QP than " + poster);
        }
        completed.set((int) id);
        succeeded.set((int) id, record.getByte(index + CompletionRing.STATUS) == Status.SUCCESS.code());
    }

    private boolean has(int option) {
        return (options & option) != 0;
    }
}
