package org.jroce.fabric.traffic;

import java.util.List;
import org.agrona.BitUtil;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Ipv4;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Position;
import org.jroce.core.wire.Service;
import org.jroce.core.wire.Udp;
import org.jroce.fabric.host.HostSettings;
import org.jroce.fabric.host.QpPair;
import org.jroce.fabric.topology.Paths;
import org.jroce.fabric.topology.Topology;
import org.jspecify.annotations.Nullable;

/**
 * How long a message takes on an idle network: the round trip, plus its bytes with their headers over the slowest link.
 * Each switch stores a frame before it forwards it, so the round trip depends on the length of the frames.
 */
public final class IdealTimes {
    private final Topology topology;
    private final List<HostSettings> hosts;

    /** Made on first use, since most traffic needs no ideal times. */
    private @Nullable Paths paths;

    public IdealTimes(Topology topology, List<HostSettings> hosts) {
        this.topology = topology;
        this.hosts = hosts;
    }

    /** 0 if there is no route. */
    long ofNs(Workload.Common common, int from, int to, long bytes) {
        if (paths == null) {
            paths = new Paths(topology);
        }
        List<Topology.Cable> there = paths.between(from, to);
        List<Topology.Cable> back = paths.between(to, from);
        if (there.isEmpty() || back.isEmpty()) {
            return 0;
        }
        int mtuBytes = Math.min(hosts.get(from).pathMtuBytes(), hosts.get(to).pathMtuBytes());
        long packets = (bytes + mtuBytes - 1) / mtuBytes;
        int lastBytes = (int) (bytes - (packets - 1) * mtuBytes);
        double[] dataNs = new double[there.size()];
        if (packets > 1) {
            send(there, dataNs, dataBytes(common, Position.FIRST, mtuBytes), 1);
            send(there, dataNs, dataBytes(common, Position.MIDDLE, mtuBytes), packets - 2);
        }
        send(there, dataNs, dataBytes(common, Position.of(packets == 1, true), lastBytes), 1);

        // The one frame that goes the other way is the ACK, or the request of a READ.
        Operation other = common.op() == QpPair.Op.READ ? Operation.READ : Operation.ACK;
        double[] otherNs = new double[back.size()];
        send(back, otherNs, lineBytes(common, Opcode.of(Service.RC, other, Position.ONLY), 0), 1);
        return delayNs(there) + delayNs(back) + (long) (dataNs[there.size() - 1] + otherNs[back.size() - 1]);
    }

    /**
     * Sends some equal frames after the earlier ones. The last of them leaves a link when, from some link on, one frame
     * has crossed each link and the others have crossed the slowest.
     *
     * @param doneNs for each link, when it has sent all its frames, if the cables had no delay
     */
    private static void send(List<Topology.Cable> path, double[] doneNs, int lineBytes, long frames) {
        for (int last = path.size() - 1; last >= 0 && frames > 0; last--) {
            double sumNs = 0;
            double slowestNs = 0;
            double latestNs = 0;
            for (int first = last; first >= 0; first--) {
                double frameNs = 8e9 * lineBytes / path.get(first).rateBps();
                sumNs += frameNs;
                slowestNs = Math.max(slowestNs, frameNs);
                latestNs = Math.max(latestNs, doneNs[first] + sumNs + (frames - 1) * slowestNs);
            }
            doneNs[last] = latestNs;
        }
    }

    private static int dataBytes(Workload.Common common, Position position, int payloadBytes) {
        Operation operation = switch (common.op()) {
            case WRITE, WRITE_IMM -> Operation.WRITE;
            case SEND -> Operation.SEND;
            case READ -> Operation.READ_RESPONSE;
        };
        Extension inLastPacket = common.op() == QpPair.Op.WRITE_IMM ? Extension.IMMEDIATE : null;
        return lineBytes(common, Opcode.of(Service.RC, operation, position, inLastPacket), payloadBytes);
    }

    private static int lineBytes(Workload.Common common, Opcode opcode, int payloadBytes) {
        int ethernetBytes = Ethernet.LENGTH + (common.marking().vlan() == null ? 0 : Ethernet.VLAN_TAG_LENGTH);
        int paddedBytes = BitUtil.align(payloadBytes, Integer.BYTES);
        return Frame.lineBytesOf(
                ethernetBytes + Ipv4.LENGTH + Udp.LENGTH + opcode.headersLength() + paddedBytes + Icrc.LENGTH);
    }

    private static long delayNs(List<Topology.Cable> path) {
        return path.stream().mapToLong(Topology.Cable::delayNs).sum();
    }
}
