package org.jroce.perf.measure;

/** Is told when messages are posted and when they complete. */
public interface MessageObserver {
    MessageObserver NONE = new MessageObserver() {};

    default void onPosting() {}

    /** The peer's first packet has come, which may be long before its first whole message. */
    default void onFirstPacket() {}

    /** This many of our requests have completed, or this many of the peer's messages have arrived. */
    default void onCompleted(int count) {}
}
