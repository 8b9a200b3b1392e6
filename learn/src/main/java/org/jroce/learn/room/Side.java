package org.jroce.learn.room;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jroce.core.cm.Mad;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Counters;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Route;
import org.jroce.transport.engine.Engine;
import org.jroce.transport.qp.QpContext;
import org.jroce.transport.qp.QpSnapshot;
import org.jroce.verbs.Access;
import org.jroce.verbs.CompletionQueue;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.MemoryRegion;
import org.jroce.verbs.ProtectionDomain;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.QueuePairOptions;
import org.jroce.verbs.Transport;
import org.jroce.verbs.internal.Devices;
import org.jroce.verbs.internal.device.MemoryPort;
import org.jroce.verbs.internal.device.Wiring;

/** One of a lesson's two hosts: a device, and what any program would make on it first. */
public final class Side {
    public static final int MEMORY_BYTES = 1 << 20;

    public final Device device;
    public final ProtectionDomain domain;
    public final CompletionQueue completions;
    public final MemoryRegion memory;
    public final Engine engine;

    final SentFrame.Origin name;
    final StepLink link = new StepLink();
    long wireFreeNs;

    private final List<Integer> qpns = new ArrayList<>();
    private final Set<String> sentBefore = new HashSet<>();
    private final int firstPsn;

    Side(SentFrame.Origin name, Route route, int firstPsn, DeviceOptions options, Wiring wiring) {
        this.name = name;
        this.firstPsn = firstPsn;
        Devices.Opened opened = Devices.openWithParts(new MemoryPort(name.name(), link, route), options, wiring);
        this.device = opened.device();
        this.engine = opened.engine();
        this.domain = device.createProtectionDomain();
        this.completions = device.createCompletionQueue(64);
        this.memory = domain.allocate(MEMORY_BYTES, Access.values());
    }

    /** The PSNs of its QPs start a hundred apart, so that they can be told apart. */
    public QueuePair createQp(Transport transport) {
        QueuePair qp = domain.createQueuePair(QueuePairOptions.builder(completions)
                .transport(transport)
                .firstPsn(Psn.add(firstPsn, 100 * qpns.size()))
                .build());
        qpns.add(qp.endpoint().queuePairNumber());
        return qp;
    }

    public void store(String text) {
        memory.buffer().put(0, text.getBytes(US_ASCII));
    }

    public String load(int bytes) {
        return US_ASCII.decode(memory.buffer(0, bytes)).toString().replace('\0', '.');
    }

    /** When its engine next needs a pass. */
    long dueNs() {
        return Math.max(engine.nextDeadlineNs(), wireFreeNs);
    }

    long resends() {
        Counters counters = engine.probe().counters();
        return counters.get(Counter.RETRANSMITTED_PACKETS) + counters.get(Counter.SR_RESENT_ACKS);
    }

    /** No counter says which response to a READ or an atomic, or which CM message, is sent for the second time. */
    boolean isRepeat(Frame frame) {
        Packet packet = new Packet();
        if (packet.parse(frame) != Packet.Shape.ROCE) {
            return false;
        } else if (packet.bth().destinationQp() == Mad.QPN) {
            return !sentBefore.add(HexFormat.of().formatHex(packet.copyOfPayload()));
        }
        return Set.of(Operation.READ_RESPONSE, Operation.ATOMIC_ACK)
                        .contains(packet.opcode().operation())
                && !sentBefore.add(packet.bth().destinationQp() + " " + packet.psn());
    }

    boolean isPaused() {
        return snapshots().values().stream()
                .map(QpSnapshot::rate)
                .anyMatch(rate -> rate != null && rate.isPausedByPfc());
    }

    /** A QP that PFC holds has the rate 0. */
    void addRatesTo(History history, long nowNs) {
        engine.forEachQueuePair(qp -> {
            QpSnapshot.Rate rate = requireNonNull(qp.snapshot().rate());
            double rateBps = rate.isPausedByPfc() ? 0 : Math.min(rate.rateBps(), Classroom.LINE_RATE_BPS);
            history.add(History.Measure.RATE_BPS, nameOf(qp), nowNs, rateBps);
            Number alpha = requireNonNull(qp.rateLimiter())
                    .controller()
                    .variables(nowNs)
                    .get("alpha");
            if (alpha != null) {
                history.add(History.Measure.ALPHA, nameOf(qp), nowNs, alpha.doubleValue());
            }
        });
    }

    private String nameOf(QpContext qp) {
        return name.name() + (qpns.indexOf(qp.qpn()) + 1);
    }

    /** The state of each QP, by the QP's name in the lesson. */
    Map<String, QpSnapshot> snapshots() {
        Map<String, QpSnapshot> qps = new TreeMap<>();
        engine.forEachQueuePair(qp -> qps.put(nameOf(qp), qp.snapshot()));
        return qps;
    }
}
