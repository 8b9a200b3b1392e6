package org.jroce.fabric.clock;

/** Something that happens at a point in virtual time. An event is reused, and is queued at most once. */
public abstract class Event {
    static final int NOT_SCHEDULED = -1;

    int heapIndex = NOT_SCHEDULED;

    public static Event of(Runnable action) {
        return new Event() {
            @Override
            protected void fire() {
                action.run();
            }
        };
    }

    protected abstract void fire();
}
