package org.jroce.verbs;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import org.jroce.core.cm.Mad;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Service;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.QueueShape;
import org.jroce.verbs.internal.core.Arguments;
import org.jspecify.annotations.Nullable;

/** How to create a {@link QueuePair}. Immutable. */
public final class QueuePairOptions {
    final Service service;

    final CompletionQueue sendCq;
    final CompletionQueue receiveCq;
    final QueueShape sendShape;
    final QueueShape receiveShape;
    final @Nullable SharedReceiveQueue sharedReceives;
    final @Nullable InetAddress address;
    final @Nullable Integer firstPsn;
    final @Nullable Integer number;

    private QueuePairOptions(Builder builder) {
        sendCq = builder.sendCq;
        receiveCq = builder.receiveCq;
        service = builder.service;
        sendShape = new QueueShape(builder.sendDepth, builder.maxBuffers, builder.maxInlineBytes);
        receiveShape = new QueueShape(service == Service.XRC ? 0 : builder.receiveDepth, builder.maxBuffers, 0);
        sharedReceives = builder.sharedReceives;
        address = builder.address;
        firstPsn = builder.firstPsn;
        number = builder.number;
    }

    /** Starts with a QP that reports both its sends and its receives to this queue. */
    public static Builder builder(CompletionQueue completions) {
        return new Builder(completions);
    }

    /** Each setter throws {@link IllegalArgumentException} for a value out of range. */
    public static final class Builder {
        private final CompletionQueue sendCq;
        private CompletionQueue receiveCq;
        private int sendDepth = 128;
        private int receiveDepth = 128;
        private int maxBuffers = 1;
        private int maxInlineBytes = 64;
        private Service service = Service.RC;
        private @Nullable SharedReceiveQueue sharedReceives;
        private @Nullable InetAddress address;
        private @Nullable Integer firstPsn;
        private @Nullable Integer number;

        private Builder(CompletionQueue completions) {
            this.sendCq = requireNonNull(completions);
            this.receiveCq = completions;
        }

        /** The default is {@link Transport#RC}. */
        public Builder transport(Transport transport) {
            this.service = Service.valueOf(transport.name());
            return this;
        }

        /**
         * In place of a transport: the sending end of an extended reliable connection, whose peer comes from
         * {@link XrcDomain#createTarget}. It sends what RC does, and receives nothing.
         */
        public Builder xrcInitiator() {
            this.service = Service.XRC;
            return this;
        }

        /** Takes receive requests from this queue, of the same protection domain, and has none of its own. */
        public Builder sharedReceiveQueue(SharedReceiveQueue queue) {
            this.sharedReceives = requireNonNull(queue);
            return this;
        }

        /** How long an inline message may be. The default is 64 bytes. */
        public Builder maxInline(int bytes) {
            this.maxInlineBytes = Arguments.range("the inline size", bytes, 0, PostRecord.MAX_INLINE_BYTES);
            return this;
        }

        /** Reports receives to a queue of their own. */
        public Builder receiveCompletions(CompletionQueue completions) {
            this.receiveCq = requireNonNull(completions);
            return this;
        }

        /** How many sends may be posted and not yet finished. The default is 128. */
        public Builder sendDepth(int requests) {
            this.sendDepth = Arguments.range("the send depth", requests, 0, Limits.QUEUE_DEPTH);
            return this;
        }

        /** How many receives may wait for a message. The default is 128. */
        public Builder receiveDepth(int requests) {
            this.receiveDepth = Arguments.range("the receive depth", requests, 0, Limits.QUEUE_DEPTH);
            return this;
        }

        /** How many buffers one request may gather from or scatter to. The default is 1. */
        public Builder maxBuffers(int buffers) {
            this.maxBuffers = Arguments.range("the buffers per request", buffers, 1, PostRecord.MAX_ENTRIES);
            return this;
        }

        /** Which of {@link Device#addresses} to use. The default is the first. */
        public Builder address(InetAddress address) {
            this.address = requireNonNull(address);
            return this;
        }

        /** The PSN of the first packet sent. The default is a random one. */
        public Builder firstPsn(int psn) {
            this.firstPsn = Arguments.range("a PSN", psn, 0, Psn.MAX);
            return this;
        }

        /**
         * The QP's number, for a peer that cannot be told it. By default the device chooses one. Numbers below 0x10000
         * are never chosen, so they cannot clash with those of another jroce device.
         */
        public Builder number(int queuePairNumber) {
            this.number = Arguments.range("a QP number", queuePairNumber, Mad.QPN + 1, Bth.MULTICAST_QPN - 1);
            return this;
        }

        public QueuePairOptions build() {
            return new QueuePairOptions(this);
        }
    }
}
