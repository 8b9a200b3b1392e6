package org.jroce.transport.memory;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * The memory that one protection domain can reach.
 *
 * @param qpn of the QP that does the reaching, since a window may be tied to one; 0 for a shared receive queue
 */
public record Domain(RegionTable regions, int id, int qpn) {
    public Domain(RegionTable regions, int id) {
        this(regions, id, 0);
    }

    /** An L_Key names a region. */
    public @Nullable Region find(int lkey) {
        return regions.find(lkey, id);
    }

    /** An R_Key names a region or a window. */
    public @Nullable KeyedMemory findRemote(int rkey) {
        Region region = find(rkey);
        return region != null ? region : regions.windows().find(this, rkey);
    }

    /** For an R_Key that has just been checked. */
    public KeyedMemory get(int rkey) {
        return requireNonNull(findRemote(rkey));
    }
}
