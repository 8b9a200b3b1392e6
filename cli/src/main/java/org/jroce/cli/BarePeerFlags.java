package org.jroce.cli;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import org.jroce.core.cm.Mad;
import org.jroce.core.wire.Bth;
import org.jroce.qp.QpNumbers;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/**
 * The flags for a peer that has neither perftest nor a connection manager, which {@code qp} and {@code check} share.
 */
final class BarePeerFlags {
    private static final Duration LONGEST_PACKET_TIME = Duration.ofMinutes(30);

    @Option(
            names = "--qpn",
            paramLabel = "N",
            description = "This end's QP number (default: jroce chooses, as for the next three).")
    private @Nullable String qpn;

    @Option(names = "--psn", paramLabel = "N", description = "The PSN of this end's first request.")
    private @Nullable String psn;

    @Option(names = "--rkey", paramLabel = "N", description = "The R_Key of this end's region.")
    private @Nullable String rkey;

    @Option(names = "--va", paramLabel = "N", description = "The virtual address of this end's region.")
    private @Nullable String va;

    @Option(names = "--peer-qpn", paramLabel = "N", description = "The peer's QP number.")
    private @Nullable String peerQpn;

    @Option(names = "--peer-psn", paramLabel = "N", description = "The PSN of the peer's first request (default: 0).")
    private @Nullable String peerPsn;

    @Option(names = "--peer-rkey", paramLabel = "N", description = "The R_Key of the peer's region.")
    private @Nullable String peerRkey;

    @Option(names = "--peer-va", paramLabel = "N", description = "The virtual address of the peer's region.")
    private @Nullable String peerVa;

    @Option(names = "--peer-mac", paramLabel = "MAC", description = "The peer's MAC address (default: ask by ARP).")
    private @Nullable String peerMac;

    @Option(
            names = "--peer-setup",
            paramLabel = "CMD",
            description = "A shell command that resets the peer's QP, loads the numbers in JROCE_QPN"
                    + " and so on into it, and prints the peer's, as in qpn=17 psn=0.")
    @Nullable
    String setup;

    @Option(
            names = "--slow",
            paramLabel = "SECONDS",
            arity = "0..1",
            preprocessor = OptionalTime.class,
            description =
                    "Wait for a simulator that takes this long for each packet: --slow is 5 s, or give --slow=SECONDS.")
    private @Nullable String slow;

    /** The word after a bare {@code --slow} may be the peer, so it is the value only if it looks like a time. */
    static final class OptionalTime implements IParameterPreprocessor {
        @Override
        public boolean preprocess(Stack<String> words, CommandSpec command, ArgSpec option, Map<String, Object> info) {
            boolean isTime = !words.isEmpty() && words.peek().matches("\\d*\\.?\\d+(m?s)?");
            if (" ".equals(info.get("separator")) && !isTime) {
                words.push("5");
            }
            return false;
        }
    }

    QpNumbers own(@Nullable String qkey) {
        QpNumbers own = numbers("--", qpn, psn, rkey, va, qkey, null);
        Integer number = own.qpn();
        Flags.require(
                number == null || (number > Mad.QPN && number < Bth.MULTICAST_QPN),
                "--qpn: 0 and 1 are the management QPs, and 0xffffff stands for multicast");
        return own;
    }

    QpNumbers theirs(@Nullable String qkey) {
        return numbers("--peer-", peerQpn, peerPsn, peerRkey, peerVa, qkey, peerMac);
    }

    private static QpNumbers numbers(String prefix, @Nullable String... texts) {
        return QpNumbers.of(
                name -> texts[List.of("qpn", "psn", "rkey", "va", "qkey", "mac").indexOf(name)], prefix);
    }

    /** How long the peer may take for each packet; zero without {@code --slow}. */
    Duration packetTime() {
        return slow == null ? Duration.ZERO : Flags.seconds("--slow", slow, Duration.ofMillis(1), LONGEST_PACKET_TIME);
    }
}
