package org.jroce.fabric.clock;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Some nodes that take turns on one thread. Nothing can reach a node faster than the delay of its shortest cable, so a
 * node may run ahead of the others by that delay. The node then handles many frames while its state is in the
 * processor's cache. This can change only the order of events that have the same time.
 */
final class Partition {
    final EventQueue turns = new EventQueue();

    /** No node runs beyond this. */
    private long limitPs;

    private final List<Runnable> postponed = new ArrayList<>();
    private final Map<Partition, Mailbox> outgoing = new HashMap<>();
    private final List<Mailbox> incoming = new ArrayList<>();
    private boolean isBesideOthers;

    EventQueue addClock(long leadPs) {
        return new Turn(leadPs).clock;
    }

    /** Returns how many turns were taken. */
    int run(long untilPs, int maxTurns) {
        limitPs = untilPs;
        int taken = 0;
        for (; taken < maxTurns && turns.nextPs() <= limitPs; taken++) {
            turns.fireNext();
        }
        return taken;
    }

    void stopAt(long timePs) {
        limitPs = timePs;
    }

    /** Runs all the way, while other partitions may be running too. */
    int runBesideOthers(long untilPs) {
        isBesideOthers = true;
        int taken = run(untilPs, Integer.MAX_VALUE);
        turns.runUntil(untilPs);
        isBesideOthers = false;
        return taken;
    }

    boolean isBesideOthers() {
        return isBesideOthers;
    }

    Mailbox mailboxTo(Partition other) {
        return outgoing.computeIfAbsent(other, to -> new Mailbox(this, to));
    }

    void expect(Mailbox mailbox) {
        incoming.add(mailbox);
    }

    /** Returns how many mailboxes had something. */
    int takeMail() {
        int count = incoming.size();
        incoming.forEach(Mailbox::empty);
        incoming.clear();
        return count;
    }

    void runExclusively(Runnable action) {
        if (isBesideOthers) {
            postponed.add(action);
        } else {
            action.run();
        }
    }

    /** No partition may be running. */
    void runPostponed() {
        for (int i = 0; i < postponed.size(); i++) {
            postponed.get(i).run();
        }
        postponed.clear();
    }

    private final class Turn extends Event {
        private final EventQueue clock = new EventQueue(Partition.this, this);
        private final long leadPs;

        Turn(long leadPs) {
            this.leadPs = leadPs;
        }

        @Override
        protected void fire() {
            long untilPs = Math.min(turns.nowPs() + leadPs, limitPs);
            while (clock.nextPs() <= untilPs) {
                clock.fireNext();
            }
            turns.schedule(this, clock.nextPs());
        }
    }
}
