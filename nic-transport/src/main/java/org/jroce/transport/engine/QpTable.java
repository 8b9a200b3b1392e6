package org.jroce.transport.engine;

import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.agrona.collections.Int2ObjectHashMap;
import org.jroce.transport.qp.Nic;
import org.jroce.transport.qp.QpConfig;
import org.jroce.transport.qp.QpContext;
import org.jroce.transport.qp.XrcSrqTable;
import org.jroce.transport.rc.RcQueuePair;
import org.jroce.transport.unreliable.UcQueuePair;
import org.jroce.transport.unreliable.UdQueuePair;
import org.jroce.transport.xrc.XrcInitiator;
import org.jroce.transport.xrc.XrcTarget;
import org.jspecify.annotations.Nullable;

/** A device's queue pairs by number. */
final class QpTable {
    private final Int2ObjectHashMap<QpContext> byQpn = new Int2ObjectHashMap<>();
    private final QpnRange range;
    private int cursor;

    /** Numbers start at random and are reused late, so that packets of an old connection find no new QP. */
    QpTable(QpnRange range, RandomGenerator random) {
        this.range = range;
        this.cursor = random.nextInt(range.count());
    }

    int nextFreeQpn() {
        if (byQpn.size() >= range.count()) {
            throw new IllegalStateException("a device holds at most " + range.count() + " queue pairs");
        }
        do {
            cursor = (cursor + 1) % range.count();
        } while (byQpn.containsKey(range.first() + cursor));
        return range.first() + cursor;
    }

    QpContext create(Nic nic, int qpn, QpConfig config) {
        if (byQpn.containsKey(qpn)) {
            throw new IllegalArgumentException(String.format("the device already has a QP 0x%06x", qpn));
        }
        XrcSrqTable xrcDomain = config.xrcDomain();
        QpContext qp = switch (config.service()) {
            case RC -> new RcQueuePair(nic, qpn, config);
            case UC -> new UcQueuePair(nic, qpn, config);
            case UD -> new UdQueuePair(nic, qpn, config);
            case XRC ->
                xrcDomain == null ? new XrcInitiator(nic, qpn, config) : new XrcTarget(nic, qpn, config, xrcDomain);
            case OTHER -> throw new IllegalArgumentException("a QP is RC, UC, UD or XRC");
        };
        byQpn.put(qp.qpn(), qp);
        return qp;
    }

    void remove(QpContext qp) {
        byQpn.remove(qp.qpn());
    }

    @Nullable
    QpContext find(int qpn) {
        return byQpn.get(qpn);
    }

    void forEach(Consumer<QpContext> action) {
        byQpn.values().forEach(action);
    }
}
