package org.jroce.verbs.internal.core;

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
}
