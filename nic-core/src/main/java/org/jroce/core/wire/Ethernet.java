package org.jroce.core.wire;

import org.jroce.core.address.MacAddress;

/** The Ethernet header: two addresses, an optional VLAN tag, and the type of what follows. */
public final class Ethernet extends Header {
    public static final int LENGTH = 14;
    public static final int VLAN_TAG_LENGTH = 4;
    public static final int TYPE_IPV4 = 0x0800;
    public static final int TYPE_IPV6 = 0x86DD;
    public static final int TYPE_ROCE_V1 = 0x8915;
    public static final int TYPE_VLAN = 0x8100;

    private static final int DESTINATION = 0;
    private static final int SOURCE = 6;
    private static final int TYPE = 12;

    public MacAddress destination() {
        return new MacAddress(get64(DESTINATION) >>> 16);
    }

    public MacAddress source() {
        return new MacAddress(get64(SOURCE) >>> 16);
    }

    public boolean isTagged() {
        return get16(TYPE) == TYPE_VLAN;
    }

    public int length() {
        return isTagged() ? LENGTH + VLAN_TAG_LENGTH : LENGTH;
    }

    public int type() {
        return get16(length() - Short.BYTES);
    }

    void write(MacAddress source, MacAddress destination, int type) {
        putMac(DESTINATION, destination);
        putMac(SOURCE, source);
        put16(TYPE, type);
    }

    private void putMac(int field, MacAddress mac) {
        put16(field, (int) (mac.bits() >>> 32));
        put32(field + 2, (int) mac.bits());
    }

    @Override
    public String toString() {
        return String.format("Ethernet %s > %s type 0x%04x", source(), destination(), type());
    }
}
