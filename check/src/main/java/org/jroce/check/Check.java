package org.jroce.check;

import java.util.List;

/** One rule, and how to find out whether a peer keeps it. */
public record Check(String name, String rule, PeerRole peer, int queuePairs, Body body) {
    /** Talks to the peer over QPs of its own. */
    public interface Body {
        Judgement run(List<Conversation> qps) throws InterruptedException;
    }
}
