package org.jroce.verbs;

import org.jroce.transport.memory.Keys;
import org.jroce.verbs.internal.core.Mw;

/**
 * A key for part of a region, which a work request grants and takes back. Closing the window or its region takes it
 * back too. One thread at a time may bind it.
 */
public final class MemoryWindow extends Resource {
    /** The two types of the specification. */
    public enum WindowType {
        /** It serves every QP of its protection domain. A bind replaces the last, and one of no bytes ends it. */
        TYPE_1,
        /** It serves only the QP that bound it, until either end invalidates its key. */
        TYPE_2
    }

    private volatile int key;

    MemoryWindow(Device device, Mw mw) {
        super(device.driver, mw);
        this.key = mw.window.key();
    }

    /** The R_Key of the last {@link SendRequest#bind}. It works once that request has had its turn. */
    public int remoteKey() {
        return key;
    }

    int nextKey() {
        requireOpen();
        int next = Keys.next(key);
        key = next;
        return next;
    }
}
