package org.jroce.perf.control;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jroce.perf.RunFailure;

/**
 * What the first four exchanges settle.
 *
 * @param peerIsJroce whether the peer knows the records that only jroce sends
 * @param cycleBufferBytes the least memory behind an announced address: perftest steps small messages through it
 */
public record Opening(String peerVersion, boolean peerIsJroce, int cycleBufferBytes, int pathMtuBytes) {
    private static final int VERSION_LENGTH = 16;

    /** Newer releases skip their own additions for a peer of this version. They all stop reading at the NUL. */
    private static final String OWN_VERSION = "6.06\0jroce1";

    private static final Pattern VERSION = Pattern.compile("(\\d{1,3}\\.\\d{1,3})\0(.*)", Pattern.DOTALL);
    private static final double OLDEST_VERSION = 5.70;
    private static final int PAGE_BYTES = 4096;
    private static final int CACHE_LINE_BYTES = 64;
    private static final int MAX_PAGE_BYTES = 1 << 24;

    public static Opening exchange(ControlChannel channel, int ownPathMtuBytes, Duration timeout)
            throws InterruptedException {
        byte[] own = Arrays.copyOf(OWN_VERSION.getBytes(US_ASCII), VERSION_LENGTH);
        byte[] theirs = channel.exchange("versions", own, timeout);
        String version = parseVersion(theirs);
        int cycleBufferBytes = exchangeSize(channel, "page sizes", PAGE_BYTES, timeout);
        exchangeSize(channel, "cache line sizes", CACHE_LINE_BYTES, timeout);

        // 1 is 256 bytes, and 5 is 4096.
        byte[] ownMtu = {(byte) ('0' + Integer.numberOfTrailingZeros(ownPathMtuBytes) - 7), 0};
        byte[] theirMtu = channel.exchange("MTUs", ownMtu, timeout);
        if (theirMtu[0] < '1' || theirMtu[0] > '5') {
            throw Garbled.record("an MTU code from 1 to 5", theirMtu);
        }
        int pathMtuBytes = Math.min(ownPathMtuBytes, 128 << (theirMtu[0] - '0'));
        return new Opening(version, Arrays.equals(own, theirs), cycleBufferBytes, pathMtuBytes);
    }

    private static String parseVersion(byte[] record) {
        Matcher matcher = VERSION.matcher(new String(record, US_ASCII));
        if (!matcher.matches()) {
            throw Garbled.record("a version such as 6.06", record);
        }
        String version = matcher.group(1);
        if (Double.parseDouble(version) < OLDEST_VERSION) {
            throw new RunFailure("the peer runs perftest " + version + ", and jroce needs 5.70 or newer");
        }
        if (version.equals("6.28")) {
            throw new RunFailure(
                    "the peer runs perftest 6.28, whose handshake is not supported; 6.29 and those before 6.28 are");
        }
        return version;
    }

    private static int exchangeSize(ControlChannel channel, String step, int ownBytes, Duration timeout)
            throws InterruptedException {
        byte[] record = channel.exchange(
                step, ByteBuffer.allocate(Integer.BYTES).putInt(ownBytes).array(), timeout);
        int theirBytes = ByteBuffer.wrap(record).getInt();
        if (theirBytes < 0 || theirBytes > MAX_PAGE_BYTES) {
            throw Garbled.record(step, record);
        }
        return Math.max(ownBytes, theirBytes);
    }
}
