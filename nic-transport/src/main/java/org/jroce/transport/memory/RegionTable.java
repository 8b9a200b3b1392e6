package org.jroce.transport.memory;

import java.util.random.RandomGenerator;
import org.agrona.BitUtil;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** A device's regions by key. Every packet looks its key up afresh, so a deregistered region is never touched again. */
public final class RegionTable {
    private static final int PAGE_BYTES = 4096;

    private final Int2ObjectHashMap<Region> byKey = new Int2ObjectHashMap<>();
    private final RandomGenerator random;

    /** Addresses are made up, so that they tell a peer nothing about this process, and a seed replays them. */
    private long nextAddress = 1L << 32;

    private int lastProtectionDomain;

    /** One packet looks the same key up more than once, and so does the next. */
    private @Nullable Region lastFound;

    public RegionTable(RandomGenerator random) {
        this.random = random;
    }

    /** A number that no other protection domain of the device has. */
    public int newProtectionDomain() {
        return ++lastProtectionDomain;
    }

    public Region register(int protectionDomain, int rights, Memory memory) {
        Region region = register(protectionDomain, rights, nextAddress, memory);
        nextAddress += BitUtil.align(memory.lengthBytes(), (long) PAGE_BYTES) + PAGE_BYTES;
        return region;
    }

    /** At an address of the caller's choice, since a C program names memory by its pointers. */
    public Region register(int protectionDomain, int rights, long address, Memory memory) {
        int key;
        do {
            key = random.nextInt();
        } while (key == 0 || byKey.containsKey(key));
        Region region = new Region(key, protectionDomain, rights, address, memory);
        byKey.put(key, region);
        return region;
    }

    /** Puts a region in the place of the one that has its key. */
    public void replace(Region region) {
        byKey.replace(region.key(), region);
        lastFound = null;
    }

    public void deregister(Region region) {
        byKey.remove(region.key());
        lastFound = null;
    }

    /** Null for a key of another protection domain, as for one that does not exist. */
    public @Nullable Region find(int key, int protectionDomain) {
        Region region = lastFound != null && lastFound.key() == key ? lastFound : byKey.get(key);
        lastFound = region;
        return region != null && region.protectionDomain() == protectionDomain ? region : null;
    }
}
