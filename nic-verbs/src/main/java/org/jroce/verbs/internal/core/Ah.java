package org.jroce.verbs.internal.core;

import org.jroce.core.wire.Route;

/** An address handle. */
public final class Ah extends VerbsObject {
    public final Pd pd;
    /** A work request names the handle by this number. */
    public final int number;

    public Ah(Pd pd, Route route, int trafficClass) {
        super("address handle");
        this.pd = pd;
        this.number = pd.context.engine.addAddressVector(pd.number, route, trafficClass);
        use(pd);
    }

    @Override
    protected void release() {
        pd.context.engine.addressVectors().remove(number);
    }
}
