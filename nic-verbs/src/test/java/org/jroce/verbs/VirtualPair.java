package org.jroce.verbs;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.wire.Route;
import org.jroce.verbs.internal.Devices;
import org.jroce.verbs.internal.device.MemoryPort;
import org.jroce.verbs.internal.device.Wiring;

/** Two whole devices on one virtual clock, which jumps from event to event. */
public final class VirtualPair {
    public final List<VirtualLink> links =
            List.of(new VirtualLink(() -> this.nowNs), new VirtualLink(() -> this.nowNs));
    public final List<Device> devices = new ArrayList<>();
    public long nowNs;

    public VirtualPair(
            long seed,
            boolean ipv6,
            UnaryOperator<DeviceOptions.Builder> first,
            UnaryOperator<DeviceOptions.Builder> second) {
        IntFunction<Gid> host = number -> ipv6 ? new Gid(0x2001_0DB8L << 32, number) : Gid.ofIpv4(0xC612_0000 + number);
        Route route = Route.roceV2(new MacAddress(1), new MacAddress(2), host.apply(1), host.apply(2));
        for (int side = 0; side < 2; side++) {
            links.get(side).peer = links.get(1 - side);
            devices.add(Devices.open(
                    new MemoryPort("virtual" + side, links.get(side), side == 0 ? route : route.reversed()),
                    (side == 0 ? first : second)
                            .apply(DeviceOptions.builder().threading(Threading.CALLER))
                            .build(),
                    new Wiring(() -> nowNs, new SplittableRandom(2 * seed + side), UnaryOperator.identity())));
        }
    }

    /** Runs until the condition holds, and returns false if the time is over or nothing more can happen first. */
    public boolean runUntil(BooleanSupplier condition, long limitNs) {
        long endNs = nowNs + limitNs;
        while (true) {
            boolean busy = devices.get(0).progress() | devices.get(1).progress();
            if (condition.getAsBoolean()) {
                return true;
            }
            if (!busy
                    && devices.stream().allMatch(device -> device.engine.posts().size() == 0)) {
                long nextNs = Math.min(nextEventNs(0), nextEventNs(1));
                nowNs = Math.min(endNs, Math.max(nowNs + 1, nextNs));
                if (nowNs == endNs) {
                    return false;
                }
            }
        }
    }

    public long count(int side, String counter) {
        return devices.get(side).counters().get(counter);
    }

    private long nextEventNs(int side) {
        long engineNs = devices.get(side).engine.nextDeadlineNs();
        VirtualLink link = links.get(side);
        // A deadline that has passed is a packet waiting for the link.
        return Math.min(link.nextEventNs(), engineNs <= nowNs ? link.sendFreeNs() : engineNs);
    }
}
