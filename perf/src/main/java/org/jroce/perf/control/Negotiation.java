package org.jroce.perf.control;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.perf.plan.ControlSettings;
import org.jroce.perf.plan.DataCheck;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.RateLimit;
import org.jroce.perf.plan.RunLength;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.plan.TestDirection;
import org.jroce.perf.plan.TestOperation;
import org.jroce.perf.plan.TestParameters;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Transport;

/**
 * The parameters that both ends have agreed on. Another jroce or a newer perftest sends its own for comparison. An
 * older perftest sends none, and is assumed to run the same test as this end.
 *
 * @param peerGap how long the peer's rate limit may keep it silent; zero if it has none, or did not say
 * @param peerIsFirstRelease whether the peer is jroce's first release, which expects every request to complete
 */
public record Negotiation(TestParameters test, Duration peerGap, boolean peerIsFirstRelease) {
    private static final String STEP = "while exchanging test parameters";
    private static final int JROCE_RECORD_LENGTH = 256;
    private static final int FIRST_RELEASE_WORDS = 14;
    private static final int WORDS = 16;

    public static Negotiation reach(ControlChannel channel, PeerInfo peerInfo, Plan plan) throws InterruptedException {
        TestParameters own = plan.testAt(peerInfo.pathMtuBytes());
        if (peerInfo.peerIsJroce()) {
            return withJroce(channel, own, plan);
        }
        if (own.verify()) {
            throw new RunFailure("--verify needs jroce at both ends, and " + channel.peer() + " is "
                    + peerInfo.peerName() + ", which neither sends known bytes nor checks any");
        }
        if (own.validates() && peerInfo.predatesValidation()) {
            throw new RunFailure("--data_validation needs jroce or perftest 6.29 at the other end, and "
                    + channel.peer() + " is " + peerInfo.peerName());
        }
        if (!peerInfo.hasParameterBlock()) {
            return new Negotiation(own, Duration.ZERO, false);
        }
        return new Negotiation(
                channel.isClient() ? offerBlock(channel, own, plan) : answerBlock(channel, own, plan),
                Duration.ZERO,
                false);
    }

    /** The client's side. A stock server exits on any difference, so every field must match. */
    private static TestParameters offerBlock(ControlChannel channel, TestParameters own, Plan plan)
            throws InterruptedException {
        boolean isShort = plan.control().parameterBlock() == ControlSettings.Block.SHORT;
        byte[] offer = blockOf(own, plan, isShort ? ParameterBlock.SHORT_LENGTH : ParameterBlock.LENGTH);
        channel.send(STEP, offer);
        byte[] answer = receiveBlock(channel, plan);
        if (answer.length < offer.length) {
            throw new RunFailure(STEP + ", " + channel.peer() + " sent the short form. Add --parameter_block short");
        }
        TestParameters theirs = announced(channel, () -> ParameterBlock.parse(answer, own));
        requireAgreement(channel, own, theirs);
        if (!ParameterBlock.sameSettings(offer, answer)) {
            throw mismatch(
                    channel,
                    theirs + (ParameterBlock.reportsGigabits(answer) ? " --report_gbits" : ""),
                    "That perftest wants every flag of the test, and the unit, the same at both ends");
        }
        return own;
    }

    private static TestParameters answerBlock(ControlChannel channel, TestParameters own, Plan plan)
            throws InterruptedException {
        byte[] offer = receiveBlock(channel, plan);
        byte[] answer = blockOf(own, plan, offer.length);
        try {
            TestParameters theirs = announced(channel, () -> ParameterBlock.parse(offer, own));
            requireAgreement(channel, own, theirs);
            answer = ParameterBlock.echo(offer, answer);
            return own.hasPassiveResponder() && !own.reversed() ? theirs : own;
        } finally {
            channel.send(STEP, answer); // Answer even on a mismatch, so that the client can report it too.
        }
    }

    private static byte[] blockOf(TestParameters test, Plan plan, int length) {
        return ParameterBlock.of(test, plan.output().gigabits(), plan.tuning(), length);
    }

    /** The block arrives in one piece, and nothing follows it, so the bytes waiting show which length it has. */
    private static byte[] receiveBlock(ControlChannel channel, Plan plan) throws InterruptedException {
        byte[] block = channel.receive(
                STEP, ParameterBlock.SHORT_LENGTH, plan.control().peerTimeout());
        int rest = ParameterBlock.LENGTH - block.length;
        if (channel.waitingBytes() < rest) {
            return block;
        }
        channel.receive(STEP, rest, Duration.ZERO);
        return Arrays.copyOf(block, ParameterBlock.LENGTH);
    }

    private static Negotiation withJroce(ControlChannel channel, TestParameters own, Plan plan)
            throws InterruptedException {
        RateLimit rateLimit = plan.rateLimit();
        Duration gap =
                rateLimit == null ? Duration.ZERO : rateLimit.longestGap(own).plusMillis(1);
        byte[] record =
                channel.exchange(STEP, toRecord(own, gap), plan.control().peerTimeout());
        Negotiation theirs = announced(channel, () -> fromRecord(record));
        requireAgreement(channel, own, theirs.test);
        TestParameters requesters = channel.isClient() != own.reversed() ? own : theirs.test;
        return new Negotiation(
                own.verify() || theirs.test.verify() ? requesters.verified() : requesters,
                theirs.peerGap,
                theirs.peerIsFirstRelease);
    }

    /** Space-separated words, padded with spaces to a fixed length. A later release may append words. */
    private static byte[] toRecord(TestParameters test, Duration gap) {
        RunLength runLength = test.runLength();
        String words = Stream.of(
                        test.operation(),
                        test.metric(),
                        test.transport(),
                        test.messageBytes(),
                        test.allSizes(),
                        runLength.limit(),
                        runLength.iterations(),
                        runLength.seconds(),
                        runLength.marginSeconds(),
                        test.queuePairs(),
                        test.bidirectional(),
                        test.setup(),
                        test.verify(),
                        gap.toMillis(),
                        test.reversed(),
                        test.checks().validationDepth())
                .map(Object::toString)
                .collect(Collectors.joining(" "));
        return String.format("%-" + JROCE_RECORD_LENGTH + "s", words).getBytes(US_ASCII);
    }

    private static Negotiation fromRecord(byte[] record) {
        String text = new String(record, US_ASCII);
        List<String> words = List.of(text.strip().split(" ", -1));
        if (words.size() < FIRST_RELEASE_WORDS || !text.matches("[\\w ]+")) {
            throw ControlChannel.malformed("test parameters", record);
        }
        boolean isFirstRelease = words.size() < WORDS;
        TestDirection oneWay =
                !isFirstRelease && Boolean.parseBoolean(words.get(14)) ? TestDirection.REVERSED : TestDirection.FORWARD;
        TestParameters test = new TestParameters(
                TestOperation.valueOf(words.get(0)),
                Metric.valueOf(words.get(1)),
                Transport.valueOf(words.get(2)),
                Integer.parseInt(words.get(3)),
                Boolean.parseBoolean(words.get(4)),
                new RunLength(
                        RunLength.Limit.valueOf(words.get(5)),
                        Long.parseLong(words.get(6)),
                        Integer.parseInt(words.get(7)),
                        Integer.parseInt(words.get(8))),
                Integer.parseInt(words.get(9)),
                Boolean.parseBoolean(words.get(10)) ? TestDirection.BOTH : oneWay,
                SetupMethod.valueOf(words.get(11)),
                new DataCheck(
                        Boolean.parseBoolean(words.get(12)), isFirstRelease ? 0 : Integer.parseInt(words.get(15))));
        return new Negotiation(
                test, Duration.ofMillis(Long.min(Long.parseLong(words.get(13)), 1L << 31)), isFirstRelease);
    }

    private static <T> T announced(ControlChannel channel, Supplier<T> parser) {
        try {
            return parser.get();
        } catch (IllegalArgumentException e) {
            throw new RunFailure(
                    STEP + ", " + channel.peer() + " announced a test that cannot be run here: " + e.getMessage(), e);
        }
    }

    private static void requireAgreement(ControlChannel channel, TestParameters own, TestParameters theirs) {
        Optional<String> difference = channel.isClient() ? own.disagreementWith(theirs) : theirs.disagreementWith(own);
        if (difference.isPresent()) {
            throw mismatch(channel, theirs.toString(), "They differ: " + difference.get());
        }
    }

    private static RunFailure mismatch(ControlChannel channel, String announced, String advice) {
        return new RunFailure(STEP + ", " + channel.peer() + " announced '" + announced + "'. " + advice);
    }
}
