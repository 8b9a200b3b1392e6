package org.jroce.perf.traffic;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jroce.perf.CounterSums;
import org.jroce.perf.plan.TestParameters;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionKind;
import org.jroce.verbs.CompletionStatus;
import org.jroce.verbs.Device;
import org.jspecify.annotations.Nullable;

/** One engine's traffic. Each {@link #poll} runs the NIC, and passes one completion to the sender or the receiver. */
public final class Traffic {
    /** The longest wait in one poll, about 8 ms. The watchdog and the live line run between polls. */
    public static final long TICK_NS = 1 << 23;

    /** A sleep may end this much too late, so the last part of a wait is spent polling. */
    private static final long SLEEP_ERROR_NS = 200_000;

    /** Allocated once, so that waiting allocates nothing. */
    private static final List<Duration> POWERS_OF_TWO_NS = IntStream.rangeClosed(0, 23)
            .mapToObj(bit -> Duration.ofNanos(1L << bit))
            .toList();

    private final Device device;
    private final TestQps qps;
    private final boolean sharesDevice;
    private final @Nullable Verifier verifier;
    private final @Nullable Validator validator;
    private final MessageSender sender;
    private final MessageReceiver receiver;
    private final Completion completion = new Completion();
    private PollTask task = nowNs -> {};

    /** A task that runs after every poll. It must be cheap when it has nothing to do. */
    @FunctionalInterface
    public interface PollTask {
        void run(long nowNs) throws InterruptedException;
    }

    public Traffic(Device device, TestQps qps) {
        this(device, qps, false);
    }

    /** @param sharesDevice whether other tests use the device too. Its engine then has a thread of its own */
    public Traffic(Device device, TestQps qps, boolean sharesDevice) {
        this.sharesDevice = sharesDevice;
        this.device = device;
        this.qps = qps;
        this.verifier = qps.layout().test().verify() ? new Verifier(qps) : null;
        TestParameters test = qps.layout().test();
        this.validator = test.validates() ? new Validator(qps, ValidationLayout.of(test)) : null;
        this.sender = new MessageSender(qps, verifier);
        this.receiver = new MessageReceiver(qps, verifier);
    }

    public Device device() {
        return device;
    }

    /** The device's counters, without the traffic of any other test that runs on it now. */
    public Map<String, Long> deviceCounters() {
        return sharesDevice ? CounterSums.ofOneTest(device.counters(), qps.counters()) : device.counters();
    }

    /** An endless run has no end at which to report wrong data, so that fails it here. */
    public void requireHealthy() throws InterruptedException {
        qps.requireHealthy();
        Optional<String> fault = verifier().flatMap(Verifier::firstFault);
        if (fault.isPresent() && qps.layout().test().isEndless()) {
            throw new RunFailure("verification failed " + fault.get());
        }
    }

    public TestQps qps() {
        return qps;
    }

    public MessageSender sender() {
        return sender;
    }

    public MessageReceiver receiver() {
        return receiver;
    }

    public Optional<Verifier> verifier() {
        return Optional.ofNullable(verifier);
    }

    public Optional<Validator> validator() {
        return Optional.ofNullable(validator);
    }

    public void afterEachPoll(PollTask task) {
        this.task = task;
    }

    /** Waits until something happens or the wait is over, and returns the current time. */
    public long poll(long longestWaitNs) throws InterruptedException {
        if (qps.completions.poll(completion)
                || awaitCompletion(atMost(Math.min(longestWaitNs - SLEEP_ERROR_NS, TICK_NS)))) {
            dispatch();
        }
        if (validator != null) {
            validator.scan();
        }
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        long nowNs = System.nanoTime();
        task.run(nowNs);
        return nowNs;
    }

    /** Returns whether it has taken one. Other tests' packets must not wake this thread, unless it watches memory. */
    private boolean awaitCompletion(Duration timeout) throws InterruptedException {
        if (sharesDevice && validator == null) {
            return qps.completions.await(completion, timeout);
        }
        device.awaitActivity(timeout);
        return false;
    }

    public void runFor(Duration time) throws InterruptedException {
        long nowNs = System.nanoTime();
        long endNs = nowNs + time.toNanos();
        while (nowNs < endNs) {
            nowNs = poll(endNs - nowNs + SLEEP_ERROR_NS);
        }
    }

    /** Handles the completions that are there. */
    public void catchUp() throws InterruptedException {
        while (qps.completions.poll(completion)) {
            dispatch();
        }
    }

    private void dispatch() throws InterruptedException {
        if (completion.status() == CompletionStatus.FLUSHED) {
            return; // Another completion, an event or the peer's disconnect reports the cause.
        }
        if (!completion.isSuccess()) {
            qps.requireHealthy();
            throw new RunFailure("the peer sent a message that is too long for this end. Give both the same -s");
        }
        if (completion.kind() == CompletionKind.RECEIVE || completion.kind() == CompletionKind.RECEIVE_WRITE) {
            receiver.onCompletion(completion);
        } else {
            sender.onCompletion(completion);
        }
    }

    private static Duration atMost(long ns) {
        return ns <= 0 ? Duration.ZERO : POWERS_OF_TWO_NS.get(Long.SIZE - 1 - Long.numberOfLeadingZeros(ns));
    }
}
