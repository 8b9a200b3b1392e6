package org.jroce.run;

import org.jroce.core.observe.Counter;
import org.jroce.verbs.internal.core.Context;
import org.jroce.verbs.internal.core.EventType;

/** An {@code ibv_context}, which is also where its asynchronous events wait. */
final class UserContext extends EventChannel {
    /** Every QP that a program can hold may fail at once, and then has two events. */
    private static final int MAX_WAITING_EVENTS = 2 * HandleTable.MAX_OBJECTS;

    UserContext(ClientProcess program) {
        super(program, program.device.newContext());
    }

    static UserContext of(Context context) {
        return (UserContext) context.owner();
    }

    void raise(EventType type, UserObject subject) {
        if (type == EventType.QP_SEND_ERR) {
            return; // In libibverbs only the completion reports this.
        }
        if (waitingEvents() < MAX_WAITING_EVENTS) {
            raise(subject, type.code(), Replies.CmDetails.NONE);
        } else {
            program.device.engine.probe().count(Counter.ASYNC_EVENTS_LOST);
            program.tell(
                    "lost events",
                    "an asynchronous event was lost, since " + MAX_WAITING_EVENTS + " have not been taken");
        }
    }
}
