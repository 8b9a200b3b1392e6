package org.jroce.perf.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jroce.verbs.Transport;

/**
 * The parameters of a test that both ends must agree on.
 *
 * @param messageBytes with {@code allSizes}, the last of the sizes
 * @param allSizes whether to run every power of two from 2 bytes up
 */
public record TestParameters(
        TestOperation operation,
        Metric metric,
        Transport transport,
        int messageBytes,
        boolean allSizes,
        RunLength runLength,
        int queuePairs,
        TestDirection direction,
        SetupMethod setup,
        DataCheck checks) {
    public static final int MAX_MESSAGE_BYTES = 1 << 30;
    public static final int LAST_OF_ALL_SIZES = 1 << 23;
    public static final int MAX_QUEUE_PAIRS = 16_384;

    /** perftest's statistics leave out the two largest of the gaps between the messages. */
    private static final int MIN_LATENCY_ITERATIONS = 5;

    /** The limit bounds memory, since every sample is kept. */
    private static final int MAX_LATENCY_ITERATIONS = 10_000_000;

    /** @throws IllegalArgumentException for a test that cannot be run, naming the flags */
    public TestParameters {
        boolean counted = runLength.limit() == RunLength.Limit.COUNTED;
        boolean endless = runLength.limit() == RunLength.Limit.ENDLESS;
        boolean bidirectional = direction == TestDirection.BOTH;
        require(messageBytes >= 1 && messageBytes <= MAX_MESSAGE_BYTES, "-s must be from 1 to " + MAX_MESSAGE_BYTES);
        require(queuePairs >= 1 && queuePairs <= MAX_QUEUE_PAIRS, "-q must be from 1 to " + MAX_QUEUE_PAIRS);
        require(transport != Transport.UD || operation.isSend(), "-c UD carries only SENDs");
        require(transport != Transport.UC || !operation.isReadOrAtomic(), "-c UC carries only SENDs and WRITEs");
        require(transport != Transport.UC || setup != SetupMethod.CM_QPS, "-R cannot connect UC QPs; -z can");
        require(!operation.isAtomic() || !allSizes, "-a does not suit an atomic, which is always 8 bytes");
        require(!operation.isAtomic() || messageBytes == Long.BYTES, "-s must be 8 for an atomic");
        require(!allSizes || counted, "-a cannot be combined with -D or --run_infinitely");
        require(
                !endless || !bidirectional || !(operation.usesReceives() || checks.verify()),
                "-b with --run_infinitely is for plain WRITEs, READs and atomics");
        if (checks.validationDepth() > 0) {
            require(
                    metric == Metric.BANDWIDTH && (operation == TestOperation.WRITE || operation == TestOperation.READ),
                    "--data_validation is for write_bw and read_bw, without immediate data; --verify checks any test");
            require(transport == Transport.RC, "--data_validation needs RC, because it signals with atomics");
            require(!allSizes && !endless, "--data_validation cannot be combined with -a or --run_infinitely");
        }
        if (metric == Metric.LATENCY) {
            require(queuePairs == 1, "-q is for the bandwidth tests");
            require(!bidirectional, "-b is for the bandwidth tests");
            require(!endless, "--run_infinitely is for the bandwidth tests");
            require(
                    !counted
                            || (runLength.iterations() >= MIN_LATENCY_ITERATIONS
                                    && runLength.iterations() <= MAX_LATENCY_ITERATIONS),
                    "-n must be from " + MIN_LATENCY_ITERATIONS + " to " + MAX_LATENCY_ITERATIONS
                            + " in a latency test; -D runs longer");
        }
    }

    static void require(boolean holds, String message) {
        if (!holds) {
            throw new IllegalArgumentException(message);
        }
    }

    /** Such as {@code write_bw}. */
    public String testName() {
        return operation.testName(metric);
    }

    public List<Integer> sizes() {
        return allSizes
                ? Stream.iterate(2, size -> size > 0 && size <= messageBytes, size -> 2 * size)
                        .toList()
                : List.of(messageBytes);
    }

    public boolean isPingPong() {
        return metric == Metric.LATENCY && !operation.isReadOrAtomic();
    }

    public boolean isCounted() {
        return runLength.limit() == RunLength.Limit.COUNTED;
    }

    public boolean isTimed() {
        return runLength.limit() == RunLength.Limit.TIMED;
    }

    public boolean isEndless() {
        return runLength.limit() == RunLength.Limit.ENDLESS;
    }

    public boolean bidirectional() {
        return direction == TestDirection.BOTH;
    }

    public boolean reversed() {
        return direction == TestDirection.REVERSED;
    }

    public boolean verify() {
        return checks.verify();
    }

    public boolean validates() {
        return checks.validationDepth() > 0;
    }

    /** Whether the responder sends too. */
    public boolean isTwoWay() {
        return bidirectional() || isPingPong();
    }

    /** Whether the responder's application does nothing but wait. */
    public boolean hasPassiveResponder() {
        return !isTwoWay() && !operation.usesReceives();
    }

    /**
     * Whether READs that are left at the end of {@code -D} would delay the closing exchanges. Those share the send
     * window when they go over RDMA CM, and a large READ fills it until its last byte has come.
     */
    public boolean readsHoldUpHandshake() {
        return operation == TestOperation.READ && isTimed() && setup != SetupMethod.TCP;
    }

    public TestParameters withMessageBytes(int bytes) {
        return new TestParameters(
                operation, metric, transport, bytes, allSizes, runLength, queuePairs, direction, setup, checks);
    }

    /** These parameters with {@code --verify}. WRITEs get immediate data, so that the target sees each one. */
    public TestParameters verified() {
        TestOperation seen = operation == TestOperation.WRITE ? TestOperation.WRITE_IMMEDIATE : operation;
        DataCheck both = new DataCheck(true, checks.validationDepth());
        return new TestParameters(
                seen, metric, transport, messageBytes, allSizes, runLength, queuePairs, direction, setup, both);
    }

    /** The first difference between this client and the server that prevents the test, and how to fix it. */
    public Optional<String> disagreementWith(TestParameters server) {
        List<Function<TestParameters, String>> aspects = new ArrayList<>(List.of(
                TestParameters::testName,
                test -> test.operation == TestOperation.WRITE_IMMEDIATE ? "--write_with_imm" : "no --write_with_imm",
                test -> "-c " + test.transport,
                test -> "-q " + test.queuePairs,
                test -> test.bidirectional() ? "-b" : "no -b",
                test -> test.reversed() ? "--reversed" : "no --reversed",
                test -> test.validates() ? "--data_validation" : "no --data_validation",
                test -> test.setup.flag()));
        if (isTwoWay()) {
            aspects.add(
                    test -> test.operation == TestOperation.SEND_IMMEDIATE ? "--send_with_imm" : "no --send_with_imm");
        }
        // A passive responder's size may differ, as long as its buffer is large enough.
        boolean fits = reversed() ? server.messageBytes <= messageBytes : messageBytes <= server.messageBytes;
        if (!hasPassiveResponder() || validates() || !fits) {
            aspects.add(test -> test.allSizes ? "-a" : "-s " + test.messageBytes);
        }
        if (!hasPassiveResponder()) {
            aspects.add(test -> test.runLength.toString());
        }
        return aspects.stream()
                .filter(aspect -> !aspect.apply(this).equals(aspect.apply(server)))
                .map(aspect -> "the client has " + aspect.apply(this) + " and the server " + aspect.apply(server)
                        + ". Give both the same")
                .findFirst();
    }

    /** As a command line. */
    @Override
    public String toString() {
        return testName()
                + (allSizes ? " -a " : " -s " + messageBytes + " ")
                + runLength
                + (transport == Transport.RC ? "" : " -c " + transport)
                + (queuePairs == 1 ? "" : " -q " + queuePairs)
                + (operation == TestOperation.WRITE_IMMEDIATE ? " --write_with_imm" : "")
                + (operation == TestOperation.SEND_IMMEDIATE ? " --send_with_imm" : "")
                + (bidirectional() ? " -b" : "")
                + (reversed() ? " --reversed" : "")
                + (validates() ? " --data_validation" : "")
                + (setup == SetupMethod.TCP ? "" : " " + setup.flag());
    }
}
