package org.jroce.perf.run;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToLongFunction;
import org.agrona.CloseHelper;
import org.jroce.perf.CounterSums;
import org.jroce.perf.traffic.Layout;
import org.jroce.perf.traffic.MessageSender;
import org.jroce.perf.traffic.TestQp;
import org.jroce.perf.traffic.TestQps;
import org.jroce.perf.traffic.Traffic;
import org.jroce.perf.traffic.Verifier;
import org.jroce.verbs.Device;

/**
 * The engines of one end, each a device with its share of the QPs and a packet path of its own. The session's thread
 * runs the first and directs the rest, and {@code --threads} adds an {@link EngineThread} for each further one.
 */
final class Engines implements AutoCloseable {
    private final List<TestQps> shares = new ArrayList<>();
    private final List<Traffic> all = new ArrayList<>();
    private final List<EngineThread> threads = new ArrayList<>();
    private CompletableFuture<Void> others = CompletableFuture.allOf();

    /** Work on one engine's part of a test. */
    @FunctionalInterface
    interface EngineWork<T> {
        void run(T part) throws InterruptedException;
    }

    Engines(TestDevice testDevice, InetAddress address, Layout layout) {
        List<Device> devices = testDevice.all();
        int qpCount = layout.test().queuePairs();
        int count = Math.min(devices.size(), qpCount);
        try {
            for (int i = 0; i < count; i++) {
                shares.add(new TestQps(
                        testDevice.eventsOf(i), address, layout, i * qpCount / count, (i + 1) * qpCount / count));
                all.add(new Traffic(devices.get(i), shares.get(i), testDevice.isShared()));
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    List<Traffic> all() {
        return all;
    }

    /** Until now, the session's thread may touch every engine. */
    void startThreads() {
        for (int i = 1; i < all.size(); i++) {
            threads.add(new EngineThread(all.get(i), i));
        }
    }

    /** From now on it may again. */
    void stopThreads() {
        CloseHelper.closeAll(threads);
        threads.clear();
    }

    /** Does each engine's part on that engine's thread, all at once, and waits for them. */
    <T> void onEach(List<T> parts, EngineWork<T> action) throws InterruptedException {
        startOnOthers(parts, action);
        action.run(parts.get(0));
        while (!others.isDone()) {
            threads.forEach(EngineThread::requireRunning);
            all.get(0).poll(EngineThread.IDLE_WAIT_NS);
        }
    }

    /** Starts every part but the first. A failure shows in {@link #requireHealthy}. */
    <T> void startOnOthers(List<T> parts, EngineWork<T> action) {
        CompletableFuture<?>[] started = new CompletableFuture<?>[threads.size()];
        for (int i = 0; i < started.length; i++) {
            T part = parts.get(i + 1);
            started[i] = threads.get(i).submit(() -> action.run(part));
        }
        others = CompletableFuture.allOf(started);
    }

    void requireHealthy() throws InterruptedException {
        all.get(0).requireHealthy();
        threads.forEach(EngineThread::requireRunning);
    }

    /** Why the first QP failed, if one has. The threads must have stopped. */
    Optional<String> qpFailure() throws InterruptedException {
        for (TestQps share : shares) {
            Optional<String> failure = share.failure();
            if (failure.isPresent()) {
                return failure;
            }
        }
        return Optional.empty();
    }

    List<TestQp> qps() {
        return shares.stream().flatMap(share -> share.all().stream()).toList();
    }

    List<Device> devices() {
        return all.stream().map(Traffic::device).toList();
    }

    Map<String, Long> deviceCounters() {
        return CounterSums.total(all.stream().map(Traffic::deviceCounters).toList());
    }

    Map<String, Long> qpCounters() {
        return CounterSums.total(shares.stream().map(TestQps::counters).toList());
    }

    /** While an engine is at work, its part may be a little out of date. */
    long sumOverSenders(ToLongFunction<MessageSender> count) {
        return all.stream().map(Traffic::sender).mapToLong(count).sum();
    }

    /** The messages that have arrived. While an engine is at work, its part may be a little out of date. */
    long arrived() {
        return all.stream().mapToLong(traffic -> traffic.receiver().arrived()).sum();
    }

    /** Empty without {@code --verify}. */
    List<Verifier> verifiers() {
        return all.stream().flatMap(traffic -> traffic.verifier().stream()).toList();
    }

    @Override
    public void close() {
        stopThreads();
        CloseHelper.closeAll(shares);
    }
}
