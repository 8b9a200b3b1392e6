package org.jroce.run;

import org.jroce.core.cm.PrivateData;
import org.jroce.core.wire.Bth;
import org.jspecify.annotations.Nullable;

/**
 * An {@code rdma_conn_param}.
 *
 * @param qp the one that {@code rdma_create_qp} made, or null if the program moves its QP through the states itself
 */
record ConnectParameters(
        @Nullable HostedQp qp,
        int qpn,
        boolean usesSrq,
        int responderResources,
        int initiatorDepth,
        int retries,
        int rnrRetries,
        PrivateData privateData) {
    private static final int AS_MANY_AS_POSSIBLE = 255;
    private static final int MOST_RETRIES = 7;

    static ConnectParameters from(ClientProcess program, Requests.ConnParam given) {
        HostedQp qp = program.holdings.getOptional(given.qp(), HostedQp.class);
        int qpn = ErrnoException.upTo("qp_num", given.qpn(), Bth.MAX_QPN);
        int mostReads = program.adapter.limits.readsAndAtomics();
        return new ConnectParameters(
                qp,
                qp == null ? qpn : qp.qp.qpn(),
                qp == null ? given.usesSrq() : !qp.qp.ownsReceiveQueue(),
                reads("responder_resources", given.responderResources(), mostReads),
                reads("initiator_depth", given.initiatorDepth(), mostReads),
                Math.min(ErrnoException.upTo("retry_count", given.retries(), 255), MOST_RETRIES),
                Math.min(ErrnoException.upTo("rnr_retry_count", given.rnrRetries(), 255), MOST_RETRIES),
                given.privateData());
    }

    /** For the time before the program has given any. */
    static ConnectParameters defaults(Adapter adapter) {
        int mostReads = adapter.limits.readsAndAtomics();
        return new ConnectParameters(
                null, 0, false, mostReads, mostReads, MOST_RETRIES, MOST_RETRIES, PrivateData.NONE);
    }

    private static int reads(String name, long wanted, int most) {
        return wanted == AS_MANY_AS_POSSIBLE ? most : ErrnoException.upTo(name, wanted, most);
    }
}
