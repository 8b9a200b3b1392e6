package org.jroce.fabric.live;

import org.agrona.collections.Long2LongHashMap;

/** The port on which each source MAC address was last seen. */
final class MacTable {
    static final int UNKNOWN = -1;

    private static final int MAX_ADDRESSES = 16_384;
    private static final long GROUP_BIT = 1L << 40;

    private final Long2LongHashMap ports = new Long2LongHashMap(UNKNOWN);

    static boolean isGroup(long address) {
        return (address & GROUP_BIT) != 0;
    }

    void learn(long source, int port) {
        if (ports.size() == MAX_ADDRESSES && !ports.containsKey(source)) {
            ports.clear(); // Hosts that are still there will be learned again from their next frames.
        }
        if (!isGroup(source)) {
            ports.put(source, port);
        }
    }

    int portOf(long destination) {
        return (int) ports.get(destination);
    }
}
