package org.jroce.core.wire;

import org.jroce.core.address.MacAddress;
import org.jspecify.annotations.Nullable;

/** The Ethernet header: two addresses, an optional VLAN tag, and the type of what follows. */
public final class Ethernet extends Header {
    public static final int LENGTH = 14;
    public static final int VLAN_TAG_LENGTH = 4;
    public static final int TYPE_IPV4 = 0x0800;
    public static final int TYPE_IPV6 = 0x86DD;
    public static final int TYPE_ROCE_V1 = 0x8915;
    public static final int TYPE_VLAN = 0x8100;
    public static final int TYPE_MAC_CONTROL = 0x8808;

    private static final int DESTINATION = 0;
    private static final int SOURCE = 6;
    private static final int TYPE = 12;
    private static final int TAG_CONTROL = 14;

    public MacAddress destination() {
        return new MacAddress(destinationBits());
    }

    public long destinationBits() {
        return get64(DESTINATION) >>> 16;
    }

    public long sourceBits() {
        return get64(SOURCE) >>> 16;
    }

    public MacAddress source() {
        return new MacAddress(sourceBits());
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

    /** 0 for a frame that belongs to no VLAN. */
    public int vlanId() {
        return isTagged() ? get16(TAG_CONTROL) & Vlan.ID_MASK : 0;
    }

    public int vlanPriority() {
        return isTagged() ? get16(TAG_CONTROL) >>> Vlan.PRIORITY_SHIFT : 0;
    }

    void write(MacAddress source, MacAddress destination, @Nullable Vlan vlan, int type) {
        putMac(DESTINATION, destination);
        putMac(SOURCE, source);
        if (vlan != null) {
            put16(TYPE, TYPE_VLAN);
            put16(TAG_CONTROL, vlan.tagControl());
        }
        put16(length() - Short.BYTES, type);
    }

    private void putMac(int field, MacAddress mac) {
        put16(field, (int) (mac.bits() >>> 32));
        put32(field + 2, (int) mac.bits());
    }

    @Override
    public String toString() {
        return describe(LENGTH + VLAN_TAG_LENGTH, () -> {
            String tag = isTagged() ? " VLAN " + vlanId() + " priority " + vlanPriority() : "";
            return String.format("Ethernet %s > %s%s type 0x%04x", source(), destination(), tag, type());
        });
    }
}
