package org.jroce.run;

import org.jroce.core.observe.Counter;
import org.jroce.verbs.internal.device.PortEvent;

/** An {@code ibv_context}, which is also where its asynchronous events wait. */
final class Context extends EventSource {
    /** Every QP that a program can hold may fail at once, and then has two events. */
    private static final int MAX_WAITING_EVENTS = 2 * HandleTable.MAX_OBJECTS;

    private final ClientProcess program;

    /** With the numbers of {@code ibv_event_type}. */
    enum Event {
        CQ_ERROR(0),
        QP_FATAL(1),
        QP_REQUEST_ERROR(2),
        QP_ACCESS_ERROR(3),
        PORT_ACTIVE(9),
        PORT_ERROR(10),
        SRQ_LIMIT_REACHED(15),
        QP_LAST_WQE_REACHED(16),
        GID_CHANGE(18);

        private final int code;

        Event(int code) {
            this.code = code;
        }
    }

    Context(ClientProcess program) {
        this.program = program;
    }

    void raise(Event event, Held subject) {
        if (waitingEvents() < MAX_WAITING_EVENTS) {
            raise(subject, event.code, Replies.CmDetails.NONE);
        } else {
            program.adapter.engine.probe().count(Counter.ASYNC_EVENTS_LOST);
            program.tell(
                    "lost events",
                    "an asynchronous event was lost, since " + MAX_WAITING_EVENTS + " have not been taken");
        }
    }

    void onPortEvent(PortEvent event) {
        raise(
                switch (event) {
                    case DOWN -> Event.PORT_ERROR;
                    case UP -> Event.PORT_ACTIVE;
                    case ADDRESSES_CHANGED -> Event.GID_CHANGE;
                },
                this);
    }

    @Override
    Context context() {
        return this;
    }
}
