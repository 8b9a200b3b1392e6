package org.jroce.transport.qp;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jroce.cc.Algorithm;
import org.jroce.cc.CongestionSettings;
import org.jroce.cc.DcqcnSettings;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.TraceEvent;
import org.jroce.core.wire.DscpMap;
import org.jroce.core.wire.Envelope;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.core.wire.TrafficClass;
import org.jroce.transport.delivery.ExtensionSettings;
import org.jroce.transport.engine.Engine;
import org.jroce.transport.engine.EngineMode;
import org.jroce.transport.engine.PfcSettings;
import org.jroce.transport.engine.QpnRange;
import org.jroce.transport.memory.DirectMemory;
import org.jroce.transport.memory.Region;
import org.jroce.transport.queue.CompletionRing;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.QueueShape;
import org.jroce.transport.queue.Status;
import org.jroce.transport.queue.Verb;
import org.jroce.transport.rc.RcQueuePair;
import org.jroce.transport.rc.RequesterPolicy;
import org.jroce.transport.rc.ResponderPolicy;
import org.jroce.transport.unreliable.UcQueuePair;
import org.jroce.transport.unreliable.UdQueuePair;

/**
 * One engine with one QP, facing a peer that the test plays, in virtual time. Packets are written as {@link Line}s.
 * Both PSN sequences start just below the wrap, so that every test crosses it.
 */
final class Bench {
    static final int OUR_PSN = Psn.MAX - 1;
    static final int PEER_PSN = Psn.MAX;
    static final int PEER_QPN = 0x12;
    static final int REGION_BYTES = 1 << 20;
    static final long TIMEOUT_NS = 4096L << 14;
    static final long RNR_WAIT_NS = 640_000;
    static final int DOMAIN = 1;
    static final int QKEY = 0x1111;
    static final QueueShape SHAPE = new QueueShape(32, 2, 16);
    static final Route ROUTE =
            Route.roceV2(new MacAddress(1), new MacAddress(2), Gid.ofIpv4(0xC612_0001), Gid.ofIpv4(0xC612_0002));

    final ScriptedLink link = new ScriptedLink();
    final List<TraceEvent> trace = new ArrayList<>();
    final List<String> events = new ArrayList<>();
    final DirectMemory memory = DirectMemory.allocate(REGION_BYTES);
    final CompletionRing cq;
    final Engine engine;
    final Region region;
    final QpContext qp;
    long nowNs;
    private final Setup setup;
    private long nextId;

    /** What a test may change before the QP is connected. */
    static final class Setup {
        DcqcnSettings dcqcn = DcqcnSettings.preset("paper");
        Algorithm algorithm;
        ExtensionSettings extension = ExtensionSettings.NONE;
        RequesterPolicy retries = retries(14, 7, 7);
        ResponderPolicy responder = new ResponderPolicy(12, 4, true);
        PfcSettings pfc = PfcSettings.OFF;
        Service service = Service.RC;
        Route route = ROUTE;
        int mtu = 1024;
        int window;
        int trafficClass;
        int rights = -1;
        int cqDepth = 64;
        boolean paced;
        boolean postsDuringPass;
        boolean connected = true;

        CongestionSettings congestion() {
            if (dcqcn == null) {
                return CongestionSettings.NONE;
            }
            return algorithm == null ? CongestionSettings.of(dcqcn) : CongestionSettings.of(algorithm, dcqcn);
        }
    }

    Bench() {
        this(setup -> {});
    }

    Bench(Consumer<Setup> changes) {
        setup = new Setup();
        changes.accept(setup);
        cq = new CompletionRing(setup.cqDepth, () -> events.add("overrun"));
        engine = new Engine(
                new NicSettings(
                        setup.congestion(),
                        setup.extension,
                        40e9,
                        10_000,
                        setup.paced,
                        0,
                        setup.window,
                        1,
                        DscpMap.DEFAULT,
                        Map.of()),
                setup.pfc,
                new EngineMode(setup.postsDuringPass, false, true, null, null),
                link,
                new QpnRange(0x100, 16),
                () -> nowNs,
                new SplittableRandom(1),
                (timeNs, qpn, event) -> trace.add(event));
        region = engine.regions().register(DOMAIN, -1, memory);
        qp = engine.createQueuePair(new QpConfig(
                setup.service, DOMAIN, cq, cq, SHAPE, SHAPE, null, null, (cause, reason) -> events.add(reason)));
        if (setup.connected) {
            connect();
        }
    }

    void connect() {
        qp.toInit(setup.rights);
        if (qp instanceof UdQueuePair ud) {
            ud.toReadyToReceive(QKEY, setup.mtu, () -> List.of(setup.route.localGid()));
            ud.toReadyToSend(OUR_PSN);
        } else if (qp instanceof UcQueuePair uc) {
            uc.toReadyToReceive(connection());
            uc.toReadyToSend(OUR_PSN);
        } else {
            toReadyToReceive();
            rc().toReadyToSend(OUR_PSN, setup.retries);
        }
    }

    void toReadyToReceive() {
        rc().toReadyToReceive(connection(), setup.responder);
    }

    RcQueuePair rc() {
        return (RcQueuePair) qp;
    }

    static RequesterPolicy retries(int timeoutCode, int retries, int rnrRetries) {
        return new RequesterPolicy(timeoutCode, retries, rnrRetries, 2);
    }

    QpConnection connection() {
        return new QpConnection(setup.route, PEER_QPN, PEER_PSN, setup.mtu, setup.trafficClass);
    }

    /** Posts a signalled request on the start of the region. Ids count up from 0. */
    void post(Verb verb, int bytes) {
        post(verb, bytes, record -> {});
    }

    void post(Verb verb, int bytes, Consumer<UnsafeBuffer> changes) {
        UnsafeBuffer record = new UnsafeBuffer(new byte[PostRecord.HEADER_LENGTH + PostRecord.ENTRY_LENGTH]);
        record.putInt(PostRecord.QPN, qp.qpn());
        record.putShort(PostRecord.VERB, (short) verb.code());
        record.putShort(PostRecord.FLAGS, (short) PostRecord.FLAG_SIGNALLED);
        record.putLong(PostRecord.ID, nextId++);
        record.putLong(PostRecord.HEADER_LENGTH + PostRecord.ENTRY_ADDRESS, region.address());
        record.putInt(PostRecord.HEADER_LENGTH + PostRecord.ENTRY_BYTES, bytes);
        record.putInt(PostRecord.HEADER_LENGTH + PostRecord.ENTRY_LKEY, region.key());
        changes.accept(record);
        assertThat(engine.posts().write(PostRecord.TYPE_QP, record, 0, record.capacity()))
                .isTrue();
        run();
    }

    static Consumer<UnsafeBuffer> flags(int flags) {
        return record -> record.putShort(PostRecord.FLAGS, (short) flags);
    }

    static Consumer<UnsafeBuffer> localKey(int key) {
        return record -> record.putInt(PostRecord.HEADER_LENGTH + PostRecord.ENTRY_LKEY, key);
    }

    /** The packets arrive together, as one batch. Each payload byte is its packet's relative PSN plus one. */
    void inject(String... lines) {
        for (String line : lines) {
            link.arriving.add(build(line, packet -> {}));
        }
        run();
    }

    void inject(byte[] frame) {
        link.arriving.add(frame);
        run();
    }

    byte[] build(String text, Consumer<Packet> changes) {
        return build(text, setup.route.reversed(), changes);
    }

    byte[] build(String text, Route route, Consumer<Packet> changes) {
        Line line = Line.parse(text);
        Opcode opcode = line.opcode();
        int psn = Psn.add(opcode.operation().isResponse() ? OUR_PSN : PEER_PSN, line.psn());
        Envelope envelope = new Envelope(route, line.flags().contains("CE") ? TrafficClass.CE : TrafficClass.ECT_0, 0);
        Frame frame = Frame.of(new byte[Frame.MAX_BYTES]);
        Packet packet = new Packet()
                .layOut(frame, envelope, opcode, (int) line.field("qpn", qp.qpn()), psn, line.payloadBytes());
        packet.bth().ackRequest(line.flags().contains("AckReq"));
        frame.bytes().setMemory(packet.payloadOffset(), line.payloadBytes(), (byte) (line.psn() + 1));
        if (opcode.has(Extension.RETH)) {
            packet.reth()
                    .write(
                            region.address() + line.field("offset", 0),
                            (int) line.field("rkey", region.key()),
                            line.field("length", line.payloadBytes()));
        }
        if (opcode.has(Extension.AETH)) {
            packet.aeth().write(line.syndrome(), 0);
        }
        if (opcode.has(Extension.IMMEDIATE)) {
            packet.immediate((int) line.field("imm", 0));
        }
        if (opcode.has(Extension.ATOMIC_ETH)) {
            packet.atomicEth()
                    .write(
                            region.address() + line.field("offset", 0),
                            (int) line.field("rkey", region.key()),
                            line.field("value", 0),
                            line.field("compare", 0));
        }
        if (opcode.has(Extension.ATOMIC_ACK_ETH)) {
            packet.originalValue(line.field("was", 0));
        }
        if (opcode.has(Extension.DETH)) {
            packet.deth().write((int) line.field("qkey", QKEY), PEER_QPN);
        }
        changes.accept(packet);
        packet.seal(7, new Icrc());
        return frame.toBytes();
    }

    /** Exactly these packets were sent since the last look. */
    void expect(String... lines) {
        assertThat(takeSent())
                .map(packet -> Line.describe(packet, packet.opcode().operation().isResponse() ? PEER_PSN : OUR_PSN))
                .containsExactly(lines);
    }

    void expectSilence() {
        expect();
    }

    List<Packet> takeSent() {
        List<Packet> sent = List.copyOf(link.sent);
        link.sent.clear();
        return sent;
    }

    /** Each reads "verb id status", and a successful receive adds its length and any immediate data. */
    void expectCompletions(String... lines) {
        List<String> seen = new ArrayList<>();
        while (cq.ring().size() > 0) {
            cq.ring().read((type, record, index, length) -> seen.add(describeCompletion(record, index)));
        }
        assertThat(seen).containsExactly(lines);
    }

    private static String describeCompletion(DirectBuffer record, int index) {
        Verb verb = Verb.of(record.getByte(index + CompletionRing.VERB));
        Status status = Stream.of(Status.values())
                .filter(candidate -> candidate.code() == record.getByte(index + CompletionRing.STATUS))
                .findAny()
                .orElseThrow();
        String text = verb + " " + record.getLong(index + CompletionRing.ID) + " " + status;
        if (verb.isReceive() && status == Status.SUCCESS) {
            text += " " + record.getInt(index + CompletionRing.BYTES) + "B";
            if ((record.getShort(index + CompletionRing.FLAGS) & PostRecord.FLAG_IMMEDIATE) != 0) {
                text += " imm=" + record.getInt(index + CompletionRing.IMMEDIATE);
            }
        }
        return text;
    }

    /** The region's bytes as runs, such as "1024x1 10x2", without the zeros at its end. */
    String contents() {
        ByteBuffer bytes = memory.view(0, REGION_BYTES);
        StringJoiner runs = new StringJoiner(" ");
        int start = 0;
        for (int i = 1; i <= REGION_BYTES; i++) {
            if (i == REGION_BYTES ? bytes.get(start) != 0 : bytes.get(i) != bytes.get(start)) {
                runs.add((i - start) + "x" + bytes.get(start));
                start = i;
            }
        }
        return runs.toString();
    }

    long count(Counter counter) {
        return engine.counters().get(counter);
    }

    /** Lets time pass, stopping at each of the engine's deadlines. */
    void after(long ns) {
        long endNs = nowNs + ns;
        while (engine.nextDeadlineNs() <= endNs) {
            nowNs = Math.max(nowNs, engine.nextDeadlineNs());
            run();
        }
        nowNs = endNs;
    }

    void run() {
        int passes = 0;
        while (engine.doWork() > 0) {
            assertThat(++passes).as("passes without coming to rest").isLessThan(100_000);
        }
    }
}
