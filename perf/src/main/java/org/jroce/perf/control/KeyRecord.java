package org.jroce.perf.control;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jroce.verbs.Endpoint;

/**
 * One QP and the memory behind it, as perftest announces them. The same record serves as a barrier. It is hex text:
 *
 * <pre>LID:reads:QPN:PSN:R_Key:address:sixteen bytes of GID:SRQ number:</pre>
 */
public record KeyRecord(Endpoint endpoint, int remoteKey, long address) {
    private static final Pattern FORMAT = Pattern.compile(
            "\\p{XDigit}{4}:\\p{XDigit}{4}:(\\p{XDigit}{6}):(\\p{XDigit}{6}):(\\p{XDigit}{8}):(\\p{XDigit}{16}):"
                    + "((?:\\p{XDigit}{2}:){15}\\p{XDigit}{2}):\\p{XDigit}{8}:\0");
    private static final HexFormat GID = HexFormat.ofDelimiter(":");

    public static KeyRecord parse(byte[] record) {
        Matcher fields = FORMAT.matcher(new String(record, US_ASCII));
        if (!fields.matches()) {
            throw Garbled.record("a QP's keys", record);
        }
        try {
            Endpoint endpoint = new Endpoint(
                    InetAddress.getByAddress(GID.parseHex(fields.group(5))),
                    Integer.parseInt(fields.group(1), 16),
                    Integer.parseInt(fields.group(2), 16));
            return new KeyRecord(
                    endpoint,
                    Integer.parseUnsignedInt(fields.group(3), 16),
                    Long.parseUnsignedLong(fields.group(4), 16));
        } catch (UnknownHostException e) {
            throw new AssertionError("16 bytes are always an address", e);
        }
    }

    public byte[] toBytes() {
        return String.format(
                        "0000:0000:%06x:%06x:%08x:%016x:%s:00000000:\0",
                        endpoint.queuePairNumber(), endpoint.firstPsn(), remoteKey, address, GID.formatHex(gid()))
                .getBytes(US_ASCII);
    }

    public byte[] gid() {
        byte[] address = endpoint.address().getAddress();
        return address.length == 16
                ? address
                : ByteBuffer.allocate(16).putLong(0).putInt(0xFFFF).put(address).array();
    }
}
