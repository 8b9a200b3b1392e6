package org.jroce.transport.unreliable;

import java.util.ArrayList;
import java.util.List;
import org.jroce.core.observe.Probe;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Route;
import org.jroce.transport.qp.CnpSender;
import org.jroce.transport.qp.Nic;
import org.jspecify.annotations.Nullable;

/**
 * Answers marked datagrams with CNPs to the QPs that sent them. Any QP may send to a UD QP, so only the first few that
 * were marked lately are remembered.
 */
final class DatagramCnps {
    private static final int MAX_SOURCES = 64;

    /** A source that has shown no congestion for this long may lose its place. */
    private static final long FORGOTTEN_NS = 10 * Time.MILLISECOND_NS;

    private final Nic nic;
    private final Probe probe;
    private final List<MarkedSource> sources = new ArrayList<>(0);

    DatagramCnps(Nic nic, Probe probe) {
        this.nic = nic;
        this.probe = probe;
    }

    void onMark(Packet packet, long nowNs) {
        MarkedSource source = find(packet);
        if (source == null && (sources.size() < MAX_SOURCES || forgetOne(nowNs))) {
            Route back = packet.routeBack();
            int qpn = packet.deth().sourceQp();
            source = new MarkedSource(back, qpn, new CnpSender(nic, back, qpn, probe));
            sources.add(source);
        }
        if (source != null) {
            source.markedNs = nowNs;
            source.cnps.onMark();
        }
    }

    private @Nullable MarkedSource find(Packet packet) {
        for (int i = 0; i < sources.size(); i++) {
            if (sources.get(i).qpn == packet.deth().sourceQp() && packet.arrivedBy(sources.get(i).route)) {
                return sources.get(i);
            }
        }
        return null;
    }

    private boolean forgetOne(long nowNs) {
        for (int i = 0; i < sources.size(); i++) {
            if (nowNs - sources.get(i).markedNs >= FORGOTTEN_NS) {
                sources.remove(i).cnps.stop();
                return true;
            }
        }
        return false;
    }

    void stop() {
        sources.forEach(source -> source.cnps.stop());
        sources.clear();
    }

    private static final class MarkedSource {
        final Route route;
        final int qpn;
        final CnpSender cnps;
        long markedNs;

        MarkedSource(Route route, int qpn, CnpSender cnps) {
            this.route = route;
            this.qpn = qpn;
            this.cnps = cnps;
        }
    }
}
