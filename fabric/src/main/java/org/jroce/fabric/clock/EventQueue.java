package org.jroce.fabric.clock;

import java.util.Arrays;
import org.jroce.core.units.Time;
import org.jspecify.annotations.Nullable;

/**
 * A virtual clock and its pending events, in a heap with four children to a node. Events with the same time fire in an
 * order that is unspecified, but the same on every run.
 */
public final class EventQueue {
    public static final long PS_PER_NS = 1000;

    private static final int CHILDREN = 4;

    /** For the clock of one node: its partition, and its event among that partition's turns. */
    private final @Nullable Partition partition;

    private final @Nullable Event turn;

    private long[] timesPs = new long[CHILDREN];
    private Event[] events = new Event[CHILDREN];
    private int size;
    private long nowPs;

    /** The firing event stays at the top of the heap, since most reschedule themselves. This is its next time. */
    private long againPs;

    private boolean firing;

    public EventQueue() {
        this(null, null);
    }

    EventQueue(@Nullable Partition partition, @Nullable Event turn) {
        this.partition = partition;
        this.turn = turn;
    }

    public static long toPs(long ns) {
        return ns >= Time.NEVER / PS_PER_NS ? Time.NEVER : ns * PS_PER_NS;
    }

    public long nowPs() {
        return nowPs;
    }

    public long nowNs() {
        return nowPs / PS_PER_NS;
    }

    public long nextPs() {
        return size == 0 ? Time.NEVER : timesPs[0];
    }

    /** Replaces the event's time, if it had one. A time that has passed means now, and {@link Time#NEVER} cancels. */
    public void schedule(Event event, long atPs) {
        long timePs = Math.max(atPs, nowPs);
        int index = event.heapIndex;
        if (index == 0 && firing) {
            againPs = timePs;
        } else if (index == Event.NOT_SCHEDULED) {
            if (timePs != Time.NEVER) {
                makeRoom();
                moveUp(event, timePs, size++);
            }
        } else if (timePs != timesPs[index]) {
            move(index, timePs);
        }
        if (!firing && event.heapIndex == 0 && partition != null && turn != null) {
            partition.turns.schedule(turn, timePs);
        }
    }

    /** A node's clock stands still between its turns, so call this before acting on the node from outside. */
    public void catchUp() {
        nowPs = partition == null ? nowPs : Math.max(nowPs, partition.turns.nowPs);
    }

    /**
     * Runs an action of this node that touches nodes of other partitions. If those may be running, it waits for the end
     * of the window. That is still before anything that this node sends from now on can reach them.
     */
    public void runExclusively(Runnable action) {
        if (partition == null) {
            action.run();
        } else {
            partition.runExclusively(action);
        }
    }

    /** Null if the other clock is in the same partition. */
    public @Nullable Mailbox mailboxTo(EventQueue other) {
        return partition == null || other.partition == null || partition.equals(other.partition)
                ? null
                : partition.mailboxTo(other.partition);
    }

    public void at(long atNs, Runnable action) {
        schedule(Event.of(action), toPs(atNs));
    }

    public void runUntil(long endPs) {
        while (nextPs() <= endPs) {
            fireNext();
        }
        nowPs = Math.max(nowPs, endPs);
    }

    void fireNext() {
        nowPs = timesPs[0];
        againPs = Time.NEVER;
        firing = true;
        events[0].fire();
        firing = false;
        move(0, againPs);
    }

    private void move(int index, long newPs) {
        Event event = events[index];
        long timePs = newPs;
        if (timePs == Time.NEVER) {
            event.heapIndex = Event.NOT_SCHEDULED;
            if (index == --size) {
                return;
            }
            event = events[size];
            timePs = timesPs[size];
        }
        if (timePs < timesPs[index]) {
            moveUp(event, timePs, index);
        } else {
            moveDown(event, timePs, index);
        }
    }

    private void moveUp(Event event, long timePs, int start) {
        int hole = start;
        while (hole > 0 && timesPs[(hole - 1) / CHILDREN] > timePs) {
            int parent = (hole - 1) / CHILDREN;
            place(events[parent], timesPs[parent], hole);
            hole = parent;
        }
        place(event, timePs, hole);
    }

    private void moveDown(Event event, long timePs, int start) {
        int hole = start;
        for (int first = CHILDREN * hole + 1; first < size; first = CHILDREN * hole + 1) {
            int earliest = first;
            long earliestPs = timesPs[first];
            for (int child = first + 1; child < Math.min(first + CHILDREN, size); child++) {
                // The mask is all ones if the child is earlier. A branch here would be mispredicted half of the time.
                long earlier = (timesPs[child] - earliestPs) >> (Long.SIZE - 1);
                earliest += (child - earliest) & (int) earlier;
                earliestPs += (timesPs[child] - earliestPs) & earlier;
            }
            if (earliestPs >= timePs) {
                break;
            }
            place(events[earliest], earliestPs, hole);
            hole = earliest;
        }
        place(event, timePs, hole);
    }

    private void place(Event event, long timePs, int index) {
        events[index] = event;
        timesPs[index] = timePs;
        event.heapIndex = index;
    }

    private void makeRoom() {
        if (size == events.length) {
            events = Arrays.copyOf(events, 2 * size);
            timesPs = Arrays.copyOf(timesPs, 2 * size);
        }
    }
}
