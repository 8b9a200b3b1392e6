package org.jroce.verbs;

/** Which thread runs a device's protocol engine. */
public enum Threading {
    /** A thread of the device's own. The device answers its peers whatever the application is doing. */
    OWN_THREAD,

    /**
     * The application's, inside {@link CompletionQueue#poll}, {@link CompletionQueue#await} and
     * {@link Device#progress}. Between those calls nothing is sent or acknowledged. It is meant for one thread; calls
     * from a second take turns with the first.
     */
    CALLER
}
