package org.jroce.perf.control;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.perf.plan.Checks;
import org.jroce.perf.plan.ControlSettings;
import org.jroce.perf.plan.Direction;
import org.jroce.perf.plan.Extent;
import org.jroce.perf.plan.Load;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.Setup;
import org.jroce.perf.plan.Terms;
import org.jroce.perf.plan.TestOperation;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Transport;

/**
 * The test that will be run. Between two jroces, or with a perftest that sends its parameters, the ends compare them;
 * an older perftest announces nothing, and is taken to run what we do.
 *
 * @param peerGap how long the peer's rate limit may keep it silent; zero if it has none, or did not say
 * @param peerIsFirstRelease whether it is a jroce of the first release, whose audit expects every request to complete
 */
public record Negotiation(Terms terms, Duration peerGap, boolean peerIsFirstRelease) {
    private static final String STEP = "while exchanging test parameters";
    private static final int JROCE_RECORD_LENGTH = 256;
    private static final int FIRST_RELEASE_WORDS = 14;
    private static final int WORDS = 16;

    public static Negotiation reach(ControlChannel channel, Opening opening, Plan plan) throws InterruptedException {
        Terms own = plan.termsAt(opening.pathMtuBytes());
        if (opening.peerIsJroce()) {
            return withJroce(channel, own, plan);
        }
        if (own.verify()) {
            throw new RunFailure("--verify needs jroce at both ends, and " + channel.peer() + " is "
                    + opening.peerName() + ", which neither sends known bytes nor checks any");
        }
        if (own.validates() && opening.predatesValidation()) {
            throw new RunFailure("--data_validation needs jroce or perftest 6.29 at the other end, and "
                    + channel.peer() + " is " + opening.peerName());
        }
        if (!opening.tradesParameters()) {
            return new Negotiation(own, Duration.ZERO, false);
        }
        return new Negotiation(
                channel.isClient() ? offerBlock(channel, own, plan) : answerBlock(channel, own, plan),
                Duration.ZERO,
                false);
    }

    /** A stock server gives up on any difference at all. */
    private static Terms offerBlock(ControlChannel channel, Terms own, Plan plan) throws InterruptedException {
        boolean isShort = plan.control().parameterBlock() == ControlSettings.Block.SHORT;
        byte[] offer = blockOf(own, plan, isShort ? ParameterBlock.SHORT_LENGTH : ParameterBlock.LENGTH);
        channel.send(STEP, offer);
        byte[] answer = receiveBlock(channel, plan);
        if (answer.length < offer.length) {
            throw new RunFailure(STEP + ", " + channel.peer() + " sent the short form. Add --parameter_block short");
        }
        Terms theirs = announced(channel, () -> ParameterBlock.parse(answer, own));
        requireAgreement(channel, own, theirs);
        if (!ParameterBlock.sameSettings(offer, answer)) {
            throw mismatch(
                    channel,
                    theirs + (ParameterBlock.reportsGigabits(answer) ? " --report_gbits" : ""),
                    "That perftest wants every flag of the test, and the unit, the same at both ends");
        }
        return own;
    }

    private static Terms answerBlock(ControlChannel channel, Terms own, Plan plan) throws InterruptedException {
        byte[] offer = receiveBlock(channel, plan);
        byte[] answer = blockOf(own, plan, offer.length);
        try {
            Terms theirs = announced(channel, () -> ParameterBlock.parse(offer, own));
            requireAgreement(channel, own, theirs);
            answer = ParameterBlock.echo(offer, answer);
            return own.hasPassiveResponder() && !own.reversed() ? theirs : own;
        } finally {
            channel.send(STEP, answer); // A client that differs then names the difference itself.
        }
    }

    private static byte[] blockOf(Terms terms, Plan plan, int length) {
        return ParameterBlock.of(terms, plan.output().gigabits(), plan.tuning(), length);
    }

    /** It comes in one piece, and nothing follows until it is answered, so what is there shows its length. */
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

    private static Negotiation withJroce(ControlChannel channel, Terms own, Plan plan) throws InterruptedException {
        Load load = plan.load();
        Duration gap = load == null ? Duration.ZERO : load.longestGap(own).plusMillis(1);
        byte[] record =
                channel.exchange(STEP, toRecord(own, gap), plan.control().peerTimeout());
        Negotiation theirs = announced(channel, () -> fromRecord(record));
        requireAgreement(channel, own, theirs.terms);
        Terms requesters = channel.isClient() != own.reversed() ? own : theirs.terms;
        return new Negotiation(
                own.verify() || theirs.terms.verify() ? requesters.verified() : requesters,
                theirs.peerGap,
                theirs.peerIsFirstRelease);
    }

    /** Words with spaces between them, padded with more. A later release may add words at the end. */
    private static byte[] toRecord(Terms terms, Duration gap) {
        Extent extent = terms.extent();
        String words = Stream.of(
                        terms.operation(),
                        terms.metric(),
                        terms.transport(),
                        terms.messageBytes(),
                        terms.allSizes(),
                        extent.kind(),
                        extent.iterations(),
                        extent.seconds(),
                        extent.marginSeconds(),
                        terms.queuePairs(),
                        terms.bidirectional(),
                        terms.setup(),
                        terms.verify(),
                        gap.toMillis(),
                        terms.reversed(),
                        terms.checks().validationDepth())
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
        Direction oneWay =
                !isFirstRelease && Boolean.parseBoolean(words.get(14)) ? Direction.REVERSED : Direction.FORWARD;
        Terms terms = new Terms(
                TestOperation.valueOf(words.get(0)),
                Metric.valueOf(words.get(1)),
                Transport.valueOf(words.get(2)),
                Integer.parseInt(words.get(3)),
                Boolean.parseBoolean(words.get(4)),
                new Extent(
                        Extent.Kind.valueOf(words.get(5)),
                        Long.parseLong(words.get(6)),
                        Integer.parseInt(words.get(7)),
                        Integer.parseInt(words.get(8))),
                Integer.parseInt(words.get(9)),
                Boolean.parseBoolean(words.get(10)) ? Direction.BOTH : oneWay,
                Setup.valueOf(words.get(11)),
                new Checks(Boolean.parseBoolean(words.get(12)), isFirstRelease ? 0 : Integer.parseInt(words.get(15))));
        return new Negotiation(
                terms, Duration.ofMillis(Long.min(Long.parseLong(words.get(13)), 1L << 31)), isFirstRelease);
    }

    private static <T> T announced(ControlChannel channel, Supplier<T> parser) {
        try {
            return parser.get();
        } catch (IllegalArgumentException e) {
            throw new RunFailure(
                    STEP + ", " + channel.peer() + " announced a test that cannot be run here: " + e.getMessage(), e);
        }
    }

    private static void requireAgreement(ControlChannel channel, Terms own, Terms theirs) {
        Optional<String> difference = channel.isClient() ? own.disagreementWith(theirs) : theirs.disagreementWith(own);
        if (difference.isPresent()) {
            throw mismatch(channel, theirs.toString(), "They differ: " + difference.get());
        }
    }

    private static RunFailure mismatch(ControlChannel channel, String announced, String advice) {
        return new RunFailure(STEP + ", " + channel.peer() + " announced '" + announced + "'. " + advice);
    }
}
