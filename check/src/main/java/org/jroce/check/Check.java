package org.jroce.check;

import java.util.List;
import java.util.Set;

/** One rule of the protocol, and the code that tests whether a peer follows it. */
public record Check(String name, String rule, PeerRole peer, int queuePairs, Procedure procedure) {

    /** What it needs of a bare core, besides the operation and the role. */
    Set<String> needs() {
        return procedure instanceof Trace.Steps steps ? steps.needs(peer) : Set.of(CoreFeatures.CNP);
    }

    boolean measuresRate() {
        return peer.endless() || name.equals(CnpChecks.INTERVAL);
    }

    /** Exchanges packets with the peer, on QPs that no other check uses. */
    public interface Procedure {
        Judgement run(List<ScriptedQp> qps) throws InterruptedException;
    }
}
