package org.jroce.check;

import java.net.InetAddress;
import java.util.List;
import org.jroce.verbs.internal.device.Port;

/** This end's port, and a way to run perftest at the other. */
public interface Testbed {
    /** Called once for each run of the peer's perftest, before {@link #start}. */
    Port port();

    /** The peer's RoCE address. No frame is sent to any other. */
    InetAddress peer();

    /** Where the peer's perftest is reached by TCP. */
    default InetAddress peerForHandshake() {
        return peer();
    }

    /** Where the peer's perftest reaches this end by TCP. */
    InetAddress ownForHandshake();

    /** @param arguments the first is a test's name, such as {@code write_bw} */
    PeerProgram start(List<String> arguments);

    /** A perftest that runs at the peer. Closing this object kills it. */
    interface PeerProgram extends AutoCloseable {
        boolean hasEnded();

        /** The end of what it has printed. */
        String output();

        @Override
        void close();
    }
}
