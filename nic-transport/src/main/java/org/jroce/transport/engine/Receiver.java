package org.jroce.transport.engine;

import org.jroce.core.cm.Mad;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Probe;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Packet;
import org.jroce.transport.cm.ConnectionManager;
import org.jroce.transport.qp.QpContext;
import org.jroce.transport.unreliable.MulticastGroups;
import org.jspecify.annotations.Nullable;

/**
 * The checks on entry. A frame that fails one is counted and dropped in silence: nothing in it can be trusted (IBA
 * CA17-24).
 */
final class Receiver {
    private final QpTable qps;
    private final MulticastGroups groups;
    private final Probe probe;
    private final FlowControl flowControl;
    private final boolean hasChecksums;
    private final Packet packet = new Packet();
    private final Icrc icrc = new Icrc();

    private final @Nullable ConnectionManager connectionManager;

    Receiver(
            QpTable qps,
            MulticastGroups groups,
            Probe probe,
            FlowControl flowControl,
            @Nullable ConnectionManager connectionManager,
            boolean hasChecksums) {
        this.connectionManager = connectionManager;
        this.qps = qps;
        this.groups = groups;
        this.probe = probe;
        this.flowControl = flowControl;
        this.hasChecksums = hasChecksums;
    }

    void onFrame(Frame frame, long nowNs) {
        if (flowControl.take(frame, nowNs)) {
            return;
        }
        switch (packet.parse(frame)) {
            case NOT_ROCE -> probe.dropped(Counter.RX_NOT_ROCE);
            case TRUNCATED -> probe.dropped(Counter.RX_TRUNCATED);
            case MALFORMED -> probe.dropped(Counter.RX_MALFORMED);
            case ROCE -> onPacket(nowNs);
        }
    }

    private void onPacket(long nowNs) {
        Counter fault = findFault();
        QpContext qp = qps.find(packet.bth().destinationQp());
        if (fault != null) {
            // The QP that it names counts it too, so that a failure is explained by that QP's own packets.
            (qp == null ? probe : qp.probe()).dropped(fault);
        } else if (qp != null) {
            qp.onPacket(packet, nowNs);
        } else if (packet.bth().destinationQp() == Mad.QPN && connectionManager != null) {
            connectionManager.onPacket(packet);
        } else if (packet.bth().destinationQp() != Bth.MULTICAST_QPN) {
            probe.dropped(Counter.RX_UNKNOWN_QP);
        } else if (!groups.deliver(packet, nowNs)) {
            probe.dropped(Counter.RX_UNKNOWN_GROUP);
        }
    }

    /** See IBA CA17-22 for the ICRC, C9-36 for the transport version, and C9-43 for the P_Key. */
    private @Nullable Counter findFault() {
        if (!packet.isWhole()) {
            return Counter.RX_TRUNCATED;
        }
        if (hasChecksums && packet.isIpv4() && !packet.ipv4().hasValidChecksum()) {
            return Counter.RX_BAD_IP_CHECKSUM;
        }
        if (hasChecksums && !icrc.isValid(packet)) {
            return Counter.RX_ICRC_ENCAPSULATED;
        }
        if (packet.bth().version() != 0) {
            return Counter.RX_BAD_VERSION;
        }
        return packet.bth().isInDefaultPartition() ? null : Counter.RX_BAD_PKEY;
    }
}
