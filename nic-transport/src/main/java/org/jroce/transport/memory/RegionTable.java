package org.jroce.transport.memory;

import java.util.random.RandomGenerator;
import org.agrona.BitUtil;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** A device's regions by key. Every packet looks its key up afresh, so a deregistered region is never touched again. */
public final class RegionTable {
    private static final int PAGE_BYTES = 4096;

    private final Int2ObjectHashMap<Region> byKey = new Int2ObjectHashMap<>();
    private final WindowTable windows = new WindowTable();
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
        return register(new Region(newKey(), protectionDomain, rights, address, memory));
    }

    /** Under a key of the caller's choice too, for a peer that cannot be told one. */
    public Region register(Region region) {
        if (isTaken(region.key())) {
            throw new IllegalArgumentException(String.format("the R_Key 0x%x is in use", region.key()));
        }
        byKey.put(region.key(), region);
        return region;
    }

    public Window allocateWindow(int protectionDomain, boolean isType2) {
        int key;
        do {
            key = newKey();
        } while (Keys.withEachTag(key).anyMatch(byKey::containsKey));
        return windows.add(new Window(key, protectionDomain, isType2));
    }

    public WindowTable windows() {
        return windows;
    }

    private int newKey() {
        int key;
        do {
            key = random.nextInt();
        } while (key == 0 || isTaken(key));
        return key;
    }

    private boolean isTaken(int key) {
        return byKey.containsKey(key) || windows.hasIndexOf(key);
    }

    /** Puts a region in the place of the one that has its key, to which no window may be bound. */
    public void replace(Region region) {
        byKey.replace(region.key(), region);
        lastFound = null;
    }

    public void deregister(Region region) {
        windows.unbindAllFrom(region);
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
