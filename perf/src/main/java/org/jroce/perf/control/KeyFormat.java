package org.jroce.perf.control;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.plan.TestParameters;
import org.jroce.verbs.Endpoint;

/** The forms in which a {@link KeyRecord} travels. */
enum KeyFormat {
    /** Over TCP, in hex: {@code LID:reads:QPN:PSN:R_Key:address:sixteen bytes of GID:SRQ number:} and a NUL. */
    TEXT(108, 0),
    /** The same under {@code --data_validation}, with the markers' address after the other. */
    LONG_TEXT(125, 0),
    /** Over RDMA CM, as a C structure with the same fields. */
    BINARY(56, 32),
    /** The same from 6.29 on, which has the markers' address before the GID. */
    LONG_BINARY(64, 40);

    private static final Pattern FIELDS = Pattern.compile(
            "\\p{XDigit}{4}:(\\p{XDigit}{4}):(\\p{XDigit}{6}):(\\p{XDigit}{6}):(\\p{XDigit}{8}):(\\p{XDigit}{16}):"
                    + "(?:(\\p{XDigit}{16}):)?((?:\\p{XDigit}{2}:){15}\\p{XDigit}{2}):\\p{XDigit}{8}:\0");
    private static final HexFormat GID = HexFormat.ofDelimiter(":");

    private static final int READS = 4;
    private static final int QPN = 8;
    private static final int PSN = 12;
    private static final int RKEY = 16;
    private static final int ADDRESS = 24;
    private static final int MARKERS = 32;

    private final int length;
    private final int gidOffset;

    KeyFormat(int length, int gidOffset) {
        this.length = length;
        this.gidOffset = gidOffset;
    }

    static KeyFormat of(TestParameters test, PeerInfo peerInfo) {
        if (test.setup() == SetupMethod.TCP) {
            return test.validates() ? LONG_TEXT : TEXT;
        }
        return test.validates() || peerInfo.hasLongBinaryKeys() ? LONG_BINARY : BINARY;
    }

    int length() {
        return length;
    }

    byte[] write(KeyRecord record) {
        Endpoint endpoint = record.endpoint();
        if (this == TEXT || this == LONG_TEXT) {
            return String.format(
                            "0000:%04x:%06x:%06x:%08x:%016x:%s%s:00000000:\0",
                            record.outstandingReads(),
                            endpoint.queuePairNumber(),
                            endpoint.firstPsn(),
                            record.remoteKey(),
                            record.address(),
                            this == LONG_TEXT ? String.format("%016x:", record.markersAddress()) : "",
                            GID.formatHex(record.gid()))
                    .getBytes(US_ASCII);
        }
        return ByteBuffer.allocate(length)
                .putInt(READS, record.outstandingReads())
                .putInt(QPN, endpoint.queuePairNumber())
                .putInt(PSN, endpoint.firstPsn())
                .putInt(RKEY, record.remoteKey())
                .putLong(ADDRESS, record.address())
                .putLong(MARKERS, record.markersAddress())
                .put(gidOffset, record.gid()) // In the short form it takes the markers' place.
                .array();
    }

    KeyRecord parse(byte[] record) {
        try {
            return this == TEXT || this == LONG_TEXT ? parseText(record) : parseBinary(ByteBuffer.wrap(record));
        } catch (IllegalArgumentException | UnknownHostException e) {
            throw ControlChannel.malformed("a QP's keys", record);
        }
    }

    private static KeyRecord parseText(byte[] record) throws UnknownHostException {
        Matcher fields = FIELDS.matcher(new String(record, US_ASCII));
        if (!fields.matches()) {
            throw new IllegalArgumentException();
        }
        return new KeyRecord(
                new Endpoint(
                        InetAddress.getByAddress(GID.parseHex(fields.group(7))),
                        Integer.parseInt(fields.group(2), 16),
                        Integer.parseInt(fields.group(3), 16)),
                Integer.parseUnsignedInt(fields.group(4), 16),
                Long.parseUnsignedLong(fields.group(5), 16),
                Integer.parseInt(fields.group(1), 16),
                fields.group(6) == null ? 0 : Long.parseUnsignedLong(fields.group(6), 16));
    }

    private KeyRecord parseBinary(ByteBuffer record) throws UnknownHostException {
        byte[] gid = new byte[16];
        record.get(gidOffset, gid);
        return new KeyRecord(
                new Endpoint(InetAddress.getByAddress(gid), record.getInt(QPN), record.getInt(PSN)),
                record.getInt(RKEY),
                record.getLong(ADDRESS),
                record.getInt(READS),
                this == LONG_BINARY ? record.getLong(MARKERS) : 0);
    }
}
