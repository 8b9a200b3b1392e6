package org.jroce.transport.engine;

/** Programs in other processes, each with a ring of posts of its own. The engine calls this on its own thread. */
public interface ExternalPosts {
    /** Hands what they have posted to {@link Engine#post}. Returns how many records there were. */
    int takePosts();

    /** Finishes the copies that were put off, and forgets what was read ahead. */
    void afterPass();

    /** Asks them to ring when they next post. Returns false if a post is there already. */
    boolean beforeSleep();

    void afterSleep();
}
