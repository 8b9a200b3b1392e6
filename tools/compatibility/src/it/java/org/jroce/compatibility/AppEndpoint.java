package org.jroce.compatibility;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.function.UnaryOperator;
import org.jroce.verbs.Access;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionKind;
import org.jroce.verbs.CompletionQueue;
import org.jroce.verbs.CompletionStatus;
import org.jroce.verbs.ConnectOptions;
import org.jroce.verbs.Device;
import org.jroce.verbs.MemoryRegion;
import org.jroce.verbs.ProtectionDomain;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.QueuePairOptions;
import org.jroce.verbs.ReceiveRequest;
import org.jroce.verbs.SendRequest;

/** What an application holds at one end: a QP with its own protection domain, CQ and memory region. */
final class AppEndpoint {
    static final int REGION_BYTES = 16_384;

    final ProtectionDomain domain;
    final CompletionQueue cq;
    final MemoryRegion region;
    final QueuePair qp;

    AppEndpoint(Device device) {
        this(device, UnaryOperator.identity());
    }

    AppEndpoint(Device device, UnaryOperator<QueuePairOptions.Builder> options) {
        domain = device.createProtectionDomain();
        cq = device.createCompletionQueue(64);
        region = domain.allocate(
                REGION_BYTES, Access.LOCAL_WRITE, Access.REMOTE_WRITE, Access.REMOTE_READ, Access.REMOTE_ATOMIC);
        qp = domain.createQueuePair(options.apply(QueuePairOptions.builder(cq)).build());
    }

    static byte[] ascii(String text) {
        return text.getBytes(US_ASCII);
    }

    void connect(AppEndpoint peer) {
        qp.connect(peer.qp.endpoint());
        peer.qp.connect(qp.endpoint());
    }

    void connect(AppEndpoint peer, ConnectOptions options) {
        qp.connect(peer.qp.endpoint(), options);
        peer.qp.connect(qp.endpoint(), options);
    }

    /** Checks that a SEND of this text arrives at the peer. */
    void sendTo(AppEndpoint peer, String text) throws InterruptedException {
        peer.qp.post(new ReceiveRequest().buffer(peer.region).id(1));
        qp.post(new SendRequest().send().inline(ascii(text)).id(2));
        Expect.equalNumber(peer.expectSuccess(1, CompletionKind.RECEIVE).length(), text.length());
        expectSuccess(2, CompletionKind.SEND);
        peer.expectText(0, text);
    }

    SendRequest writeRequest() {
        return new SendRequest().write(region.address(), region.remoteKey());
    }

    Completion expectSuccess(long id, CompletionKind kind) throws InterruptedException {
        Completion completion = expectStatus(id, CompletionStatus.SUCCESS);
        Expect.equal(completion.kind(), kind);
        return completion;
    }

    Completion expectStatus(long id, CompletionStatus status) throws InterruptedException {
        Completion completion = new Completion();
        Expect.that(cq.await(completion, Expect.TIMEOUT));
        Expect.equal(completion.status(), status);
        Expect.equal(completion.isSuccess(), status == CompletionStatus.SUCCESS);
        Expect.equalNumber(completion.id(), id);
        Expect.equalNumber(completion.queuePairNumber(), qp.endpoint().queuePairNumber());
        return completion;
    }

    void expectText(long offset, String text) {
        Expect.equal(US_ASCII.decode(region.buffer(offset, text.length())).toString(), text);
    }
}
