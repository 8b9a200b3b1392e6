package org.jroce.check;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jroce.perf.plan.Checks;
import org.jroce.perf.plan.Direction;
import org.jroce.perf.plan.Extent;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.Setup;
import org.jroce.perf.plan.Terms;
import org.jroce.perf.plan.TestOperation;
import org.jroce.verbs.Transport;

/**
 * What the peer's perftest does in a check. A requester is its client, and a responder its server.
 *
 * @param depth how many messages a requester has in flight
 * @param timeoutCode its ACK timeout. With 0 it waits for ever, so its QPs can be attended to one after another
 * @param endless whether it goes on sending, and not only five messages
 */
public record PeerRole(
        TestOperation operation, boolean requests, int messageBytes, int depth, int timeoutCode, boolean endless) {
    static final int PATH_MTU_BYTES = 1024;

    /** How many READs this end says that it takes at once. */
    static final int READ_DEPTH = 2;

    private static final int FEWEST_MESSAGES = 5;
    private static final int RECEIVES = 64;
    private static final int ENDLESS_SECONDS = 60;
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

    Terms terms(int queuePairs) {
        Extent extent = endless
                ? new Extent(Extent.Kind.TIMED, 1, ENDLESS_SECONDS, 0)
                : Extent.counted(requests ? FEWEST_MESSAGES : RECEIVES);
        return new Terms(
                operation,
                Metric.BANDWIDTH,
                Transport.RC,
                messageBytes,
                false,
                extent,
                queuePairs,
                Direction.FORWARD,
                Setup.TCP,
                Checks.NONE);
    }

    List<String> arguments(int queuePairs, int port) {
        String size = operation.isAtomic() ? "" : " -s " + messageBytes;
        Terms terms = terms(queuePairs);
        String line = terms.testName() + size + " " + terms.extent() + " -q " + queuePairs + " -m " + PATH_MTU_BYTES
                + " -F -p " + port + (requests ? " -Q 1 -t " + depth + " -u " + timeoutCode : "");
        return List.of(line.split(" "));
    }
}
