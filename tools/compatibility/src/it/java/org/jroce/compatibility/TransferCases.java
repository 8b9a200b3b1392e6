package org.jroce.compatibility;

import static org.jroce.compatibility.AppEndpoint.ascii;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.List;
import org.jroce.verbs.AddressHandle;
import org.jroce.verbs.AsyncEvent;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionKind;
import org.jroce.verbs.CompletionQueue;
import org.jroce.verbs.CompletionStatus;
import org.jroce.verbs.ConnectOptions;
import org.jroce.verbs.Device;
import org.jroce.verbs.Endpoint;
import org.jroce.verbs.GlobalRouteHeader;
import org.jroce.verbs.MemoryRegion;
import org.jroce.verbs.PathOptions;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.QueuePairOptions;
import org.jroce.verbs.QueuePairState;
import org.jroce.verbs.ReceiveRequest;
import org.jroce.verbs.ResumedRead;
import org.jroce.verbs.RoceVersion;
import org.jroce.verbs.SendRequest;
import org.jroce.verbs.SharedReceiveQueue;
import org.jroce.verbs.Transport;

/** Each operation on each transport, between QPs that are connected without RDMA CM. */
final class TransferCases {
    static final List<UserProgram.UseCase> ALL = List.of(
            TransferCases::sendAndReceive,
            TransferCases::writeAndRead,
            TransferCases::atomics,
            TransferCases::eachStateInTurn,
            TransferCases::pathOptions,
            TransferCases::unreliableConnection,
            TransferCases::datagram,
            TransferCases::sharedReceiveQueue);

    private TransferCases() {}

    private static void sendAndReceive(Device first, Device second) throws InterruptedException {
        CompletionQueue receives = second.createCompletionQueue(4);
        AppEndpoint client = new AppEndpoint(first, qp -> qp.maxBuffers(2).sendDepth(4));
        AppEndpoint server = new AppEndpoint(second, qp -> qp.maxBuffers(2).receiveCompletions(receives));
        client.connect(server);
        Expect.equalNumber(client.qp.sendRoom(), 4);
        Expect.that(!receives.awaitSolicited(Duration.ZERO));

        client.region.buffer().put(ascii("one-two"));
        ReceiveRequest receive = new ReceiveRequest().buffer(server.region).id(99);
        server.qp.post(receive.clear()
                .buffer(server.region, 0, 2)
                .buffer(server.region, 100, 50)
                .id(7));
        SendRequest send = new SendRequest().send().buffer(client.region, 4, 3).buffer(client.region, 0, 3);
        client.qp.post(send.immediate(0xCAFE).solicited().id(8));

        Expect.that(receives.awaitSolicited(Expect.TIMEOUT));
        Completion completion = new Completion();
        Expect.that(receives.poll(completion));
        Expect.equalNumber(completion.id(), 7);
        Expect.equalNumber(completion.length(), 6);
        Expect.that(completion.isSolicited() && completion.hasImmediate());
        Expect.equalNumber(completion.immediate(), 0xCAFE);
        Expect.contains(completion, "RECEIVE");
        Expect.that(!receives.poll(completion) && !server.cq.poll(completion));
        server.expectText(0, "tw");
        server.expectText(100, "oone");
        client.expectSuccess(8, CompletionKind.SEND);
    }

    private static void writeAndRead(Device first, Device second) throws InterruptedException {
        AppEndpoint client = new AppEndpoint(first);
        AppEndpoint server = new AppEndpoint(second);
        client.connect(server);
        ByteBuffer data = ByteBuffer.allocateDirect(AppEndpoint.REGION_BYTES);
        for (int i = 0; i < data.capacity(); i += Integer.BYTES) {
            data.putInt(i, i);
        }
        try (MemoryRegion source = client.domain.register(data)) {
            Expect.equalNumber(source.length(), AppEndpoint.REGION_BYTES);
            SendRequest request = server.writeRequest();
            client.qp.post(request.buffer(source).unsignalled().id(1));
            request.read(server.region.address(), server.region.remoteKey());
            client.qp.post(request.buffer(client.region).id(2));
            server.qp.post(new ReceiveRequest().id(3));
            client.qp.post(server.writeRequest()
                    .inline(ascii("..last.."), 2, 4)
                    .immediate(5)
                    .fence()
                    .id(4));

            client.expectSuccess(2, CompletionKind.READ);
            client.expectSuccess(4, CompletionKind.WRITE);
        }
        Expect.equal(client.region.buffer(), data);
        Expect.equalNumber(server.expectSuccess(3, CompletionKind.RECEIVE_WRITE).immediate(), 5);
        server.expectText(0, "last");
        Expect.equalNumber(server.qp.counters().getOrDefault("rx_read_requests", 0L), 1);
        Expect.equalNumber(second.counters().getOrDefault("rx_write_requests", 0L), 2);
    }

    private static void atomics(Device first, Device second) throws InterruptedException {
        AppEndpoint client = new AppEndpoint(first);
        AppEndpoint server = new AppEndpoint(second);
        client.connect(server);
        long address = server.region.address();
        int key = server.region.remoteKey();
        client.qp.post(new SendRequest()
                .fetchAndAdd(address, key, 40)
                .buffer(client.region, 0, 8)
                .id(1));
        client.qp.post(new SendRequest()
                .compareAndSwap(address, key, 40, 42)
                .buffer(client.region, 8, 8)
                .id(2));
        client.expectSuccess(1, CompletionKind.FETCH_AND_ADD);
        client.expectSuccess(2, CompletionKind.COMPARE_AND_SWAP);
        Expect.equalNumber(client.region.buffer().order(ByteOrder.nativeOrder()).getLong(8), 40);
        Expect.equalNumber(server.region.buffer().order(ByteOrder.nativeOrder()).getLong(0), 42);
    }

    private static void eachStateInTurn(Device first, Device second) throws InterruptedException {
        InetAddress address = first.addresses().get(0);
        AppEndpoint client = new AppEndpoint(first, qp -> qp.address(address).firstPsn(0xFF_FFFF));
        AppEndpoint server = new AppEndpoint(second);
        QueuePair qp = client.qp;
        Endpoint endpoint = qp.endpoint();
        Expect.equal(endpoint.address(), address);
        Expect.equalNumber(endpoint.firstPsn(), 0xFF_FFFF);
        Expect.equal(new Endpoint(address, endpoint.queuePairNumber(), 0xFF_FFFF), endpoint);

        Expect.equal(qp.state(), QueuePairState.RESET);
        Expect.illegalState(() -> qp.post(new ReceiveRequest()));
        Expect.illegalState(() -> qp.readyToReceive(server.qp.endpoint(), ConnectOptions.defaults()));
        Expect.illegalState(() -> qp.pace(1e9));
        qp.init();
        Expect.equal(qp.state(), QueuePairState.INIT);
        Expect.illegalState(() -> qp.readyToSend(ConnectOptions.defaults()));
        qp.readyToReceive(server.qp.endpoint(), ConnectOptions.defaults());
        Expect.equal(qp.state(), QueuePairState.RTR);
        Expect.illegalState(() -> qp.post(new SendRequest()));
        qp.readyToSend(ConnectOptions.defaults());
        Expect.equal(qp.state(), QueuePairState.RTS);
        Expect.illegalState(qp::init);
        Expect.that(Double.isInfinite(qp.rateLimit()));
        qp.pace(1e9);
        server.qp.connect(endpoint);
        client.sendTo(server, "before the reset");
        Expect.that(qp.failure().isEmpty() && qp.mismatch().isEmpty());

        qp.post(new ReceiveRequest().id(5));
        qp.fail();
        Expect.equal(qp.state(), QueuePairState.ERROR);
        client.expectStatus(5, CompletionStatus.FLUSHED);
        qp.post(new SendRequest().id(6));
        client.expectStatus(6, CompletionStatus.FLUSHED);

        qp.reset();
        server.qp.reset();
        Expect.equal(qp.state(), QueuePairState.RESET);
        client.connect(server);
        server.sendTo(client, "after the reset");
    }

    private static void pathOptions(Device first, Device second) throws InterruptedException {
        for (RoceVersion version : List.of(RoceVersion.V1, RoceVersion.V2)) {
            PathOptions path = PathOptions.builder()
                    .roceVersion(version)
                    .trafficClass(104)
                    .udpSourcePort(50_000)
                    .hopLimit(8)
                    .vlan(100, 3)
                    .build();
            ConnectOptions options = ConnectOptions.builder()
                    .path(path)
                    .pathMtu(256)
                    .initiatorDepth(2)
                    .responderResources(2)
                    .resumedRead(ResumedRead.CONTINUES)
                    .ackTimeout(18)
                    .retries(6)
                    .build();
            AppEndpoint client = new AppEndpoint(first, qp -> qp.maxInline(128));
            AppEndpoint server = new AppEndpoint(second);
            client.connect(server, options);
            client.sendTo(server, "x".repeat(128));
        }
    }

    private static void unreliableConnection(Device first, Device second) throws InterruptedException {
        AppEndpoint client = new AppEndpoint(first, qp -> qp.transport(Transport.UC));
        AppEndpoint server = new AppEndpoint(second, qp -> qp.transport(Transport.UC));
        client.connect(server);
        client.qp.post(new SendRequest()
                .write(server.region.address() + 100, server.region.remoteKey())
                .inline(ascii("written"))
                .unsignalled());
        client.sendTo(server, "sent");
        server.expectText(100, "written");
        Expect.illegalArgument(() -> client.qp.post(new SendRequest().read(0, 0)));
        Expect.illegalState(() -> client.qp.bind(1));
    }

    private static void datagram(Device first, Device second) throws InterruptedException {
        AppEndpoint client = new AppEndpoint(first, qp -> qp.transport(Transport.UD));
        AppEndpoint server = new AppEndpoint(second, qp -> qp.transport(Transport.UD));
        Expect.illegalState(() -> client.qp.connect(server.qp.endpoint()));
        client.qp.bind(11);
        server.qp.bind(22);
        client.qp.post(new ReceiveRequest().buffer(client.region).id(1));
        server.qp.post(new ReceiveRequest().buffer(server.region).id(2));
        Expect.illegalArgument(() -> client.qp.post(new SendRequest().send()));

        Endpoint target = server.qp.endpoint();
        AddressHandle toServer = client.domain.createAddressHandle(target.address());
        client.qp.post(new SendRequest()
                .sendTo(toServer, target.queuePairNumber(), 22)
                .inline(ascii("ping"))
                .id(3));
        client.expectSuccess(3, CompletionKind.SEND);
        Completion ping = server.expectSuccess(2, CompletionKind.RECEIVE);
        Expect.equalNumber(ping.length(), GlobalRouteHeader.LENGTH + 4L);
        server.expectText(GlobalRouteHeader.LENGTH, "ping");

        InetAddress sender = GlobalRouteHeader.source(server.region, 0);
        AddressHandle toClient =
                server.domain.createAddressHandle(second.addressFor(sender), sender, PathOptions.defaults());
        server.qp.post(new SendRequest()
                .sendTo(toClient, ping.sourceQueuePairNumber(), 11)
                .inline(ascii("pong")));
        client.expectSuccess(1, CompletionKind.RECEIVE);
        client.expectText(GlobalRouteHeader.LENGTH, "pong");

        toServer.close();
        Expect.illegalState(() -> client.qp.post(new SendRequest().sendTo(toServer, 2, 22)));
    }

    private static void sharedReceiveQueue(Device first, Device second) throws InterruptedException {
        AppEndpoint server = new AppEndpoint(second);
        SharedReceiveQueue srq = server.domain.createSharedReceiveQueue(2, 1);
        srq.post(new ReceiveRequest().buffer(server.region, 0, 8).id(0));
        srq.post(new ReceiveRequest().buffer(server.region, 8, 8).id(1));
        Expect.illegalState(() -> srq.post(new ReceiveRequest()));
        Expect.illegalArgument(() -> srq.armLimit(3));
        srq.armLimit(1);
        for (long id = 0; id < 2; id++) {
            Expect.that(second.awaitEvent(Duration.ZERO).isEmpty());
            AppEndpoint client = new AppEndpoint(first);
            try (QueuePair qp = server.domain.createQueuePair(
                    QueuePairOptions.builder(server.cq).sharedReceiveQueue(srq).build())) {
                qp.connect(client.qp.endpoint());
                client.qp.connect(qp.endpoint());
                Expect.illegalState(() -> qp.post(new ReceiveRequest()));
                client.qp.post(new SendRequest().inline(ascii("client " + id)));
                client.expectSuccess(0, CompletionKind.SEND);
                Completion completion = new Completion();
                Expect.that(server.cq.await(completion, Expect.TIMEOUT));
                Expect.equalNumber(completion.id(), id);
                Expect.equalNumber(completion.queuePairNumber(), qp.endpoint().queuePairNumber());
            }
        }
        server.expectText(0, "client 0client 1");
        FailureCases.expectEvent(second, AsyncEvent.Kind.SHARED_RECEIVE_QUEUE_LOW, srq);
        srq.close();
        Expect.illegalState(() -> srq.post(new ReceiveRequest()));
    }
}
