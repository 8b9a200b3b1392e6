package org.jroce.linux.sys;

import static java.nio.ByteOrder.BIG_ENDIAN;

import java.nio.ByteBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jroce.core.address.Gid;

/** Zeroed native memory for a C structure. Keep it reachable while the kernel uses its address. */
public final class Struct extends UnsafeBuffer {
    public Struct(int bytes) {
        super(ByteBuffer.allocateDirect(bytes));
    }

    public static Struct ofInts(int... values) {
        Struct struct = new Struct(values.length * Integer.BYTES);
        for (int i = 0; i < values.length; i++) {
            struct.putInt(i * Integer.BYTES, values[i]);
        }
        return struct;
    }

    public static Struct ofBytes(byte[] bytes) {
        Struct struct = new Struct(bytes.length);
        struct.putBytes(0, bytes);
        return struct;
    }

    /** A {@code sockaddr_in} or {@code sockaddr_in6}, whichever the address needs. */
    public static Struct socketAddress(Gid address, int port, int scope) {
        Struct struct = new Struct(address.isIpv4() ? 16 : 28);
        struct.putShort(0, (short) Descriptor.familyOf(address));
        struct.putShort(2, (short) port, BIG_ENDIAN);
        if (address.isIpv4()) {
            struct.putInt(4, address.ipv4(), BIG_ENDIAN);
        } else {
            struct.putBytes(8, address.toBytes());
            struct.putInt(24, scope);
        }
        return struct;
    }

    public long address() {
        return addressOffset();
    }
}
