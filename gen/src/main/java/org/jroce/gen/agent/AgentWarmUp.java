package org.jroce.gen.agent;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jroce.core.units.Time;
import org.jroce.fabric.host.Marking;
import org.jroce.fabric.host.QpPair;
import org.jroce.fabric.traffic.Messages;
import org.jroce.fabric.traffic.Workload;
import org.jroce.gen.protocol.HostJob;
import org.jroce.gen.protocol.Lines;
import org.jroce.gen.protocol.QpEnd;
import org.jroce.linux.process.JitCompiler;
import org.jroce.perf.hostpair.HostPair;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceOptions;

/** Runs a small job between two devices of this process, until the JIT has compiled an agent's whole path. */
final class AgentWarmUp {
    private static final int RECEIVE_ROOM_BYTES = 2 << 20;
    private static final int PATH_MTU_BYTES = 1024;
    private static final int MESSAGE_BYTES = 4 * PATH_MTU_BYTES;
    private static final long LONGEST_ROUND_NS = Time.SECOND_NS;
    private static final long PROBE_PERIOD_NS = 30 * Time.MICROSECOND_NS;
    private static final double PACE_BPS = 1e10;

    /** Short, since the other device stands still meanwhile, but enough to run the code that waits. */
    private static final long WAIT_NS = 2 * Time.MICROSECOND_NS;

    private final HostPair pair;
    private final List<Device> devices;

    private AgentWarmUp(HostPair pair, List<Device> devices) {
        this.pair = pair;
        this.devices = devices;
    }

    /** @param traffic that of the real job, whose operations the small one has too */
    static void run(DeviceOptions options, List<Workload> traffic, Duration limit) throws InterruptedException {
        List<QpPair.Op> ops = traffic.stream()
                .map(workload -> workload.common().op())
                .distinct()
                .toList();
        if (limit.isZero() || ops.isEmpty()) {
            return;
        }
        try (HostPair pair = HostPair.vethOrMemory(RECEIVE_ROOM_BYTES);
                Device first = pair.open(0, options, link -> link);
                Device second = pair.open(1, options, link -> link)) {
            AgentWarmUp warmUp = new AgentWarmUp(pair, List.of(first, second));
            JitCompiler.warm(() -> warmUp.runRound(ops), limit);
        }
    }

    private void runRound(List<QpPair.Op> ops) throws InterruptedException {
        List<Workload> traffic = new ArrayList<>();
        for (QpPair.Op op : ops) {
            Workload.Common common = new Workload.Common("", "", op, new Marking(0, null, 0), 0, Time.NEVER, 0);
            int count = JitCompiler.CALLS_PER_ROUND / ops.size();
            traffic.add(new Messages(common, 0, 1, MESSAGE_BYTES, count, 16, 0, 1, Double.POSITIVE_INFINITY, false));
            traffic.add(new Messages(common, 1, 0, Long.BYTES, count, 1, PROBE_PERIOD_NS, 1, PACE_BPS, false));
        }
        try (HostTraffic first = trafficOf(0, traffic);
                HostTraffic second = trafficOf(1, traffic)) {
            List<HostTraffic> ends = List.of(first, second);
            List<List<QpEnd>> qps =
                    ends.stream().map(end -> end.prepare(Duration.ZERO)).toList();
            IntStream.range(0, 2)
                    .forEach(side -> pair.on(side, () -> {
                        ends.get(side).connect(qps.get(1 - side));
                        return side;
                    }));
            long startNs = System.nanoTime();
            ends.forEach(end -> end.start(startNs));
            while ((first.hasRunningFlows() || second.hasRunningFlows())
                    && System.nanoTime() - startNs < LONGEST_ROUND_NS) {
                for (int i = 0; i < 32; i++) {
                    first.step(WAIT_NS);
                    second.step(WAIT_NS);
                }
            }
            ends.forEach(HostTraffic::stop);
        }
    }

    private HostTraffic trafficOf(int side, List<Workload> traffic) {
        List<HostJob.LabHost> hosts = devices.stream()
                .map(device -> new HostJob.LabHost(
                        "", device.addresses().get(0).getHostAddress(), false, PACE_BPS, PATH_MTU_BYTES, 14, 7))
                .toList();
        List<HostJob.JobPart> parts = IntStream.range(0, traffic.size())
                .mapToObj(flow -> new HostJob.JobPart(flow, traffic.get(flow)))
                .toList();
        HostJob job =
                new HostJob(side, hosts, parts, List.of(), new HostJob.Timing(Time.NEVER, 0, LONGEST_ROUND_NS), 0);
        return new HostTraffic(devices.get(side), job, Lines::of);
    }
}
