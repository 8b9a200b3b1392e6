package org.jroce.perf.plan;

/** Which end sends the requests. */
public enum TestDirection {
    /** The client sends the requests. */
    FORWARD,
    /** The server sends them. The client still connects, and still sends first in the handshake. */
    REVERSED,
    BOTH
}
