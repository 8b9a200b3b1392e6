package org.jroce.core.cm;

import java.util.HexFormat;

/** Bytes that the applications pass each other inside a CM message. Immutable. */
public final class PrivateData {
    public static final PrivateData NONE = new PrivateData(new byte[0]);

    private final byte[] bytes;

    private PrivateData(byte[] bytes) {
        this.bytes = bytes;
    }

    public static PrivateData of(byte[] bytes) {
        return new PrivateData(bytes.clone());
    }

    public byte[] toBytes() {
        return bytes.clone();
    }

    /** @throws IllegalArgumentException if it is longer than the named message has room for */
    public PrivateData requireAtMost(int roomBytes, String message) {
        if (bytes.length > roomBytes) {
            throw new IllegalArgumentException(
                    message + " has room for " + roomBytes + " bytes of private data, not " + bytes.length);
        }
        return this;
    }

    @Override
    public String toString() {
        return HexFormat.of().formatHex(bytes);
    }
}
