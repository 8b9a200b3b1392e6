package org.jroce.fabric.network;

import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.collections.Hashing;
import org.jroce.fabric.cable.DropReason;
import org.jroce.fabric.cable.PacketBuffer;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.host.Host;
import org.jroce.fabric.scenario.SwitchSettings;
import org.jroce.fabric.switching.Switch;
import org.jroce.fabric.switching.SwitchPort;
import org.jroce.fabric.topology.FlowKey;
import org.jroce.fabric.topology.Routes;

/** Chooses the egress port of a simulated switch by destination, and among equal ways as it is set to. */
public final class Router {
    /** Flows whose hashes meet in this table count as one, as in a real switch. */
    private static final int FLOWLETS = 4096;

    private final Switch owner;
    private final SwitchSettings settings;
    private final EventQueue events;
    private final RandomGenerator random;
    private final long[] flowletEndsNs;
    private final long[] flowletSalts;

    /** Each switch hashes differently. Otherwise flows that share a link at one tier would share one at the next. */
    private final long salt;

    private final int number;
    private Routes routes;

    Router(
            Switch owner,
            int number,
            Routes routes,
            SwitchSettings settings,
            EventQueue events,
            RandomGenerator random) {
        this.number = number;
        this.routes = routes;
        this.owner = owner;
        this.settings = settings;
        this.events = events;
        this.random = random;
        this.salt = random.nextLong();
        int flowlets = settings.balancing() == SwitchSettings.Balancing.FLOWLET ? FLOWLETS : 0;
        this.flowletEndsNs = new long[flowlets];
        this.flowletSalts = new long[flowlets];
    }

    void use(Routes newRoutes) {
        routes = newRoutes;
    }

    void receive(PacketBuffer packet, SwitchPort in) {
        if (packet.isMacControl()) {
            in.onMacControl(packet);
            return;
        }
        int[] ways = routes.ways(number, Host.numberOf(packet.ipv4Destination()));
        if (ways.length == 0) {
            owner.refuse(packet, in, DropReason.NO_ROUTE);
        } else if (!packet.survivesHop()) {
            owner.refuse(packet, in, DropReason.TTL_EXPIRED);
        } else {
            owner.forward(packet, in, owner.ports().get(ways[ways.length == 1 ? 0 : balance(packet, in, ways)]));
        }
    }

    private int balance(PacketBuffer packet, SwitchPort in, int[] ways) {
        return switch (settings.balancing()) {
            case ECMP -> choose(packet.fiveTupleHash(), salt, ways.length);
            case SPRAY -> random.nextInt(ways.length);
            case FLOWLET -> choose(packet.fiveTupleHash(), saltOfFlowlet(packet), ways.length);
            case ADAPTIVE -> leastLoaded(ways, in.classify(packet));
        };
    }

    private long saltOfFlowlet(PacketBuffer packet) {
        int flowlet = choose(packet.fiveTupleHash(), salt, FLOWLETS);
        if (events.nowNs() >= flowletEndsNs[flowlet]) {
            flowletSalts[flowlet] = random.nextLong();
        }
        flowletEndsNs[flowlet] = events.nowNs() + settings.flowletGapNs();
        return flowletSalts[flowlet];
    }

    /** The way that would send the packet soonest. The search starts at random, so that idle ways are used alike. */
    private int leastLoaded(int[] ways, int priority) {
        int best = 0;
        double bestWaitPs = Double.POSITIVE_INFINITY;
        for (int i = 0, start = random.nextInt(ways.length); i < ways.length; i++) {
            int way = (start + i) % ways.length;
            SwitchPort port = owner.ports().get(ways[way]);
            double waitPs = Math.max(0, port.wire().freePs() - events.nowPs())
                    + 8e12 * port.queue(priority).bytes() / port.wire().presentRateBps();
            if (waitPs < bestWaitPs) {
                best = way;
                bestWaitPs = waitPs;
            }
        }
        return best;
    }

    /** ECMP: the same five-tuple always takes the same way. */
    public static int choose(long fiveTupleHash, long salt, int ways) {
        return ways == 1 ? 0 : Math.floorMod(Hashing.hash(fiveTupleHash ^ salt), ways);
    }

    /**
     * The numbers of the ports by which a connection's packets may leave.
     *
     * @param isSprayed whether its sender changes its five-tuple from packet to packet
     */
    IntStream portsFor(FlowKey flow, boolean isSprayed, Routes table) {
        int[] ways = table.ways(number, flow.toPort());
        return ways.length == 0 || isSprayed || settings.balancing() != SwitchSettings.Balancing.ECMP
                ? IntStream.of(ways)
                : IntStream.of(ways[choose(flow.fiveTupleHash(), salt, ways.length)]);
    }

    /** Each set of ports among which ECMP chooses. */
    public Stream<List<SwitchPort>> equalWays() {
        return routes.equalWays(number)
                .map(ways -> IntStream.of(ways).mapToObj(owner.ports()::get).toList());
    }
}
