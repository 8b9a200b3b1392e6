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

/** Chooses a frame's way out of a simulated switch, by its destination and, among equal ways, by its five-tuple. */
public final class Router {
    private final Switch owner;

    /** Each switch has its own, or flows that met at one tier would meet at the next too. */
    private final long salt;

    private int[][] portsByHost = {};

    Router(Switch owner, long salt) {
        this.owner = owner;
        this.salt = salt;
    }

    void use(int[][] portsByHost) {
        this.portsByHost = portsByHost;
    }

    void receive(PacketBuffer parcel, SwitchPort in) {
        if (parcel.isMacControl()) {
            in.onMacControl(parcel);
            return;
        }
        int[] ways = portsByHost[Host.numberOf(parcel.ipv4Destination())];
        if (ways.length == 0) {
            owner.refuse(parcel, in, DropReason.NO_ROUTE);
        } else if (!parcel.survivesHop()) {
            owner.refuse(parcel, in, DropReason.TTL_EXPIRED);
        } else {
            owner.forward(parcel, in, owner.ports().get(ways[choose(parcel.fiveTupleHash(), salt, ways.length)]));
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
