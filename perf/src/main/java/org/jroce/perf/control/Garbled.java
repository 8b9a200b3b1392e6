package org.jroce.perf.control;

import org.jroce.report.RunFailure;

/** Reports a record that is not what its step calls for. */
final class Garbled {
    private Garbled() {}

    static RunFailure record(String expected, byte[] received) {
        StringBuilder shown = new StringBuilder();
        for (byte b : received) {
            // A stranger's bytes must not reach the terminal as they are.
            shown.append(b >= ' ' && b < 0x7F ? Character.toString(b) : String.format("\\x%02x", b));
        }
        return new RunFailure("the handshake is garbled: expected " + expected + ", but the peer sent \"" + shown
                + "\". Is it perftest, running the same test with the same options?");
    }
}
