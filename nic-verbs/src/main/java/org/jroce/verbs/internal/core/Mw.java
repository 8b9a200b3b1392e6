package org.jroce.verbs.internal.core;

import org.jroce.transport.memory.Window;

/** A memory window. Work requests bind and invalidate it. */
public final class Mw extends VerbsObject {
    public final Window window;

    private final Pd pd;

    public Mw(Pd pd, boolean isType2) {
        super("memory window");
        this.pd = pd;
        this.window = pd.context.engine.regions().allocateWindow(pd.number, isType2);
        use(pd);
    }

    @Override
    protected void release() {
        pd.context.engine.regions().windows().remove(window);
    }
}
