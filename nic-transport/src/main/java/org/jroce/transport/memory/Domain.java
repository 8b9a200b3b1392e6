package org.jroce.transport.memory;

import org.jspecify.annotations.Nullable;

/** The memory that one protection domain can reach. */
public record Domain(RegionTable regions, int id) {
    public @Nullable Region find(int key) {
        return regions.find(key, id);
    }
}
