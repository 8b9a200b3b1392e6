package org.jroce.verbs.internal.core;

import org.jroce.transport.memory.Region;
import org.jspecify.annotations.Nullable;

/** A protection domain. */
public final class Pd extends VerbsObject {
    public final Context context;
    final int number;

    public Pd(Context context) {
        super("protection domain");
        this.context = context;
        this.number = context.engine.regions().newProtectionDomain();
        use(context);
    }

    /** A parent domain, in the words of libibverbs: it protects the same memory, but its objects are its own. */
    public Pd(Pd shared) {
        super("parent domain");
        this.context = shared.context;
        this.number = shared.number;
        use(shared);
    }

    public @Nullable Region findRegion(int lkey) {
        return context.engine.regions().find(lkey, number);
    }

    public boolean sharesProtectionWith(Pd other) {
        return context.equals(other.context) && number == other.number;
    }
}
