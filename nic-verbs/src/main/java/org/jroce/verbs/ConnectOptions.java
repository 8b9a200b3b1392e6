package org.jroce.verbs;

import org.jroce.core.wire.PathMtu;
import org.jroce.transport.qp.RetryPolicy;

/** How a {@link QueuePair} talks to its peer. The defaults are perftest's. Immutable. */
public final class ConnectOptions {
    final int remoteRights;
    final int pathMtuBytes;
    final int trafficClass;
    final int rnrTimerCode;
    final RetryPolicy retryPolicy;

    private ConnectOptions(Builder builder) {
        remoteRights = builder.remoteRights;
        pathMtuBytes = builder.pathMtuBytes;
        trafficClass = builder.trafficClass;
        rnrTimerCode = builder.rnrTimerCode;
        retryPolicy = new RetryPolicy(builder.ackTimeoutCode, builder.retries, builder.rnrRetries);
    }

    public static ConnectOptions defaults() {
        return builder().build();
    }

    public static Builder builder() {
        return new Builder();
    }

    /** Each setter throws {@link IllegalArgumentException} for a value out of range. */
    public static final class Builder {
        private int remoteRights = Access.rightsOf(Access.values());
        private int pathMtuBytes;
        private int trafficClass;
        private int ackTimeoutCode = 14;
        private int retries = 7;
        private int rnrRetries = RetryPolicy.RNR_FOR_EVER;
        private int rnrTimerCode = 12;

        private Builder() {}

        /** What the peer may do through this QP. By default anything that a region allows. */
        public Builder access(Access... access) {
            this.remoteRights = Access.rightsOf(access);
            return this;
        }

        /** The payload bytes per packet, which both ends must agree on. The default is {@link Device#pathMtu}. */
        public Builder pathMtu(int bytes) {
            this.pathMtuBytes = PathMtu.require(bytes);
            return this;
        }

        /** DSCP times four, plus the ECN bits. Under DCQCN those are ECT(0) whatever is given. The default is 0. */
        public Builder trafficClass(int trafficClass) {
            this.trafficClass = Check.range("the traffic class", trafficClass, 0, 255);
            return this;
        }

        /** Resend after 4.096 us times two to this power; 0 never does. The default is 14, about 67 ms. */
        public Builder ackTimeout(int code) {
            this.ackTimeoutCode = Check.range("the ACK timeout code", code, 0, 31);
            return this;
        }

        /** Resends without progress before giving up, at most and by default 7. */
        public Builder retries(int count) {
            this.retries = Check.range("the retry count", count, 0, 7);
            return this;
        }

        /** Resends to a receiver that is not ready. The default, 7, means without limit. */
        public Builder rnrRetries(int count) {
            this.rnrRetries = Check.range("the RNR retry count", count, 0, 7);
            return this;
        }

        /** The wait that our RNR NAKs ask for, in the specification's code. The default, 12, is 0.64 ms. */
        public Builder rnrTimer(int code) {
            this.rnrTimerCode = Check.range("the RNR timer code", code, 0, 31);
            return this;
        }

        public ConnectOptions build() {
            return new ConnectOptions(this);
        }
    }
}
