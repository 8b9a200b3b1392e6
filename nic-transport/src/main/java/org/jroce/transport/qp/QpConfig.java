package org.jroce.transport.qp;

import java.util.function.BiConsumer;
import org.jroce.core.wire.Service;
import org.jroce.transport.queue.CompletionRing;
import org.jroce.transport.queue.QueueShape;
import org.jroce.transport.queue.ReceiveQueue;
import org.jspecify.annotations.Nullable;

/**
 * What is fixed when a queue pair is created.
 *
 * @param sharedReceives null for a QP with a receive queue of its own
 * @param xrcDomain null unless the QP is the target end of an XRC connection
 * @param onFailure is given the reason when the QP fails by itself
 */
public record QpConfig(
        Service service,
        int protectionDomain,
        CompletionRing sendCq,
        CompletionRing receiveCq,
        QueueShape sendShape,
        QueueShape receiveShape,
        @Nullable ReceiveQueue sharedReceives,
        @Nullable XrcSrqTable xrcDomain,
        BiConsumer<FailureCause, String> onFailure) {}
