package org.jroce.verbs.internal.service;

import org.jroce.core.observe.Counter;

/** An {@code ibv_context}, which is also where its asynchronous events wait. */
final class Context extends EventSource {
    private final Adapter adapter;

    /** With the numbers of {@code ibv_event_type}. */
    enum Event {
        CQ_ERROR(0),
        QP_FATAL(1),
        QP_REQUEST_ERROR(2),
        QP_ACCESS_ERROR(3),
        SRQ_LIMIT_REACHED(15),
        QP_LAST_WQE_REACHED(16);

        private final int code;

        Event(int code) {
            this.code = code;
        }
    }

    Context(Adapter adapter) {
        this.adapter = adapter;
    }

    void raise(Event event, Held subject) {
        if (waitingEvents() < adapter.limits.events()) {
            raise(subject, new Message().put(event.code));
        } else {
            adapter.engine.probe().count(Counter.ASYNC_EVENTS_LOST);
        }
    }

    @Override
    Context context() {
        return this;
    }
}
