package org.jroce.perf.run;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jroce.linux.process.JitCompiler;
import org.jroce.perf.control.ControlChannel;
import org.jroce.perf.control.PipeChannel;
import org.jroce.perf.hostpair.HostPair;
import org.jroce.perf.measure.Tally;
import org.jroce.perf.plan.ControlSettings;
import org.jroce.perf.plan.DataCheck;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.RunLength;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.plan.TestParameters;
import org.jroce.perf.report.Notices;
import org.jroce.perf.report.Reporting;
import org.jroce.perf.report.Results;
import org.jroce.report.Console;
import org.jroce.report.RunFailure;
import org.jroce.verbs.DeviceException;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.Transport;

/**
 * Runs a small copy of the test against itself, until the JIT has compiled the packet path. No frame reaches the peer
 * or an interface of the host. The copy runs on a veth pair between two private namespaces if the process has the
 * privilege, which also warms the real link's code, and otherwise in memory.
 */
final class WarmUp {
    /** The kernel's work for a frame teaches the JIT nothing, so frames are small. */
    private static final int PATH_MTU_BYTES = 1024;

    /** A First, a Middle and a Last packet, in two GSO batches. Longer messages run the same code. */
    private static final int LARGEST_MESSAGE_PACKETS = 4;

    /**
     * Enough for RC's window. UC and UD have none, and get room for a whole round, because a loss would cost a second.
     */
    private static final int RECEIVE_ROOM_BYTES = 2 << 20;

    /** A small depth keeps the buffers of {@code --data_validation} small. */
    private static final int VALIDATION_DEPTH = 4;

    private static final int DEEP_QUEUE = 16;

    private static final int CLIENT = 0;
    private static final int SERVER = 1;
    private static final Duration PEER_TIMEOUT = Duration.ofSeconds(3);

    private final Plan plan;
    private final int realPathMtuBytes;
    private final HostPair hosts;
    private final ExecutorService threads = Executors.newFixedThreadPool(2);

    private WarmUp(Plan plan, int realPathMtuBytes, HostPair hosts) {
        this.plan = plan;
        this.realPathMtuBytes = realPathMtuBytes;
        this.hosts = hosts;
    }

    static void run(Plan plan, DeviceOptions options, int pathMtuBytes, Console console) throws InterruptedException {
        if (plan.warmUp().isZero()) {
            return;
        }
        try (HostPair hosts = plan.test().transport() == Transport.RC
                ? HostPair.vethOrMemory(RECEIVE_ROOM_BYTES)
                : HostPair.vethOrMemory()) {
            new WarmUp(plan, pathMtuBytes, hosts).runRounds(options);
        } catch (RunFailure | DeviceException e) {
            console.notice("warning: the warm-up failed, so the start of the run will be slow: " + e.getMessage());
        }
    }

    private void runRounds(DeviceOptions options) throws InterruptedException {
        try (TestDevice client = open(CLIENT, options);
                TestDevice server = open(SERVER, options)) {
            JitCompiler.warm(
                    () -> {
                        // With one message in flight, the code for ACKs and completions runs as often as the rest.
                        runTest(client, server, 1);
                        if (plan.test().metric() == Metric.BANDWIDTH) {
                            runTest(client, server, DEEP_QUEUE);
                        }
                    },
                    plan.warmUp());
        } finally {
            threads.shutdownNow();
        }
    }

    private TestDevice open(int side, DeviceOptions options) {
        return new TestDevice(
                (engine, mtu) -> hosts.open(side, options, link -> link), smallCopy(side, 1), DeviceUse.ALONE);
    }

    private void runTest(TestDevice client, TestDevice server, int sendDepth) throws InterruptedException {
        List<ControlChannel> ends = PipeChannel.pair(
                client.device().addresses().get(0), server.device().addresses().get(0));
        awaitAll(List.of(
                start(CLIENT, smallCopy(CLIENT, sendDepth), client, ends.get(CLIENT)),
                start(SERVER, smallCopy(SERVER, sendDepth), server, ends.get(SERVER))));
    }

    private Future<?> start(int side, Plan copy, TestDevice device, ControlChannel channel) {
        return threads.submit(() -> hosts.on(side, () -> runEnd(copy, device, channel)));
    }

    private static void awaitAll(List<Future<?>> ends) throws InterruptedException {
        try {
            for (Future<?> end : ends) {
                end.get();
            }
        } catch (ExecutionException e) {
            throw new RunFailure(String.valueOf(e.getMessage()), e);
        }
    }

    private static boolean runEnd(Plan plan, TestDevice testDevice, ControlChannel channel) {
        Console console = Console.silent();
        try (channel) {
            new Session(
                            plan,
                            testDevice,
                            new TestCounters(testDevice),
                            MemoryBudget.unlimited().newReservation(),
                            channel,
                            null,
                            new Results(
                                    plan,
                                    new Reporting(Map.of(), new Tally(), null),
                                    Map::of,
                                    new Notices(console, false)),
                            console)
                    .run();
            return true;
        } catch (InterruptedException e) {
            return false;
        }
    }

    private Plan smallCopy(int side, int sendDepth) {
        TestParameters real = plan.testAt(realPathMtuBytes);
        int size = real.messageBytes() > realPathMtuBytes
                ? LARGEST_MESSAGE_PACKETS * PATH_MTU_BYTES
                : Math.min(real.messageBytes(), PATH_MTU_BYTES);
        int queuePairs = Math.min(real.queuePairs(), 2);
        TestParameters test = new TestParameters(
                real.operation(),
                real.metric(),
                real.transport(),
                size,
                false,
                RunLength.counted(JitCompiler.CALLS_PER_ROUND / queuePairs),
                queuePairs,
                real.direction(),
                SetupMethod.TCP,
                new DataCheck(real.verify(), Math.min(real.checks().validationDepth(), VALIDATION_DEPTH)));
        // stayUp is set only to keep TestDevice from reopening the device.
        ControlSettings control = new ControlSettings(
                side == CLIENT ? "warm-up" : null, 0, true, PEER_TIMEOUT, null, ControlSettings.Block.AUTO);
        return Plan.internal(test, plan.tuning().forWarmUp(sendDepth), PATH_MTU_BYTES, control);
    }
}
