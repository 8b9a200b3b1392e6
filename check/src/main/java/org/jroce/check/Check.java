package org.jroce.check;

import java.util.List;

/** One rule of the protocol, and the code that tests whether a peer follows it. */
public record Check(String name, String rule, PeerRole peer, int queuePairs, Procedure procedure) {
    /** Exchanges packets with the peer, on QPs that no other check uses. */
    public interface Procedure {
        Judgement run(List<ScriptedQp> qps) throws InterruptedException;
    }
}
