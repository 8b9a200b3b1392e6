package org.jroce.perf.measure;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What all the tests of one command have done so far. Any thread may use it, and none of its sums ever falls. */
public final class Tally {
    private final LatencyBuckets latencies = new LatencyBuckets();
    private final AtomicInteger testsStarted = new AtomicInteger();
    private final Map<Outcome, Long> outcomes = new EnumMap<>(Outcome.class);
    private final List<RunningTest> running = new ArrayList<>();
    private long payloadBytes;
    private long messages;

    /** How a test has ended. */
    public enum Outcome {
        PASSED,
        FAILED,
        /** The server was at one of its limits. */
        REFUSED
    }

    /** The tally at one moment. */
    public record Sums(long payloadBytes, long messages, int running, Map<Outcome, Long> outcomes) {}

    /** A test whose progress is added to the sums, until this is closed. */
    public final class RunningTest implements AutoCloseable {
        private final Supplier<Progress> progress;
        private long addedBytes;
        private long addedMessages;

        private RunningTest(Supplier<Progress> progress) {
            this.progress = progress;
        }

        private void update() {
            Progress now = progress.get();
            long moreBytes = Math.max(0, now.payloadBytes() - addedBytes);
            long moreMessages = Math.max(0, now.messages() - addedMessages);
            addedBytes += moreBytes;
            addedMessages += moreMessages;
            payloadBytes += moreBytes;
            messages += moreMessages;
        }

        @Override
        public void close() {
            synchronized (Tally.this) {
                running.remove(this);
                update();
            }
        }
    }

    public Tally() {
        Stream.of(Outcome.values()).forEach(outcome -> outcomes.put(outcome, 0L));
    }

    /** Counts the tests that have connected their QPs, from 1. */
    public int nextTestNumber() {
        return testsStarted.incrementAndGet();
    }

    /** @param progress since the start of the test. Other threads will ask for it */
    public synchronized RunningTest follow(Supplier<Progress> progress) {
        RunningTest test = new RunningTest(progress);
        running.add(test);
        return test;
    }

    public synchronized void count(Outcome outcome) {
        outcomes.merge(outcome, 1L, Long::sum);
    }

    public LatencyBuckets latencies() {
        return latencies;
    }

    public synchronized Sums sums() {
        running.forEach(RunningTest::update);
        return new Sums(payloadBytes, messages, running.size(), Map.copyOf(outcomes));
    }
}
