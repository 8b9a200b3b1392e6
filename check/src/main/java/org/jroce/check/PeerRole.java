package org.jroce.check;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jroce.perf.plan.DataCheck;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.RunLength;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.plan.TestDirection;
import org.jroce.perf.plan.TestOperation;
import org.jroce.perf.plan.TestParameters;
import org.jroce.verbs.Transport;

/**
 * What the peer does in a check. A requester is perftest's client, and a responder its server.
 *
 * @param depth how many messages a requester has in flight
 * @param timeoutCode the peer's ACK timeout. With 0 it never resends, so its QPs can be checked one after another
 * @param endless whether the peer keeps sending; otherwise it sends five messages
 */
public record PeerRole(
        TestOperation operation, boolean requests, int messageBytes, int depth, int timeoutCode, boolean endless) {
    static final int PATH_MTU_BYTES = 1024;

    /** The number of outstanding READs that this end announces. */
    static final int READ_DEPTH = 2;

    private static final int FEWEST_MESSAGES = 5;
    private static final int RECEIVES = 64;
    private static final int ENDLESS_SECONDS = 60;
    private static final int ENDLESS_MESSAGES = 1_000_000;
    private static final int RETRIES = 7;
    private static final Pattern FORM = Pattern.compile("(write|read|send|atomic) (?:responder|requester"
            + " size=([1-9]\\d{0,6}) depth=([1-5])(?: timeout=([12]?\\d))?)");

    /** From {@code write responder}, or {@code write requester size=4096 depth=2 timeout=14}. */
    static PeerRole parse(String text) {
        Matcher parts = FORM.matcher(String.join(" ", text.strip().split("\\s+", -1)));
        if (!parts.matches()) {
            throw new IllegalArgumentException("a peer is such as 'write responder' or 'read requester size=4096"
                    + " depth=2 timeout=14', with a depth up to 5");
        }
        boolean isAtomic = parts.group(1).equals("atomic");
        boolean requests = parts.group(2) != null;
        return new PeerRole(
                isAtomic
                        ? TestOperation.FETCH_AND_ADD
                        : TestOperation.valueOf(parts.group(1).toUpperCase(Locale.ROOT)),
                requests,
                isAtomic
                        ? Long.BYTES
                        : requests
                                ? Integer.parseInt(parts.group(2))
                                : (parts.group(1).equals("send") ? 2 : 8) * PATH_MTU_BYTES,
                requests ? Integer.parseInt(parts.group(3)) : 1,
                parts.group(4) == null ? 0 : Integer.parseInt(parts.group(4)),
                false);
    }

    String operationName() {
        return operation.isAtomic() ? "atomic" : operation.name().toLowerCase(Locale.ROOT);
    }

    String roleName() {
        return requests ? "requester" : "responder";
    }

    /** How many PSNs a requester uses before a message has to complete. */
    long psnsInFlight() {
        return (long) depth * ((messageBytes - 1) / PATH_MTU_BYTES + 1);
    }

    /** The same as {@link #arguments}, for the command that sets a bare core up. */
    Map<String, String> toEnvironment(boolean keepsDepth) {
        int messages = requests ? (keepsDepth ? FEWEST_MESSAGES : depth) : RECEIVES;
        return Map.of(
                "JROCE_ROLE", roleName(),
                "JROCE_OP", operationName(),
                "JROCE_MESSAGE_SIZE", String.valueOf(messageBytes),
                "JROCE_MESSAGES", String.valueOf(endless ? ENDLESS_MESSAGES : messages),
                "JROCE_DEPTH", String.valueOf(depth),
                "JROCE_READ_DEPTH", String.valueOf(READ_DEPTH),
                "JROCE_TIMEOUT", String.valueOf(timeoutCode),
                "JROCE_RETRIES", String.valueOf(RETRIES));
    }

    TestParameters test(int queuePairs) {
        RunLength runLength = endless
                ? new RunLength(RunLength.Limit.TIMED, 1, ENDLESS_SECONDS, 0)
                : RunLength.counted(requests ? FEWEST_MESSAGES : RECEIVES);
        return new TestParameters(
                operation,
                Metric.BANDWIDTH,
                Transport.RC,
                messageBytes,
                false,
                runLength,
                queuePairs,
                TestDirection.FORWARD,
                SetupMethod.TCP,
                DataCheck.NONE);
    }

    List<String> arguments(int queuePairs, int port) {
        String size = operation.isAtomic() ? "" : " -s " + messageBytes;
        TestParameters test = test(queuePairs);
        String line = test.testName() + size + " " + test.runLength() + " -q " + queuePairs + " -m " + PATH_MTU_BYTES
                + " -F -p " + port + (requests ? " -Q 1 -t " + depth + " -u " + timeoutCode : "");
        return List.of(line.split(" "));
    }
}
