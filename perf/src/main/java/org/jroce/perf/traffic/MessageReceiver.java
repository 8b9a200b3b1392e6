package org.jroce.perf.traffic;

import java.util.OptionalInt;
import org.jroce.perf.measure.MessageObserver;
import org.jroce.perf.plan.TestOperation;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Completion;
import org.jroce.verbs.GlobalRouteHeader;
import org.jroce.verbs.ReceiveRequest;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** Keeps the receive queues full, and counts the peer's messages. */
public final class MessageReceiver {
    private final TestQps qps;
    private final Layout layout;
    private final @Nullable Verifier verifier;
    private final ReceiveRequest request = new ReceiveRequest();
    private final int headerBytes;

    private MessageObserver observer = MessageObserver.NONE;
    private int messageBytes;
    private long arrived;
    private int otherBytes = -1;

    MessageReceiver(TestQps qps, @Nullable Verifier verifier) {
        this.qps = qps;
        this.layout = qps.layout();
        this.verifier = verifier;
        this.headerBytes = layout.test().transport() == Transport.UD ? GlobalRouteHeader.LENGTH : 0;
        for (TestQp testQp : layout.sharesReceives() ? qps.all().subList(0, 1) : qps.all()) {
            for (int slot = 0; slot < layout.receiveDepth(); slot++) {
                postReceive(testQp, slot % layout.slots());
            }
        }
    }

    /** Prepares for one message size. Call this before the barrier that lets the peer start. */
    public void begin(int messageBytes, MessageObserver observer) {
        this.messageBytes = messageBytes;
        this.observer = observer;
        this.arrived = 0;
        qps.all().forEach(testQp -> testQp.arrived = 0);
        if (verifier != null) {
            verifier.beginSize();
        }
    }

    /** The messages of this size so far. */
    public long arrived() {
        return arrived;
    }

    /** Whether the peer's nth message has come. A plain WRITE shows only by its last byte, which holds n. */
    public boolean hasArrived(long n) {
        return layout.test().operation() == TestOperation.WRITE
                ? qps.all().get(0).targetBytes.get(messageBytes - 1) == (byte) n
                : arrived >= n;
    }

    /** The size of the last message that was not of the size expected. */
    public OptionalInt otherSize() {
        return otherBytes < 0 ? OptionalInt.empty() : OptionalInt.of(otherBytes);
    }

    void onCompletion(Completion completion) {
        TestQp testQp = qps.ofQp(completion.queuePairNumber());
        TestQp owner = layout.sharesReceives() ? qps.all().get(0) : testQp;
        int slot = (int) completion.id();
        int length = completion.length() - headerBytes;
        if (length == messageBytes) {
            int offset = slot * layout.slotBytes() + headerBytes;
            if (verifier == null || verifier.checkArrived(testQp, completion, owner.targetBytes, offset, length)) {
                testQp.arrived++;
                arrived++;
                observer.onCompleted(1);
            }
        } else if (messageBytes > 0) {
            onOtherSize(length);
        }
        // Repost last: a free receive lets the peer send the message that overwrites this slot.
        postReceive(owner, slot);
    }

    /** An error only on RC. On UC and UD this may be a late message of the previous size. */
    private void onOtherSize(int length) {
        otherBytes = length;
        if (layout.test().transport() == Transport.RC) {
            throw new RunFailure("the peer sent a message of " + length + " bytes, and this end expects " + messageBytes
                    + ". Give both the same -s, -a and -n");
        }
    }

    private void postReceive(TestQp owner, int slot) {
        request.clear().id(slot);
        if (layout.test().operation().isSend()) {
            request.buffer(owner.target, (long) slot * layout.slotBytes(), layout.slotBytes());
        }
        if (qps.sharedReceives == null) {
            owner.qp.post(request);
        } else {
            qps.sharedReceives.post(request);
        }
    }
}
