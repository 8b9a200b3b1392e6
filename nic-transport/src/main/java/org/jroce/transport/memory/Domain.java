package org.jroce.transport.memory;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** The memory that one protection domain can reach. */
public record Domain(RegionTable regions, int id) {
    public @Nullable Region find(int key) {
        return regions.find(key, id);
    }

    /** For a key that has just been checked. */
    public Region get(int key) {
        return requireNonNull(find(key));
    }
}
