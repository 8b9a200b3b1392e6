package org.jroce.transport.engine;

/** The rings through which other processes post work requests. The engine calls these methods on its own thread. */
public interface ExternalPosts {
    /** Hands each new record to {@link Engine#post}, and returns how many there were. */
    int takePosts();

    /** Finishes the copies to the processes' memory that were deferred, and forgets the bytes that were read ahead. */
    void afterPass();

    /** Asks each process to ring its doorbell when it next posts. Returns false if a post is there already. */
    boolean beforeSleep();

    /** Tells the processes that they need not ring their doorbells. */
    void afterSleep();
}
