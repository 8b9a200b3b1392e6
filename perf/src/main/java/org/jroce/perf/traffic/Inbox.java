package org.jroce.perf.traffic;

import java.util.OptionalInt;
import org.jroce.perf.measure.Observer;
import org.jroce.perf.plan.TestOperation;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Completion;
import org.jroce.verbs.GlobalRouteHeader;
import org.jroce.verbs.ReceiveRequest;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** Keeps the receive queues full, and counts the peer's messages. */
public final class Inbox {
    private final Lanes lanes;
    private final Layout layout;
    private final @Nullable Verifier verifier;
    private final ReceiveRequest request = new ReceiveRequest();
    private final int headerBytes;

    private Observer observer = Observer.NONE;
    private int messageBytes;
    private long arrived;
    private int otherBytes = -1;

    Inbox(Lanes lanes, @Nullable Verifier verifier) {
        this.lanes = lanes;
        this.layout = lanes.layout();
        this.verifier = verifier;
        this.headerBytes = layout.terms().transport() == Transport.UD ? GlobalRouteHeader.LENGTH : 0;
        for (Lane lane : layout.sharesReceives() ? lanes.all().subList(0, 1) : lanes.all()) {
            for (int slot = 0; slot < layout.receiveDepth(); slot++) {
                postReceive(lane, slot % layout.slots());
            }
        }
    }

    /** Makes ready for a size. It must come before the barrier that lets the peer start. */
    public void begin(int messageBytes, Observer observer) {
        this.messageBytes = messageBytes;
        this.observer = observer;
        this.arrived = 0;
        lanes.all().forEach(lane -> lane.arrived = 0);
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
        return layout.terms().operation() == TestOperation.WRITE
                ? lanes.all().get(0).targetBytes.get(messageBytes - 1) == (byte) n
                : arrived >= n;
    }

    /** The size of the last message that was not of the size expected. */
    public OptionalInt otherSize() {
        return otherBytes < 0 ? OptionalInt.empty() : OptionalInt.of(otherBytes);
    }

    void onCompletion(Completion completion) {
        Lane lane = lanes.ofQp(completion.queuePairNumber());
        Lane owner = layout.sharesReceives() ? lanes.all().get(0) : lane;
        int slot = (int) completion.id();
        int length = completion.length() - headerBytes;
        if (length == messageBytes) {
            int offset = slot * layout.slotBytes() + headerBytes;
            if (verifier == null || verifier.checkArrived(lane, completion, owner.targetBytes, offset, length)) {
                lane.arrived++;
                arrived++;
                observer.onCompleted(1);
            }
        } else if (messageBytes > 0) {
            onOtherSize(length);
        }
        // Only now may the peer finish another message, and so begin the one that reuses this one's place.
        postReceive(owner, slot);
    }

    /** Without a connection's order it may be a straggler from the size before. */
    private void onOtherSize(int length) {
        otherBytes = length;
        if (layout.terms().transport() == Transport.RC) {
            throw new RunFailure("the peer sent a message of " + length + " bytes, and this end expects " + messageBytes
                    + ". Give both the same -s, -a and -n");
        }
    }

    private void postReceive(Lane owner, int slot) {
        request.clear().id(slot);
        if (layout.terms().operation().isSend()) {
            request.buffer(owner.target, (long) slot * layout.slotBytes(), layout.slotBytes());
        }
        if (lanes.sharedReceives == null) {
            owner.qp.post(request);
        } else {
            lanes.sharedReceives.post(request);
        }
    }
}
