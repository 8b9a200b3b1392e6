package org.jroce.fabric.clock;

import java.util.ArrayList;
import java.util.List;

/** What one partition has for another. The receiving partition takes it between two windows, on its own thread. */
public final class Mailbox {
    private final Partition from;
    private final List<Runnable> actions = new ArrayList<>();
    private final Runnable notice;

    Mailbox(Partition from, Partition to) {
        this.from = from;
        this.notice = () -> to.expect(this);
    }

    /** The action may touch the receiving partition's nodes. It runs at once if no window is under way. */
    public void post(Runnable action) {
        if (!from.isBesideOthers()) {
            action.run();
            return;
        }
        if (actions.isEmpty()) {
            from.runExclusively(notice);
        }
        actions.add(action);
    }

    void empty() {
        for (int i = 0; i < actions.size(); i++) {
            actions.get(i).run();
        }
        actions.clear();
    }
}
