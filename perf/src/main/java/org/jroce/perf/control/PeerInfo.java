package org.jroce.perf.control;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jroce.perf.plan.ControlSettings;
import org.jroce.report.RunFailure;

/**
 * What the first four exchanges of the handshake give: the version, page size, cache line size and MTU.
 *
 * @param peerIsJroce whether both ends know the records that only jroce sends
 * @param hasParameterBlock whether a {@link ParameterBlock} comes next
 * @param cycleBufferBytes the minimum size of a target buffer, since perftest spreads small messages over it
 */
public record PeerInfo(
        String peerVersion, boolean peerIsJroce, boolean hasParameterBlock, int cycleBufferBytes, int pathMtuBytes) {
    static final int VERSION_LENGTH = 16;

    /** Releases after 6.28 skip their own additions for a peer of this version. */
    public static final String PLAIN_VERSION = "6.06";

    /** Follows the version and identifies jroce. perftest does not see it, because it stops reading at the NUL. */
    private static final String JROCE_MARK = "\0jroce1";

    /** The first version with {@code --data_validation}. It compares that flag only with a peer of this version. */
    private static final String VALIDATING_VERSION = "6.29";

    /** A server announces the same version to these clients, so that they send their parameter block. */
    private static final Set<String> KNOWN_BLOCKS = Set.of("6.28", "6.29");

    private static final Pattern VERSION = Pattern.compile("(\\d{1,3}\\.\\d{1,3})\0(.*)", Pattern.DOTALL);
    private static final double OLDEST_VERSION = 5.70;
    private static final double FIRST_WITH_BLOCK = 6.28;
    private static final double FIRST_WITH_LONG_KEYS = 6.29;
    private static final int PAGE_BYTES = 4096;
    private static final int CACHE_LINE_BYTES = 64;
    private static final int MAX_PAGE_BYTES = 1 << 24;

    /** @param validates whether this end has {@code --data_validation} */
    public static PeerInfo exchange(
            ControlChannel channel, ControlSettings control, int ownPathMtuBytes, boolean validates)
            throws InterruptedException {
        Duration timeout = control.peerTimeout();
        String step = "while exchanging versions";
        String own = Objects.requireNonNullElse(
                control.version(), (validates ? VALIDATING_VERSION : PLAIN_VERSION) + JROCE_MARK);
        if (channel.isClient()) {
            channel.send(step, versionRecord(own));
        }
        byte[] theirs = receiveVersion(channel, step, timeout);
        String version = parseVersion(theirs);
        boolean isMarked = isOfJroce(theirs);
        if (!channel.isClient()) {
            if (control.version() == null && isMarked) {
                own = version + JROCE_MARK; // A first-release client accepts only its own version.
            } else if (control.version() == null && KNOWN_BLOCKS.contains(version)) {
                own = version;
            }
            channel.send(step, versionRecord(own));
        }
        if (Double.parseDouble(version) < OLDEST_VERSION) {
            throw new RunFailure(
                    step + ", " + channel.peer() + " announced perftest " + version + "; jroce needs 5.70 or newer");
        }
        int cycleBufferBytes = exchangeSize(channel, "page sizes", PAGE_BYTES, timeout);
        exchangeSize(channel, "cache line sizes", CACHE_LINE_BYTES, timeout);
        int pathMtuBytes = exchangeMtu(channel, ownPathMtuBytes, timeout);
        boolean jroce = isMarked && own.endsWith(JROCE_MARK);
        boolean block = control.parameterBlock() == ControlSettings.Block.AUTO
                ? callsForBlock(parseVersion(versionRecord(own)), version)
                : control.parameterBlock() != ControlSettings.Block.OFF;
        return new PeerInfo(version, jroce, block && !jroce, cycleBufferBytes, pathMtuBytes);
    }

    private static byte[] receiveVersion(ControlChannel channel, String step, Duration timeout)
            throws InterruptedException {
        try {
            return channel.receive(step, VERSION_LENGTH, timeout);
        } catch (RunFailure e) {
            if (!channel.isClient() || channel.isClosedByPeer()) {
                throw e;
            }
            throw new RunFailure(e.getMessage() + ". If it is busy with another client, raise --peer-timeout", e);
        }
    }

    public static boolean isVersion(String text) {
        return text.length() < VERSION_LENGTH && text.indexOf('\0') < 0 && isVersion(versionRecord(text));
    }

    static boolean isVersion(byte[] record) {
        return VERSION.matcher(new String(record, US_ASCII)).matches();
    }

    static boolean isOfJroce(byte[] record) {
        return Arrays.equals(record, versionRecord(parseVersion(record) + JROCE_MARK));
    }

    /** Over RDMA CM a key record is a C structure, which 6.29 made longer whatever its peer announces. */
    boolean hasLongBinaryKeys() {
        return !peerIsJroce && Double.parseDouble(peerVersion) >= FIRST_WITH_LONG_KEYS;
    }

    boolean predatesValidation() {
        return Double.parseDouble(peerVersion) < FIRST_WITH_BLOCK;
    }

    public String peerName() {
        return peerIsJroce ? "jroce" : "perftest " + peerVersion;
    }

    /** perftest 6.28 expects a parameter block whichever version we announce. */
    private static boolean callsForBlock(String own, String theirs) {
        double oldest = Math.min(Double.parseDouble(own), Double.parseDouble(theirs));
        return theirs.equals("6.28") || oldest >= FIRST_WITH_BLOCK;
    }

    private static byte[] versionRecord(String version) {
        return Arrays.copyOf(version.getBytes(US_ASCII), VERSION_LENGTH);
    }

    private static String parseVersion(byte[] record) {
        Matcher matcher = VERSION.matcher(new String(record, US_ASCII));
        if (!matcher.matches()) {
            throw ControlChannel.malformed("a version such as 6.06", record);
        }
        return matcher.group(1);
    }

    private static int exchangeSize(ControlChannel channel, String what, int ownBytes, Duration timeout)
            throws InterruptedException {
        byte[] own = ByteBuffer.allocate(Integer.BYTES).putInt(ownBytes).array();
        byte[] record = channel.exchange("while exchanging " + what, own, timeout);
        int theirBytes = ByteBuffer.wrap(record).getInt();
        if (theirBytes < 0 || theirBytes > MAX_PAGE_BYTES) {
            throw ControlChannel.malformed(what, record);
        }
        return Math.max(ownBytes, theirBytes);
    }

    /** The MTU is sent as one digit of {@code enum ibv_mtu}: 1 is 256 bytes, and 5 is 4096. */
    private static int exchangeMtu(ControlChannel channel, int ownBytes, Duration timeout) throws InterruptedException {
        byte[] own = {(byte) ('0' + Integer.numberOfTrailingZeros(ownBytes) - 7), 0};
        byte[] theirs = channel.exchange("while exchanging MTUs", own, timeout);
        if (theirs[0] < '1' || theirs[0] > '5') {
            throw ControlChannel.malformed("an MTU code from 1 to 5", theirs);
        }
        return Math.min(ownBytes, 128 << (theirs[0] - '0'));
    }
}
