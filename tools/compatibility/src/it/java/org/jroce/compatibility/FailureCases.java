package org.jroce.compatibility;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.jroce.verbs.Access;
import org.jroce.verbs.AsyncEvent;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionQueue;
import org.jroce.verbs.CompletionStatus;
import org.jroce.verbs.ConnectOptions;
import org.jroce.verbs.Device;
import org.jroce.verbs.MemoryRegion;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.QueuePairOptions;
import org.jroce.verbs.QueuePairState;
import org.jroce.verbs.ReceiveRequest;
import org.jroce.verbs.SendRequest;

/** The completions, events and exceptions that report a failure or a wrong call. */
final class FailureCases {
    static final List<UserProgram.UseCase> ALL = List.of(
            FailureCases::remoteAccessError,
            FailureCases::receiveTooShort,
            FailureCases::localProtectionError,
            FailureCases::retriesExceeded,
            FailureCases::completionQueueOverrun,
            FailureCases::badPosts,
            FailureCases::closing);

    private FailureCases() {}

    static void expectEvent(Device device, AsyncEvent.Kind kind, AutoCloseable source) throws InterruptedException {
        AsyncEvent event = device.awaitEvent(Expect.TIMEOUT).orElseThrow();
        Expect.equal(event.kind(), kind);
        Expect.equal(event.source(), source);
        Expect.that(!event.message().isBlank());
    }

    private static void remoteAccessError(Device first, Device second) throws InterruptedException {
        AppEndpoint client = new AppEndpoint(first);
        AppEndpoint server = new AppEndpoint(second);
        client.connect(
                server, ConnectOptions.builder().access(Access.REMOTE_WRITE).build());
        MemoryRegion readOnly = server.domain.allocate(8, Access.REMOTE_READ);
        client.qp.post(new SendRequest()
                .write(readOnly.address(), readOnly.remoteKey())
                .inline(new byte[8])
                .id(1));
        client.qp.post(server.writeRequest().id(2));

        Expect.equalNumber(
                client.expectStatus(1, CompletionStatus.REMOTE_ACCESS_ERROR)
                        .status()
                        .code(),
                10);
        client.expectStatus(2, CompletionStatus.FLUSHED);
        Expect.equal(client.qp.state(), QueuePairState.ERROR);
        Expect.that(client.qp.failure().isPresent());
        expectEvent(second, AsyncEvent.Kind.QUEUE_PAIR_ERROR, server.qp);
    }

    private static void receiveTooShort(Device first, Device second) throws InterruptedException {
        AppEndpoint client = new AppEndpoint(first);
        AppEndpoint server = new AppEndpoint(second);
        client.connect(server);
        server.qp.post(new ReceiveRequest().buffer(server.region, 0, 4).id(1));
        client.qp.post(new SendRequest().inline(new byte[8]).id(2));
        server.expectStatus(1, CompletionStatus.LOCAL_LENGTH_ERROR);
        client.expectStatus(2, CompletionStatus.REMOTE_INVALID_REQUEST);
    }

    private static void localProtectionError(Device first, Device second) throws InterruptedException {
        AppEndpoint client = new AppEndpoint(first);
        AppEndpoint server = new AppEndpoint(second);
        client.connect(server);
        MemoryRegion ofAnotherDomain = first.createProtectionDomain().allocate(8);
        client.qp.post(server.writeRequest().buffer(ofAnotherDomain).id(1));
        client.expectStatus(1, CompletionStatus.LOCAL_PROTECTION_ERROR);
    }

    private static void retriesExceeded(Device first, Device second) throws InterruptedException {
        AppEndpoint client = new AppEndpoint(first);
        AppEndpoint server = new AppEndpoint(second);
        client.connect(
                server, ConnectOptions.builder().rnrRetries(1).rnrTimer(1).build());
        client.qp.post(new SendRequest().id(1));
        client.expectStatus(1, CompletionStatus.RNR_RETRY_EXCEEDED);

        client.qp.reset();
        server.qp.reset();
        client.qp.connect(
                server.qp.endpoint(),
                ConnectOptions.builder().ackTimeout(8).retries(1).build());
        client.qp.post(new SendRequest().id(2));
        client.expectStatus(2, CompletionStatus.RETRY_EXCEEDED);
    }

    private static void completionQueueOverrun(Device first, Device second) throws InterruptedException {
        CompletionQueue small = first.createCompletionQueue(1);
        AppEndpoint client =
                new AppEndpoint(first, qp -> qp.receiveCompletions(small).receiveDepth(1000));
        client.connect(new AppEndpoint(second));
        for (int i = 0; i < 1000; i++) {
            client.qp.post(new ReceiveRequest());
        }
        client.qp.fail();
        expectEvent(first, AsyncEvent.Kind.COMPLETION_QUEUE_OVERRUN, small);
        Completion completion = new Completion();
        Expect.illegalState(() -> {
            while (small.poll(completion)) {
                Expect.equal(completion.status(), CompletionStatus.FLUSHED);
            }
        });
    }

    private static void badPosts(Device first, Device second) throws InterruptedException {
        AppEndpoint client = new AppEndpoint(first, qp -> qp.sendDepth(1).receiveDepth(1));
        AppEndpoint server = new AppEndpoint(second);
        client.connect(server);
        QueuePair qp = client.qp;
        Expect.illegalArgument(() -> qp.post(new SendRequest().inline(new byte[65])));
        Expect.illegalArgument(
                () -> qp.post(new SendRequest().inline(new byte[1]).buffer(client.region)));
        Expect.illegalArgument(
                () -> qp.post(new SendRequest().buffer(client.region).buffer(client.region)));
        Expect.illegalArgument(() -> qp.post(new SendRequest().buffer(server.region)));
        Expect.illegalArgument(() -> qp.post(new SendRequest().read(0, 0).immediate(1)));
        Expect.illegalArgument(() -> client.domain.createQueuePair(
                QueuePairOptions.builder(server.cq).build()));
        Expect.illegalArgument(() -> client.domain.register(ByteBuffer.allocate(8)));
        Expect.illegalArgument(() -> client.domain.allocate(0));
        Expect.illegalArgument(() -> qp.pace(0));
        Expect.thrown(
                IndexOutOfBoundsException.class,
                () -> new SendRequest().buffer(client.region, AppEndpoint.REGION_BYTES, 1));
        Expect.thrown(IndexOutOfBoundsException.class, () -> client.region.buffer(-1, 1));

        // The server has no receive request, so this SEND stays in the queue.
        qp.post(new SendRequest());
        Expect.equalNumber(qp.sendRoom(), 0);
        Expect.illegalState(() -> qp.post(new SendRequest()));
        qp.post(new ReceiveRequest());
        Expect.illegalState(() -> qp.post(new ReceiveRequest()));
    }

    private static void closing(Device first, Device second) throws InterruptedException {
        AppEndpoint client = new AppEndpoint(first);
        AppEndpoint server = new AppEndpoint(second);
        client.connect(server);
        client.region.close();
        Expect.illegalState(() -> client.qp.post(new SendRequest().buffer(client.region)));
        client.domain.close();
        client.qp.close();
        Expect.illegalState(client.qp::state);
        Expect.illegalState(() -> client.domain.allocate(8));
        client.cq.close();
        Expect.illegalState(() -> client.cq.poll(new Completion()));

        server.region.buffer().put(AppEndpoint.ascii("kept"));
        second.close();
        server.expectText(0, "kept");
        Expect.illegalState(() -> server.qp.post(new ReceiveRequest()));
        Expect.illegalState(() -> server.cq.await(new Completion(), Duration.ZERO));
        Expect.illegalState(second::createProtectionDomain);
    }
}
