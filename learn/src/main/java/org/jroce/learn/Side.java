package org.jroce.learn;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jroce.core.wire.Route;
import org.jroce.transport.engine.Engine;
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

    final String name;
    final StepLink link = new StepLink();
    final Engine engine;
    long wireFreeNs;

    private final List<Integer> qpns = new ArrayList<>();
    private final int firstPsn;

    Side(String name, Route route, int firstPsn, DeviceOptions options, Wiring wiring) {
        this.name = name;
        this.firstPsn = firstPsn;
        Devices.Opened opened = Devices.openWithParts(new MemoryPort(name, link, route), options, wiring);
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
                .firstPsn(firstPsn + 100 * qpns.size())
                .build());
        qpns.add(qp.endpoint().queuePairNumber());
        return qp;
    }

    /** Whether received frames are piling up, as when the host is slow. */
    public void setBacklogged(boolean backlogged) {
        link.backlogged = backlogged;
    }

    public void store(String text) {
        memory.buffer().put(0, text.getBytes(US_ASCII));
    }

    public String load(int bytes) {
        return US_ASCII.decode(memory.buffer(0, bytes)).toString().replace('\0', '.');
    }

    /** The state of each QP, by the QP's name in the lesson. */
    Map<String, QpSnapshot> snapshots() {
        Map<String, QpSnapshot> qps = new TreeMap<>();
        engine.forEachQueuePair(qp -> qps.put(name + (qpns.indexOf(qp.qpn()) + 1), qp.snapshot()));
        return qps;
    }
}
