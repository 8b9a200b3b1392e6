package org.jroce.verbs;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.PauseFrame;
import org.jroce.core.wire.Route;
import org.jroce.transport.engine.Engine;
import org.jroce.verbs.internal.Devices;
import org.jroce.verbs.internal.device.MemoryPort;
import org.jroce.verbs.internal.device.Wiring;

/** Two whole devices on one virtual clock, which jumps from event to event. */
public final class VirtualPair {
    /** What a device assumes of a port that reports no speed. */
    private static final double LINE_RATE_BPS = 10e9;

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
                    && devices.get(0).engine.posts().size()
                                    + devices.get(1).engine.posts().size()
                            == 0) {
                long nextNs = Math.min(nextEventNs(0), nextEventNs(1));
                nowNs = Math.min(endNs, Math.max(nowNs + 1, nextNs));
                if (nowNs == endNs) {
                    return false;
                }
            }
        }
    }

    /** Has a NIC's priority paused for about this long, by as many PFC frames as that takes. */
    public void pause(int side, int priority, long durationNs) {
        long longestNs = PauseFrame.durationNs(PauseFrame.MAX_QUANTA, LINE_RATE_BPS);
        for (long startNs = 0; startNs < durationNs; startNs += longestNs / 2) {
            Frame frame = Frame.of(new byte[PauseFrame.LENGTH]);
            PauseFrame pause = new PauseFrame();
            pause.layOut(frame, new MacAddress(2 - side));
            pause.quanta(
                    priority, (int) (PauseFrame.MAX_QUANTA * Math.min(longestNs, durationNs - startNs) / longestNs));
            links.get(side).inject(frame.toBytes(), nowNs + startNs);
        }
    }

    public static Engine engineOf(Device device) {
        return device.engine;
    }

    public long count(int side, String counter) {
        return devices.get(side).counters().get(counter);
    }

    private long nextEventNs(int side) {
        Engine engine = devices.get(side).engine;
        VirtualLink link = links.get(side);
        long engineNs = engine.nextDeadlineNs();
        if (engineNs <= nowNs) {
            // A deadline that has passed is a packet waiting for the link.
            engineNs = Math.min(link.sendFreeNs(), engine.timers().nextDeadlineNs());
        }
        return Math.min(link.nextEventNs(), engineNs);
    }
}
