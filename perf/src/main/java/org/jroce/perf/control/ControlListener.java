package org.jroce.perf.control;

import java.util.Optional;

/** Accepts the control connections of a server's clients. */
public interface ControlListener extends AutoCloseable {
    /** The next client, if one is there. It does not block. */
    Optional<ControlChannel> poll() throws InterruptedException;

    /** Turns the next client away, if one is there, and returns a line that says so. It does not block. */
    Optional<String> refuseNext(String reason) throws InterruptedException;

    /** "TCP port 18515", for messages. */
    String name();

    @Override
    void close();
}
