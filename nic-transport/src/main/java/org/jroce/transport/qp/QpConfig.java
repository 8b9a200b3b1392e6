package org.jroce.transport.qp;

import org.jroce.transport.queue.CompletionRing;

/** What is fixed when a queue pair is created. */
public record QpConfig(
        int protectionDomain,
        CompletionRing sendCq,
        CompletionRing receiveCq,
        int sendDepth,
        int receiveDepth,
        int maxScatterEntries) {}
