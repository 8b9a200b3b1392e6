package org.jroce.transport.schedule;

import java.util.ArrayList;
import java.util.List;
import org.jroce.core.units.Time;

/**
 * The armed timers, in a binary heap, so that idle QPs cost nothing. A timer wheel would not do: virtual time needs the
 * exact next deadline. Timers due in the same nanosecond fire in no set order, but in the same one on every run.
 */
public final class Timers {
    private final List<Timer> heap = new ArrayList<>();

    /** That of the heap's first timer. Every pass asks for it, and should not have to look there. */
    private long nextDeadlineNs = Time.NEVER;

    public long nextDeadlineNs() {
        return nextDeadlineNs;
    }

    /** Fires the timers that are due, and returns how many. */
    public int expire(long nowNs) {
        int fired = 0;
        while (nextDeadlineNs() <= nowNs) {
            Timer timer = heap.get(0);
            remove(timer);
            timer.action.run();
            fired++;
        }
        return fired;
    }

    void add(Timer timer) {
        heap.add(timer);
        settle(timer, heap.size() - 1);
        nextDeadlineNs = heap.get(0).deadlineNs;
    }

    void remove(Timer timer) {
        Timer last = heap.remove(heap.size() - 1);
        if (last.heapIndex != timer.heapIndex) {
            settle(last, timer.heapIndex);
        }
        timer.heapIndex = Timer.NOT_ARMED;
        nextDeadlineNs = heap.isEmpty() ? Time.NEVER : heap.get(0).deadlineNs;
    }

    /** Moves a hole up or down until the timer fits in it. */
    private void settle(Timer timer, int start) {
        int hole = start;
        while (hole > 0 && heap.get((hole - 1) / 2).deadlineNs > timer.deadlineNs) {
            place(heap.get((hole - 1) / 2), hole);
            hole = (hole - 1) / 2;
        }
        for (int child = earlierChild(hole);
                child < heap.size() && heap.get(child).deadlineNs < timer.deadlineNs;
                child = earlierChild(hole)) {
            place(heap.get(child), hole);
            hole = child;
        }
        place(timer, hole);
    }

    private int earlierChild(int parent) {
        int left = 2 * parent + 1;
        return left + 1 < heap.size() && heap.get(left + 1).deadlineNs < heap.get(left).deadlineNs ? left + 1 : left;
    }

    private void place(Timer timer, int index) {
        heap.set(index, timer);
        timer.heapIndex = index;
    }
}
