package org.jroce.check;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jroce.check.CheckResult.TracedPacket;
import org.jroce.check.Judgement.CheckVerdict;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.PathMtu;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Syndrome;
import org.jroce.report.PacketLine;

/** Plays the lines of one check: it sends those with {@code >}, and waits for those with {@code <}. */
final class Trace {
    static final String NOTHING = "nothing";

    private static final long QUIET_NS = 300 * Time.MILLISECOND_NS;
    private static final Pattern NUMBER = Pattern.compile("-?\\d{1,18}|0x\\p{XDigit}{1,15}");
    private static final Pattern VARIABLE = Pattern.compile("([a-z])(?:\\+(\\d{1,9}))?");
    private static final int SHOWN_DIGITS = 131;
    private static final String AFTER = "after";
    private static final Map<String, Long> LIMITS = Map.of(
            "pkey",
            0xFFFFL,
            "wait",
            31L,
            "msn",
            (long) Psn.MAX,
            "length",
            0xFFFF_FFFFL,
            "opcode",
            0xFFL,
            "pad",
            3L,
            "qpn",
            (long) Bth.MAX_QPN,
            "imm",
            0xFFFF_FFFFL);

    /** For this many packets that a line lets pass, a slow peer gets more time. */
    private static final int MAX_SKIPPED_PACKETS = 64;

    private final ScriptedQp qp;
    private final Map<String, Long> variables = new HashMap<>();
    private long previousNs = System.nanoTime();
    private boolean expectsNak;

    /** One line. */
    sealed interface TraceStep {}

    /** All the lines of a check. */
    record Steps(List<TraceStep> steps) implements Check.Procedure {
        @Override
        public Judgement run(List<ScriptedQp> qps) throws InterruptedException {
            return new Trace(qps.get(0)).play(steps);
        }

        Set<String> needs(PeerRole role) {
            Set<String> needs = operationsAsked();
            Stream<PacketLine> lines = steps.stream()
                    .flatMap(step -> step instanceof Send send
                            ? Stream.of(send.line)
                            : step instanceof Expect expect ? expect.choices.stream() : Stream.empty());
            if (role.requests() && lines.anyMatch(line -> line.psn() >= role.psnsInFlight())) {
                needs.add(CoreFeatures.DEPTH);
            }
            return needs;
        }

        /** Those of the requests that it sends, which need not be the one of its {@code peer} line. */
        private Set<String> operationsAsked() {
            return steps.stream()
                    .flatMap(step -> step instanceof Send send
                            ? Stream.of(send.line.opcode().operation())
                            : Stream.empty())
                    .flatMap(operation -> switch (operation) {
                        case WRITE, SEND, READ -> Stream.of(operation.name().toLowerCase(Locale.ROOT));
                        case COMPARE_SWAP, FETCH_ADD -> Stream.of("atomic");
                        default -> Stream.<String>empty();
                    })
                    .map(operation -> operation + "-responder")
                    .collect(Collectors.toCollection(TreeSet::new));
        }
    }

    /** For a while, no packet of this name may come. Others may. */
    record Absence(String name) implements TraceStep {
        static Absence parse(String name) {
            Script.require(!name.contains(" "), "after 'no' stands only a packet's name, as in '< no CNP'");
            return new Absence(PacketLine.parse(name + " 0").name());
        }
    }

    /** What the peer sends meanwhile is kept for the lines that follow. */
    record Wait(long timeNs) implements TraceStep {
        static Wait parse(String text) {
            long timeNs = Units.parseTimeNs(text);
            Script.require(timeNs <= 60 * Time.SECOND_NS, "a wait lasts at most 60 s");
            return new Wait(timeNs);
        }
    }

    record Send(PacketLine line) implements TraceStep {
        static Send parse(String text, List<TraceStep> earlier) {
            PacketLine line = checked(text, PacketWriter.FLAGS, PacketWriter.FIELDS);
            Script.require(
                    line.words().getOrDefault(PacketLine.BYTES, "0").matches("\\d{1,4}")
                            && line.number(PacketLine.BYTES, 0) <= PathMtu.MAX_BYTES
                            && PacketWriter.dataOf(line).length <= PathMtu.MAX_BYTES,
                    "a payload has at most 4096 bytes");
            Set<String> known = earlier.stream()
                    .flatMap(step -> step instanceof Expect expect ? expect.boundVariables() : Stream.empty())
                    .collect(Collectors.toSet());
            Script.require(
                    variablesOf(line).allMatch(known::contains),
                    "a variable must first come in a packet of the peer's, and there in every choice");
            LIMITS.forEach((word, most) -> Script.require(
                    !NUMBER.matcher(line.words().getOrDefault(word, "")).matches()
                            || (line.number(word, 0) >= 0 && line.number(word, 0) <= most),
                    word + "= goes from 0 to " + most));
            return new Send(line);
        }
    }

    /**
     * @param choices the packets that are acceptable; empty if the peer must send nothing
     * @param skips whether any other packets may come first
     */
    record Expect(List<PacketLine> choices, boolean skips) implements TraceStep {
        Stream<String> boundVariables() {
            return choices.stream()
                    .flatMap(Trace::variablesOf)
                    .filter(name -> choices.stream()
                            .allMatch(choice -> variablesOf(choice).anyMatch(name::equals)));
        }

        static Expect parse(String text) {
            boolean skips = text.startsWith("...");
            return text.equals(NOTHING)
                    ? new Expect(List.of(), false)
                    : new Expect(
                            Stream.of(text.substring(skips ? 3 : 0).split("\\|", -1))
                                    .map(choice -> checked(
                                            choice,
                                            List.of("AckReq", "CE"),
                                            List.of(
                                                    PacketLine.BYTES,
                                                    "length",
                                                    "offset",
                                                    "msn",
                                                    "was",
                                                    PacketWriter.DATA,
                                                    AFTER)))
                                    .toList(),
                            skips);
        }
    }

    Trace(ScriptedQp qp) {
        this.qp = qp;
    }

    private static PacketLine checked(String text, List<String> flags, List<String> fields) {
        PacketLine line = PacketLine.parse(text);
        Script.require(
                line.words().getOrDefault(PacketLine.BYTES, "0").length() <= 4 || !line.has(PacketWriter.DATA),
                "a payload has at most 4096 bytes");
        line.words().forEach((word, value) -> {
            Script.require(
                    value.isEmpty() ? flags.contains(word) : fields.contains(word),
                    "'" + word + "' does not fit here. There are " + String.join(", ", flags)
                            + ", a size such as 8B, and "
                            + fields.stream().skip(1).map(field -> field + "=").collect(Collectors.joining(" ")));
            if (word.equals(AFTER)) {
                Units.parseTimeNs(value);
            } else if (word.equals(PacketWriter.DATA)) {
                Script.require(
                        value.matches("(0x)?\\p{XDigit}+") && value.length() % 2 == 0,
                        "data= takes pairs of hexadecimal digits, such as 00ff10");
            } else {
                Script.require(
                        value.isEmpty()
                                || NUMBER.matcher(value).matches()
                                || VARIABLE.matcher(value).matches(),
                        "'" + value + "' is not a number, or a variable such as x or x+1");
            }
        });
        return line;
    }

    private static Stream<String> variablesOf(PacketLine line) {
        return line.words().values().stream()
                .map(VARIABLE::matcher)
                .filter(Matcher::matches)
                .map(found -> found.group(1));
    }

    Judgement play(List<TraceStep> steps) throws InterruptedException {
        String expected = "";
        String seen = "";
        TracedPacket seenPacket = null;
        for (TraceStep step : steps) {
            if (step instanceof Send send) {
                previousNs = qp.send(resolved(send.line));
            } else if (step instanceof Absence absence) {
                expected = "no " + absence.name;
                Optional<TracedPacket> unwanted = awaitAny(absence.name);
                if (unwanted.isPresent()) {
                    return Judgement.of(
                                    CheckVerdict.FAIL,
                                    expected,
                                    unwanted.get().line().toString())
                            .about(unwanted.get());
                }
                seen = expected;
                seenPacket = null;
            } else if (step instanceof Wait wait) {
                qp.link().runFor(qp.link().stretchedNs(wait.timeNs));
            } else if (step instanceof Expect expect) {
                expected = expect.choices.isEmpty()
                        ? NOTHING
                        : expect.choices.stream()
                                .map(this::resolved)
                                .map(PacketLine::toString)
                                .collect(Collectors.joining(" or "));
                expectsNak |= expect.choices.stream().anyMatch(choice -> choice.syndrome() != Syndrome.ACK);
                Optional<TracedPacket> next = await(expect);
                seen = next.map(packet -> describe(packet, expect)).orElse(NOTHING);
                seenPacket = next.orElse(null);
                if (next.isPresent() ? !accept(next.get(), expect) : !expect.choices.isEmpty()) {
                    return Judgement.of(CheckVerdict.FAIL, expected, seen).about(seenPacket);
                }
            }
        }
        return Judgement.of(CheckVerdict.PASS, expected, seen).about(seenPacket);
    }

    private Optional<TracedPacket> awaitAny(String name) throws InterruptedException {
        long endNs = System.nanoTime() + qp.link().stretchedNs(QUIET_NS);
        Optional<TracedPacket> next;
        do {
            next = qp.next(endNs - System.nanoTime());
        } while (next.isPresent()
                && !next.get().line().name().equals(name)
                && next.get().timeNs() < endNs);
        return next.filter(packet -> packet.line().name().equals(name));
    }

    /** Waits for the first packet that either matches the line or makes it fail. */
    private Optional<TracedPacket> await(Expect expect) throws InterruptedException {
        long endNs = System.nanoTime()
                + (expect.choices.isEmpty()
                        ? qp.link().stretchedNs(QUIET_NS)
                        : qp.link().answerTimeoutNs());
        for (int skipped = 0; ; skipped++) {
            Optional<TracedPacket> next = qp.next(endNs - System.nanoTime());
            if (next.isEmpty() || next.get().timeNs() > endNs || !mayComeFirst(next.get(), expect)) {
                return next;
            }
            endNs += skipped < MAX_SKIPPED_PACKETS ? qp.link().packetNs() : 0;
        }
    }

    /** A peer may acknowledge earlier packets unasked, and some send a CNP with a NAK. */
    private boolean mayComeFirst(TracedPacket packet, Expect expect) {
        PacketLine line = packet.line();
        if (expect.choices.isEmpty() || expect.choices.stream().anyMatch(choice -> fits(choice, packet))) {
            return false;
        }
        return expect.skips
                || (line.name().equals("CNP") && expectsNak)
                || (line.name().equals("ACK") && expect.choices.stream().allMatch(choice -> line.psn() < choice.psn()));
    }

    private boolean accept(TracedPacket packet, Expect expect) {
        Optional<PacketLine> match =
                expect.choices.stream().filter(choice -> fits(choice, packet)).findFirst();
        match.ifPresent(choice -> choice.words().forEach((word, value) -> {
            Matcher variable = VARIABLE.matcher(value);
            if (variable.matches()) {
                variables.putIfAbsent(variable.group(1), packet.line().number(word, 0) - addend(variable));
            }
        }));
        previousNs = packet.timeNs();
        return match.isPresent();
    }

    private boolean fits(PacketLine choice, TracedPacket packet) {
        PacketLine seen = packet.line();
        PacketLine wanted = resolved(choice);
        return wanted.name().equals(seen.name())
                && wanted.psn() == seen.psn()
                && wanted.words().keySet().stream().allMatch(word -> fits(word, wanted, packet));
    }

    private boolean fits(String word, PacketLine wanted, TracedPacket packet) {
        String value = requireNonNull(wanted.words().get(word));
        return switch (word) {
            case AFTER -> packet.timeNs() - previousNs >= Units.parseTimeNs(value);
            case PacketWriter.DATA -> Arrays.equals(payloadOf(packet), PacketWriter.payloadOf(wanted));
            default ->
                packet.line().has(word)
                        && (value.isEmpty()
                                || VARIABLE.matcher(value).matches()
                                || wanted.number(word, 0) == packet.line().number(word, 0));
        };
    }

    private static byte[] payloadOf(TracedPacket traced) {
        Packet packet = new Packet();
        packet.parse(traced.frame());
        return packet.copyOfPayload();
    }

    private String describe(TracedPacket packet, Expect expect) {
        boolean isTimed = expect.choices.stream().anyMatch(choice -> choice.has(AFTER));
        boolean showsData = expect.choices.stream().anyMatch(choice -> choice.has(PacketWriter.DATA));
        return packet.line()
                + (showsData
                        ? " data=" + StringUtils.abbreviate(HexFormat.of().formatHex(payloadOf(packet)), SHOWN_DIGITS)
                        : "")
                + (isTimed ? " after " + Units.formatTime(Math.max(0, packet.timeNs() - previousNs)) : "");
    }

    /** Returns the line with each bound variable replaced by its value. */
    private PacketLine resolved(PacketLine line) {
        PacketLine result = line;
        for (Map.Entry<String, String> word : line.words().entrySet()) {
            Matcher variable = VARIABLE.matcher(word.getValue());
            Long value = variable.matches() ? variables.get(variable.group(1)) : null;
            result = value == null ? result : result.with(word.getKey(), value + addend(variable));
        }
        return result;
    }

    private static long addend(Matcher variable) {
        return variable.group(2) == null ? 0 : Long.parseLong(variable.group(2));
    }
}
