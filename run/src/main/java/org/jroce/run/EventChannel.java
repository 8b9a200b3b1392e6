package org.jroce.run;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jroce.linux.process.ReadyFlag;
import org.jroce.linux.sys.Descriptor;
import org.jroce.verbs.internal.core.VerbsObject;

/** Events that wait for the program, behind a descriptor that is readable while there are any. */
class EventChannel extends UserObject {
    private final ReadyFlag flag = new ReadyFlag();
    private final Deque<QueuedEvent> events = new ArrayDeque<>();

    private record QueuedEvent(UserObject subject, int type, Replies.CmDetails details) {}

    EventChannel(ClientProcess program, VerbsObject object) {
        super(program, object);
    }

    final Descriptor descriptor() {
        return flag.readingEnd();
    }

    final int waitingEvents() {
        return events.size();
    }

    final void raise(UserObject subject, int type, Replies.CmDetails details) {
        if (!object.isClosed()) {
            events.addLast(new QueuedEvent(subject, type, details));
            flag.set(true);
        }
    }

    final Replies.TakenEvent take() {
        QueuedEvent event = events.pollFirst();
        flag.set(!events.isEmpty());
        if (event == null) {
            return new Replies.TakenEvent(0, 0, Replies.CmDetails.NONE);
        }
        event.subject.onEventTaken();
        return new Replies.TakenEvent(event.subject.handle, event.type, event.details);
    }

    /** Removes an object's events, because a program must never get an event for something that it has destroyed. */
    final void withdraw(UserObject subject) {
        if (events.removeIf(event -> event.subject.equals(subject))) {
            flag.set(!events.isEmpty());
        }
    }

    final void handOver(UserObject subject, EventChannel to) {
        events.stream()
                .filter(event -> event.subject.equals(subject))
                .forEach(event -> to.raise(subject, event.type, event.details));
        withdraw(subject);
    }

    @Override
    final long cost(ResourceLimit what) {
        return what == ResourceLimit.DESCRIPTORS ? 2 : super.cost(what);
    }

    /** Closing a context or an event channel frees all that is left in it, as it does under Linux. */
    @Override
    final boolean destroysUsers() {
        return true;
    }

    @Override
    final void release() {
        events.clear();
        flag.close();
    }
}
