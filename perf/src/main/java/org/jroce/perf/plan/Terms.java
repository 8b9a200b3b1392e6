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
        Operation operation,
        Metric metric,
        Transport transport,
        int messageBytes,
        boolean allSizes,
        Extent extent,
        int queuePairs,
        boolean bidirectional,
        Setup setup,
        boolean verify) {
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
        require(messageBytes >= 1 && messageBytes <= MAX_MESSAGE_BYTES, "-s must be from 1 to " + MAX_MESSAGE_BYTES);
        require(queuePairs >= 1 && queuePairs <= MAX_QUEUE_PAIRS, "-q must be from 1 to " + MAX_QUEUE_PAIRS);
        require(transport != Transport.UD || operation == Operation.SEND, "-c UD carries only SENDs");
        require(transport != Transport.UC || !operation.fetchesData(), "-c UC carries only SENDs and WRITEs");
        require(transport != Transport.UC || setup != Setup.CM_QPS, "-R cannot connect UC QPs; -z can");
        require(!operation.isAtomic() || !allSizes, "-a does not suit an atomic, which is always 8 bytes");
        require(!operation.isAtomic() || messageBytes == Long.BYTES, "-s must be 8 for an atomic");
        require(!allSizes || counted, "-a cannot be combined with -D or --run_infinitely");
        require(
                !endless || !bidirectional || !(operation.usesReceives() || verify),
                "-b with --run_infinitely is for plain WRITEs, READs and atomics");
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

    private static void require(boolean holds, String message) {
        if (!holds) {
            throw new IllegalArgumentException(message);
        }
    }

    /** Such as {@code write_bw}. */
    public String testName() {
        return operation.family() + (metric == Metric.LATENCY ? "_lat" : "_bw");
    }

    public List<Integer> sizes() {
        return allSizes
                ? Stream.iterate(2, size -> size > 0 && size <= messageBytes, size -> 2 * size)
                        .toList()
                : List.of(messageBytes);
    }

    public boolean isPingPong() {
        return metric == Metric.LATENCY && !operation.fetchesData();
    }

    /** Whether the server sends too. */
    public boolean isTwoWay() {
        return bidirectional || isPingPong();
    }

    /** Whether the server's application does nothing but wait. */
    public boolean hasPassiveServer() {
        return !isTwoWay() && !operation.usesReceives();
    }

    public Terms withMessageBytes(int bytes) {
        return new Terms(
                operation, metric, transport, bytes, allSizes, extent, queuePairs, bidirectional, setup, verify);
    }

    /** A plain WRITE tells its target nothing, so a verified one carries immediate data. */
    public Terms verified() {
        Operation seen = operation == Operation.WRITE ? Operation.WRITE_IMMEDIATE : operation;
        return new Terms(
                seen, metric, transport, messageBytes, allSizes, extent, queuePairs, bidirectional, setup, true);
    }

    /** The first thing on which a client with these terms and this server differ too much to run, with its remedy. */
    public Optional<String> disagreementWith(Terms server) {
        List<Function<Terms, String>> aspects = new ArrayList<>(List.of(
                Terms::testName,
                terms -> terms.operation == Operation.WRITE_IMMEDIATE ? "--write_with_imm" : "no --write_with_imm",
                terms -> "-c " + terms.transport,
                terms -> "-q " + terms.queuePairs,
                terms -> terms.bidirectional ? "-b" : "no -b",
                terms -> terms.setup.flag()));
        // A passive server only has to have room.
        if (!hasPassiveServer() || messageBytes > server.messageBytes) {
            aspects.add(terms -> terms.allSizes ? "-a" : "-s " + terms.messageBytes);
        }
        if (!hasPassiveServer()) {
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
                + (operation == Operation.WRITE_IMMEDIATE ? " --write_with_imm" : "")
                + (bidirectional ? " -b" : "")
                + (setup == Setup.TCP ? "" : " " + setup.flag());
    }
}
