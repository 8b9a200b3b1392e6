package org.jroce.fabric.network;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.collections.Hashing;
import org.jroce.fabric.cable.DropReason;
import org.jroce.fabric.cable.PacketBuffer;
import org.jroce.fabric.host.Host;
import org.jroce.fabric.switching.Switch;
import org.jroce.fabric.switching.SwitchPort;

/** Chooses the egress port of a simulated switch by destination, and among equal paths by the five-tuple (ECMP). */
public final class Router {
    private final Switch owner;

    /** Each switch hashes differently. Otherwise flows that share a link at one tier would share one at the next. */
    private final long salt;

    private int[][] portsByHost = {};

    Router(Switch owner, long salt) {
        this.owner = owner;
        this.salt = salt;
    }

    void use(int[][] portsByHost) {
        this.portsByHost = portsByHost;
    }

    void receive(PacketBuffer packet, SwitchPort in) {
        if (packet.isMacControl()) {
            in.onMacControl(packet);
            return;
        }
        int[] ways = portsByHost[Host.numberOf(packet.ipv4Destination())];
        if (ways.length == 0) {
            owner.refuse(packet, in, DropReason.NO_ROUTE);
        } else if (!packet.survivesHop()) {
            owner.refuse(packet, in, DropReason.TTL_EXPIRED);
        } else {
            owner.forward(packet, in, owner.ports().get(ways[choose(packet.fiveTupleHash(), salt, ways.length)]));
        }
    }

    /** ECMP: the same five-tuple always takes the same way. */
    public static int choose(long fiveTupleHash, long salt, int ways) {
        return ways == 1 ? 0 : Math.floorMod(Hashing.hash(fiveTupleHash ^ salt), ways);
    }

    /** Each set of ports among which ECMP chooses. */
    public Stream<List<SwitchPort>> equalWays() {
        return Stream.of(portsByHost)
                .distinct()
                .filter(ways -> ways.length > 1)
                .map(ways -> IntStream.of(ways).mapToObj(owner.ports()::get).toList())
                .distinct();
    }
}
