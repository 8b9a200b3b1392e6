package org.jroce.run;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jroce.linux.process.ReadyFlag;
import org.jroce.linux.sys.Descriptor;

/** Events that wait to be taken, behind a descriptor that is readable while there are any. */
abstract class EventSource extends Held {
    private final ReadyFlag flag = new ReadyFlag();
    private final Deque<Event> events = new ArrayDeque<>();

    private record Event(Held subject, int type, Replies.CmDetails details) {}

    final Descriptor descriptor() {
        return flag.readingEnd();
    }

    final int waitingEvents() {
        return events.size();
    }

    final void raise(Held subject, int type, Replies.CmDetails details) {
        if (!isReleased) {
            events.addLast(new Event(subject, type, details));
            flag.set(true);
        }
    }

    final Replies.TakenEvent take() {
        Event event = events.pollFirst();
        flag.set(!events.isEmpty());
        if (event == null) {
            return new Replies.TakenEvent(0, 0, Replies.CmDetails.NONE);
        }
        event.subject.onEventTaken();
        return new Replies.TakenEvent(event.subject.handle, event.type, event.details);
    }

    /** A program must never get an event for something that it has destroyed. */
    final void withdraw(Held subject) {
        if (events.removeIf(event -> event.subject.equals(subject))) {
            flag.set(!events.isEmpty());
        }
    }

    final void handOver(Held subject, EventSource to) {
        events.stream()
                .filter(event -> event.subject.equals(subject))
                .forEach(event -> to.raise(subject, event.type, event.details));
        withdraw(subject);
    }

    @Override
    final long cost(ResourceLimit what) {
        return what == ResourceLimit.DESCRIPTORS ? 2 : super.cost(what);
    }

    @Override
    final void release() {
        events.clear();
        flag.close();
    }
}
