package org.jroce.verbs.internal.core;

import org.jroce.transport.memory.Memory;
import org.jroce.transport.memory.Region;
import org.jroce.transport.memory.RegionTable;

/** A memory region. */
public final class Mr extends VerbsObject {
    private final RegionTable table;
    private Pd pd;
    private Region region;

    /** Registers the memory at an address that the device chooses. */
    public Mr(Pd pd, int rights, Memory memory) {
        this(pd, pd.context.engine.regions().register(pd.number, rights, memory));
    }

    public Mr(Pd pd, int rights, long address, Memory memory) {
        this(pd, pd.context.engine.regions().register(pd.number, rights, address, memory));
    }

    public Mr(Pd pd, int rights, long address, int key, Memory memory) {
        this(pd, pd.context.engine.regions().register(new Region(key, pd.number, rights, address, memory)));
    }

    private Mr(Pd pd, Region region) {
        super("memory region");
        this.table = pd.context.engine.regions();
        this.pd = pd;
        this.region = region;
        use(pd);
    }

    public Region region() {
        return region;
    }

    public boolean hasWindows() {
        return table.windows().isAnyBoundTo(region);
    }

    /** The key stays the same, since peers have it. */
    public void reregister(Pd newPd, int rights, long address, Memory memory) {
        if (!newPd.context.equals(pd.context)) {
            throw new IllegalArgumentException("the protection domain belongs to another device");
        }
        if (hasWindows()) {
            throw new IllegalStateException("a memory window is bound to the region");
        }
        region = new Region(region.key(), newPd.number, rights, address, memory);
        table.replace(region);
        stopUsing(pd);
        use(newPd);
        pd = newPd;
    }

    @Override
    protected void release() {
        table.deregister(region);
    }
}
