package org.jroce.run;

import org.jroce.verbs.internal.core.EventType;
import org.jroce.verbs.internal.core.VerbsObject;

/** An object that a program has created and names by a handle, like Linux's {@code ib_uobject}. */
class UserObject implements VerbsObject.Owner {
    static final int PLAIN_HEAP_BYTES = 1024;

    final ClientProcess program;
    final VerbsObject object;
    int handle;

    UserObject(ClientProcess program, VerbsObject object) {
        this.program = program;
        this.object = object;
        object.setOwner(this);
    }

    /** Roughly how much of the resource the object takes. */
    long cost(ResourceLimit what) {
        return what == ResourceLimit.HEAP ? PLAIN_HEAP_BYTES : 0;
    }

    /** Whether destroying the object destroys its users too. Otherwise that fails with EBUSY. */
    boolean destroysUsers() {
        return false;
    }

    /** The program has taken an event about this object. */
    void onEventTaken() {}

    /** Frees what the service keeps for the object. */
    void release() {}

    @Override
    public void onEvent(EventType type, String message) {}

    @Override
    public final void onClosed() {
        program.handles.remove(this);
        release();
    }
}
