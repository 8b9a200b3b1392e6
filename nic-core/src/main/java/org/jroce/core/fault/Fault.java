package org.jroce.core.fault;

import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.PauseFrame;
import org.jspecify.annotations.Nullable;

/**
 * One rule, such as {@code drop,psn=5} or {@code delay=2ms,in,op=ack,every=10}: an action, and where it applies.
 * Immutable.
 */
public final class Fault {
    private static final List<Action> ACTIONS = List.copyOf(EnumSet.complementOf(EnumSet.of(Action.NONE)));
    private static final List<String> KEYS =
            List.of("in", "out", "port", "qp", "psn", "round", "op", "every", "p", "seed", "count");
    private static final long MAX_DELAY_NS = 60 * Time.SECOND_NS;
    private static final int MAX_OVERTAKERS = 10_000;
    private static final int MAX_LENGTH = 300;

    final Action action;
    final long amount;
    final long count;
    final boolean needsPsnTracker;

    private final String text;
    private final long every;
    private final double probability;
    private final long seed;
    private final boolean inbound;
    private final @Nullable String port;
    private final Range connections;
    private final Range qpns;
    private final Range psns;
    private final Range rounds;
    private final Predicate<Packet> kind;

    private Fault(String text, Action action, Map<String, String> words) {
        this.text = text;
        this.action = action;
        this.amount = read(words, action.label(), 0L, given -> amount(action, given));
        this.inbound = words.containsKey("in");
        this.port = words.get("port");
        String qp = words.getOrDefault("qp", "");
        boolean namesQpn = qp.matches("0x\\p{XDigit}{1,6}");
        this.qpns = namesQpn ? new Range(Integer.decode(qp), Integer.decode(qp)) : Range.ALL;
        this.connections = namesQpn ? Range.ALL : read(words, "qp", Range.ALL, range -> Range.parse(range, 0));
        this.psns = read(words, "psn", Range.ALL, range -> Range.parse(range, 0));
        // With psn=, the defaults are the first round and data packets only. Otherwise a dropped PSN would never get
        // through, and the rule would also select the ACK, which has the same PSN.
        boolean namesPsn = words.containsKey("psn");
        this.rounds = read(words, "round", namesPsn ? new Range(1, 1) : Range.ALL, range -> Range.parse(range, 1));
        this.kind = read(words, "op", namesPsn ? PacketKinds::isData : packet -> true, PacketKinds::named);
        this.every = read(words, "every", 1L, number -> number(number, 1, Integer.MAX_VALUE));
        this.probability = read(words, "p", 1.0, Fault::probability);
        this.seed = read(words, "seed", 1L, number -> number(number, 0, Long.MAX_VALUE));
        this.count = read(words, "count", Long.MAX_VALUE, number -> number(number, 1, Long.MAX_VALUE));
        this.needsPsnTracker =
                action == Action.CNP || !connections.equals(Range.ALL) || namesPsn || !rounds.equals(Range.ALL);
    }

    /** @throws IllegalArgumentException with a message for the user */
    public static Fault parse(String text) {
        if (text.length() > MAX_LENGTH) {
            throw new IllegalArgumentException("a fault may have at most " + MAX_LENGTH + " characters");
        }
        Map<String, String> words = new LinkedHashMap<>();
        for (String word : text.strip()
                .replaceAll("\\s*=\\s*", "=")
                .replaceAll("(?<=\\d) (?=%|[nuµμm]?s\\b)", "")
                .split("[\\s,:]+", -1)) {
            String[] parts = word.split("=", 2);
            String key = parts[0].toLowerCase(Locale.ROOT);
            String value = parts.length == 1 ? "" : key.equals("port") ? parts[1] : parts[1].toLowerCase(Locale.ROOT);
            if (!word.isEmpty() && words.put(key, value) != null) {
                throw refuse(text, "has '" + key + "' twice. Give each fault by itself");
            }
        }
        List<String> labels = ACTIONS.stream().map(Action::label).toList();
        for (String key : words.keySet()) {
            if (!KEYS.contains(key) && !labels.contains(key)) {
                throw refuse(
                        text,
                        "has the unknown word '" + key + "'. The actions are " + String.join(", ", labels)
                                + "; the rest are " + String.join(", ", KEYS));
            }
        }
        List<Action> actions = ACTIONS.stream()
                .filter(action -> words.containsKey(action.label()))
                .toList();
        if (actions.size() != 1) {
            throw refuse(text, "needs exactly one of " + String.join(", ", labels));
        }
        if ((words.containsKey("in") && words.containsKey("out"))
                || !(words.getOrDefault("in", "") + words.getOrDefault("out", "")).isEmpty()) {
            throw refuse(text, "takes the bare word 'in' or 'out'. For both directions, give two faults");
        }
        return new Fault(text, actions.get(0), words);
    }

    private static long amount(Action action, String given) {
        return switch (action) {
            case DELAY -> delayNs(given);
            case REORDER -> given.isEmpty() ? 1 : number(given, 1, MAX_OVERTAKERS);
            case PAUSE -> given.isEmpty() ? PauseFrame.MAX_QUANTA : number(given, 0, PauseFrame.MAX_QUANTA);
            default -> {
                if (!given.isEmpty()) {
                    throw new IllegalArgumentException("it takes no value. Choose packets with psn=, every= or p=");
                }
                yield 0L;
            }
        };
    }

    private static long delayNs(String time) {
        long ns = Units.parseTimeNs(time);
        if (ns > MAX_DELAY_NS) {
            throw new IllegalArgumentException("it may be at most a minute");
        }
        return ns;
    }

    private static double probability(String text) {
        if (text.equals("1")) {
            throw new IllegalArgumentException("write 1% or 100%");
        }
        return Units.parseFraction(text);
    }

    private static long number(String text, long min, long max) {
        if (!text.matches("\\d{1,18}") || Long.parseLong(text) < min || Long.parseLong(text) > max) {
            throw new IllegalArgumentException("'" + text + "' is not a whole number from " + min
                    + (max == Long.MAX_VALUE ? " up" : " to " + max));
        }
        return Long.parseLong(text);
    }

    private <T> T read(Map<String, String> words, String key, T otherwise, Function<String, T> parser) {
        try {
            return words.containsKey(key) ? parser.apply(words.get(key)) : otherwise;
        } catch (IllegalArgumentException e) {
            throw refuse(text, "has a bad '" + key + "': " + e.getMessage());
        }
    }

    private static IllegalArgumentException refuse(String text, String problem) {
        return new IllegalArgumentException("the fault '" + text + "' " + problem);
    }

    /** The switch port that the fault is limited to. */
    public Optional<String> port() {
        return Optional.ofNullable(port);
    }

    FaultTrigger newTrigger() {
        return new FaultTrigger(every, probability, new SplittableRandom(seed));
    }

    boolean selects(Packet packet, Hop hop, PsnTracker.PsnPosition position) {
        String passed = inbound ? hop.in() : hop.out();
        return passed != null
                && (port == null || port.equals(passed))
                && kind.test(packet)
                && qpns.contains(packet.bth().destinationQp())
                && connections.contains(position.connection())
                && psns.contains(position.psn())
                && rounds.contains(position.round());
    }

    @Override
    public String toString() {
        return text;
    }
}
