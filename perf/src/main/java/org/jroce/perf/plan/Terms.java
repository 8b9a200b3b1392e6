package org.jroce.perf.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jroce.verbs.Transport;

/**
 * The test itself: all that its two ends must agree on.
 *
 * @param messageBytes with {@code allSizes}, the last of the sizes
 * @param allSizes whether to run every power of two from 2 bytes up
 */
public record Terms(
        TestOperation operation,
        Metric metric,
        Transport transport,
        int messageBytes,
        boolean allSizes,
        Extent extent,
        int queuePairs,
        Direction direction,
        Setup setup,
        Checks checks) {
    public static final int MAX_MESSAGE_BYTES = 1 << 30;
    public static final int LAST_OF_ALL_SIZES = 1 << 23;
    public static final int MAX_QUEUE_PAIRS = 16_384;

    /** perftest's statistics leave out the two largest of the gaps between the messages. */
    private static final int MIN_LATENCY_ITERATIONS = 5;

    /** Each sample is kept. */
    private static final int MAX_LATENCY_ITERATIONS = 10_000_000;

    /** @throws IllegalArgumentException for a test that cannot be run, naming the flags */
    public Terms {
        boolean counted = extent.kind() == Extent.Kind.COUNTED;
        boolean endless = extent.kind() == Extent.Kind.ENDLESS;
        boolean bidirectional = direction == Direction.BOTH;
        require(messageBytes >= 1 && messageBytes <= MAX_MESSAGE_BYTES, "-s must be from 1 to " + MAX_MESSAGE_BYTES);
        require(queuePairs >= 1 && queuePairs <= MAX_QUEUE_PAIRS, "-q must be from 1 to " + MAX_QUEUE_PAIRS);
        require(transport != Transport.UD || operation.isSend(), "-c UD carries only SENDs");
        require(transport != Transport.UC || !operation.isReadOrAtomic(), "-c UC carries only SENDs and WRITEs");
        require(transport != Transport.UC || setup != Setup.CM_QPS, "-R cannot connect UC QPs; -z can");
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
                            || (extent.iterations() >= MIN_LATENCY_ITERATIONS
                                    && extent.iterations() <= MAX_LATENCY_ITERATIONS),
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
        return extent.kind() == Extent.Kind.COUNTED;
    }

    public boolean isTimed() {
        return extent.kind() == Extent.Kind.TIMED;
    }

    public boolean isEndless() {
        return extent.kind() == Extent.Kind.ENDLESS;
    }

    public boolean bidirectional() {
        return direction == Direction.BOTH;
    }

    public boolean reversed() {
        return direction == Direction.REVERSED;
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
        return operation == TestOperation.READ && isTimed() && setup != Setup.TCP;
    }

    public Terms withMessageBytes(int bytes) {
        return new Terms(operation, metric, transport, bytes, allSizes, extent, queuePairs, direction, setup, checks);
    }

    /** A plain WRITE tells its target nothing, so a verified one carries immediate data. */
    public Terms verified() {
        TestOperation seen = operation == TestOperation.WRITE ? TestOperation.WRITE_IMMEDIATE : operation;
        Checks both = new Checks(true, checks.validationDepth());
        return new Terms(seen, metric, transport, messageBytes, allSizes, extent, queuePairs, direction, setup, both);
    }

    /** The first thing on which a client with these terms and this server differ too much to run, with its remedy. */
    public Optional<String> disagreementWith(Terms server) {
        List<Function<Terms, String>> aspects = new ArrayList<>(List.of(
                Terms::testName,
                terms -> terms.operation == TestOperation.WRITE_IMMEDIATE ? "--write_with_imm" : "no --write_with_imm",
                terms -> "-c " + terms.transport,
                terms -> "-q " + terms.queuePairs,
                terms -> terms.bidirectional() ? "-b" : "no -b",
                terms -> terms.reversed() ? "--reversed" : "no --reversed",
                terms -> terms.validates() ? "--data_validation" : "no --data_validation",
                terms -> terms.setup.flag()));
        if (isTwoWay()) {
            aspects.add(terms ->
                    terms.operation == TestOperation.SEND_IMMEDIATE ? "--send_with_imm" : "no --send_with_imm");
        }
        // A passive responder only has to have room.
        boolean fits = reversed() ? server.messageBytes <= messageBytes : messageBytes <= server.messageBytes;
        if (!hasPassiveResponder() || validates() || !fits) {
            aspects.add(terms -> terms.allSizes ? "-a" : "-s " + terms.messageBytes);
        }
        if (!hasPassiveResponder()) {
            aspects.add(terms -> terms.extent.toString());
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
                + extent
                + (transport == Transport.RC ? "" : " -c " + transport)
                + (queuePairs == 1 ? "" : " -q " + queuePairs)
                + (operation == TestOperation.WRITE_IMMEDIATE ? " --write_with_imm" : "")
                + (operation == TestOperation.SEND_IMMEDIATE ? " --send_with_imm" : "")
                + (bidirectional() ? " -b" : "")
                + (reversed() ? " --reversed" : "")
                + (validates() ? " --data_validation" : "")
                + (setup == Setup.TCP ? "" : " " + setup.flag());
    }
}
