package org.jroce.transport.qp;

import org.jroce.core.observe.Counter;
import org.jroce.core.wire.ExtensionOffer;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Position;
import org.jroce.core.wire.Psn;
import org.jroce.transport.delivery.Delivery;
import org.jroce.transport.delivery.FeedbackSender;
import org.jroce.transport.delivery.NumberingSender;
import org.jroce.transport.delivery.PacketSink;
import org.jroce.transport.delivery.SelectiveSender;
import org.jroce.transport.schedule.PacketSource;
import org.jroce.transport.schedule.Timer;
import org.jroce.transport.schedule.Transmitter;
import org.jspecify.annotations.Nullable;

/**
 * jroce's extension on one RC connection: it agrees on it with the peer, and then holds its parts.
 *
 * <p>Traffic is standard RoCE until the peer's offer or answer has come, and for ever with a peer that gives none.
 * Under selective repeat the first request waits a little for that, so that not even the first loss makes it go back.
 */
final class Extensions extends PacketSource {
    /** An offer is lost if the peer's QP is not ready yet, so it is repeated while the peer is heard. */
    private static final int MAX_OFFERS = 8;

    private static final int WAITED_RTTS = 20;

    private final QpContext qp;
    private final Peer peer;
    private final PacketSink sink;
    private final int wishes;
    private final Timer waitTimer;

    private @Nullable FeedbackSender receiver;
    private @Nullable NumberingSender sender;
    private boolean isSettled;
    private boolean isOfferDue;
    private boolean isAnswerDue;
    private int offers;
    private int offersLeft = MAX_OFFERS;
    private long nextOfferNs = Long.MIN_VALUE;

    Extensions(QpContext qp, Peer peer, PacketSink sink) {
        super(qp.nic().scheduler(), Lane.CONTROL, qp.nic().scheduler().queueOf(peer.envelope()));
        this.qp = qp;
        this.peer = peer;
        this.sink = sink;
        this.wishes = qp.nic().settings().wishes();
        this.waitTimer = new Timer(qp.nic().timers(), peer.rateLimiter()::wakeSources);
        if (wishes != 0) {
            qp.probe().count(Counter.EXT_WANTED);
            isOfferDue = true;
            wake();
        }
    }

    /** Returns whether the transport should take the packet itself, as it does a standard one. */
    boolean admit(Packet packet, boolean showsCongestion, long nowNs) {
        if (packet.isExtended()) {
            onExtended(packet, showsCongestion, nowNs);
            return false;
        }
        if (!isSettled && offersLeft > 0 && nowNs >= nextOfferNs) {
            isOfferDue = true;
            wake();
        }
        return true;
    }

    boolean isAwaitingAnswer() {
        return !isSettled
                && qp.nic().settings().extension().isSelective()
                && ((offers == 0 && isOfferDue) || waitTimer.isArmed());
    }

    /** Soft-RoCE fails its QP if any ACK, however stale, comes while it awaits the rest of a READ response. */
    void onReadResponse() {
        if (offersLeft > 0) {
            offersLeft = 0;
            isOfferDue = false;
            peer.rateLimiter().wakeSources(); // A request may have been waiting for the first offer to leave.
        }
    }

    void onOffer(int flags) {
        agree(flags);
        isAnswerDue |= (flags & ExtensionOffer.ANSWER) == 0;
        wake();
    }

    /** Feedback goes to whoever asks for it. Selective repeat changes how memory is written, so both must ask. */
    void agree(int peerWishes) {
        if (isSettled) {
            return;
        }
        isSettled = true;
        isOfferDue = false;
        waitTimer.cancel();
        boolean isSelective = (wishes & peerWishes & ExtensionOffer.SELECTIVE) != 0;
        if (wishes != 0 && (isSelective || (wishes & ExtensionOffer.SELECTIVE) == 0)) {
            qp.probe().noted(Counter.EXT_AGREED, wishes);
        }
        Delivery delivery = peer.delivery();
        if (isSelective || (peerWishes & ExtensionOffer.FEEDBACK) != 0) {
            receiver = new FeedbackSender(delivery, sink, isSelective);
        }
        if (isSelective) {
            sender = new SelectiveSender(
                    peer.rateLimiter(), delivery, qp.nic().settings().extension());
        } else if ((wishes & ExtensionOffer.FEEDBACK) != 0) {
            sender = new NumberingSender(peer.rateLimiter(), delivery);
        }
        if (sender != null) {
            peer.sendThrough(sender);
        }
        peer.rateLimiter().wakeSources();
    }

    private void onExtended(Packet packet, boolean showsCongestion, long nowNs) {
        boolean isFeedback = packet.opcode() == Opcode.FEEDBACK;
        if (offers > 0 && !isFeedback) {
            // The peer has taken our offer, and this packet has overtaken its answer or that was lost.
            agree(packet.isSelective() ? ExtensionOffer.SELECTIVE : ExtensionOffer.FEEDBACK);
        }
        if (isFeedback && sender != null) {
            sender.onFeedback(packet, nowNs);
        } else if (!isFeedback && receiver != null && receiver.isSelective() == packet.isSelective()) {
            receiver.onPacket(packet, showsCongestion, nowNs);
        } else {
            qp.probe().dropped(Counter.RX_UNAGREED_EXTENSION);
        }
    }

    @Override
    protected boolean transmit(Transmitter transmitter, long nowNs) {
        if (!isOfferDue && !isAnswerDue) {
            return false;
        }
        Opcode ack = Opcode.of(qp.service(), Operation.ACK, Position.ONLY);
        Packet offer =
                peer.begin(transmitter, ack, Psn.previous(peer.connection().expectedPsn()), 0);
        ExtensionOffer.write(offer, wishes | (isAnswerDue ? ExtensionOffer.ANSWER : 0));
        transmitter.send(qp.probe());
        qp.probe().count(Counter.EXT_TX_OFFERS);
        if (isOfferDue && offers == 0) {
            waitTimer.arm(nowNs + WAITED_RTTS * qp.nic().settings().baseRttNs());
        }
        if (isOfferDue) {
            nextOfferNs = offers == 0 ? nowNs : nowNs + (qp.nic().settings().baseRttNs() << offers);
            offers++;
            offersLeft--;
        }
        isOfferDue = false;
        isAnswerDue = false;
        return true;
    }

    void stop() {
        waitTimer.cancel();
        isOfferDue = false;
        isAnswerDue = false;
        if (receiver != null) {
            receiver.stop();
        }
    }
}
