package org.jroce.verbs;

import static java.util.Objects.requireNonNull;

import org.jroce.core.cm.PrivateData;
import org.jroce.core.cm.Req;
import org.jroce.core.wire.PathMtu;
import org.jroce.transport.rc.RequesterPolicy;
import org.jroce.transport.rc.ResponderPolicy;
import org.jroce.verbs.internal.core.Arguments;

/** How a {@link QueuePair} talks to its peer. A UC QP heeds only the access, the path MTU and the path. Immutable. */
public final class ConnectOptions {
    final int remoteRights;
    private final int pathMtuBytes;
    final PathOptions path;
    final ResponderPolicy responderPolicy;
    final RequesterPolicy requesterPolicy;
    final Req.Retransmission retransmission;
    final PrivateData privateData;

    private ConnectOptions(Builder builder) {
        remoteRights = builder.remoteRights;
        pathMtuBytes = builder.pathMtuBytes;
        path = builder.path;
        retransmission = new Req.Retransmission(builder.cmTimeoutCode, builder.cmRetries);
        privateData = builder.privateData;
        responderPolicy = new ResponderPolicy(
                builder.rnrTimerCode, builder.responderResources, builder.resumedRead == ResumedRead.RESTARTS);
        requesterPolicy = new RequesterPolicy(
                builder.ackTimeoutCode, builder.retries, builder.rnrRetries, builder.initiatorDepth);
    }

    int pathMtuOn(Device device) {
        if (pathMtuBytes > device.pathMtu()) {
            throw new IllegalArgumentException(
                    "a path MTU of " + pathMtuBytes + " is more than the " + device.pathMtu() + " of " + device.name());
        }
        return pathMtuBytes == 0 ? device.pathMtu() : pathMtuBytes;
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
        private PathOptions path = PathOptions.defaults();
        private int initiatorDepth = 16;
        private int responderResources = 16;
        private ResumedRead resumedRead = ResumedRead.RESTARTS;
        private int ackTimeoutCode = 14;
        private int retries = 7;
        private int rnrRetries = RequesterPolicy.RNR_FOR_EVER;
        private int rnrTimerCode = 12;
        private int cmTimeoutCode = 17;
        private int cmRetries = 15;
        private PrivateData privateData = PrivateData.NONE;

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

        /** The traffic class, VLAN and RoCE version. */
        public Builder path(PathOptions path) {
            this.path = requireNonNull(path);
            return this;
        }

        /**
         * How many READs and atomics we keep in flight: at most the peer's responder resources. The default is 16. It
         * is rounded up to a power of two, as on Linux.
         */
        public Builder initiatorDepth(int requests) {
            this.initiatorDepth = Arguments.range("the initiator depth", requests, 1, Limits.READS_AND_ATOMICS);
            return this;
        }

        /**
         * How many READs and atomics the peer may keep in flight. The default is 16. It is rounded up to a power of
         * two, as on Linux.
         */
        public Builder responderResources(int requests) {
            this.responderResources = Arguments.range("the responder resources", requests, 0, Limits.READS_AND_ATOMICS);
            return this;
        }

        /** The default is {@link ResumedRead#RESTARTS}. */
        public Builder resumedRead(ResumedRead form) {
            this.resumedRead = requireNonNull(form);
            return this;
        }

        /** Resend after 4.096 us times two to this power; 0 never does. The default is 14, about 67 ms. */
        public Builder ackTimeout(int code) {
            this.ackTimeoutCode = Arguments.range("the ACK timeout code", code, 0, 31);
            return this;
        }

        /** Resends without progress before giving up, at most and by default 7. */
        public Builder retries(int count) {
            this.retries = Arguments.range("the retry count", count, 0, 7);
            return this;
        }

        /** Resends to a receiver that is not ready. The default, 7, means without limit. */
        public Builder rnrRetries(int count) {
            this.rnrRetries = Arguments.range("the RNR retry count", count, 0, 7);
            return this;
        }

        /** The wait that our RNR NAKs ask for, in the specification's code. The default, 12, is 0.64 ms. */
        public Builder rnrTimer(int code) {
            this.rnrTimerCode = Arguments.range("the RNR timer code", code, 0, 31);
            return this;
        }

        /**
         * Bytes for the peer's application, when connecting by RDMA CM. A request has room for 56 and an acceptance for
         * 196; for UD it is 180 and 136. They are copied.
         */
        public Builder privateData(byte[] bytes) {
            this.privateData = PrivateData.of(bytes);
            return this;
        }

        /** Send a CM message again after 4.096 us times two to this power. The default is 17, about 0.5 s. */
        public Builder cmTimeout(int code) {
            this.cmTimeoutCode = Arguments.range("the CM timeout code", code, 0, 31);
            return this;
        }

        /** How often to send a CM message again before giving up, at most and by default 15. */
        public Builder cmRetries(int count) {
            this.cmRetries = Arguments.range("the CM retry count", count, 0, 15);
            return this;
        }

        public ConnectOptions build() {
            return new ConnectOptions(this);
        }
    }
}
