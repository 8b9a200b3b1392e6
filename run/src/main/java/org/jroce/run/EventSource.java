package org.jroce.run;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jroce.linux.process.ReadyFlag;
import org.jroce.linux.sys.Descriptor;

/** Events that wait to be taken, behind a descriptor that is readable while there are any. */
abstract class EventSource extends Held {
    private final ReadyFlag flag = new ReadyFlag();
    private final Deque<Event> events = new ArrayDeque<>();

    private record Event(Held subject, Message body) {}

    final Descriptor descriptor() {
        return flag.readingEnd();
    }

    final int waitingEvents() {
        return events.size();
    }

    final void raise(Held subject, Message body) {
        if (!isReleased) {
            events.addLast(new Event(subject, body));
            flag.set(true);
        }
    }

    /** The reply is whether there was one, and then its subject's handle and its body. */
    final void take(Message reply) {
        Event event = events.pollFirst();
        flag.set(!events.isEmpty());
        if (event == null) {
            reply.put(0);
        } else {
            reply.put(1, event.subject.handle).put(event.body);
            event.subject.onEventTaken();
        }
    }

    /** A program must never get an event for something that it has destroyed. */
    final void withdraw(Held subject) {
        if (events.removeIf(event -> event.subject.equals(subject))) {
            flag.set(!events.isEmpty());
        }
    }

    final void handOver(Held subject, EventSource to) {
        events.stream().filter(event -> event.subject.equals(subject)).forEach(event -> to.raise(subject, event.body));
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
