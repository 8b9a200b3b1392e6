package org.jroce.compatibility;

import static org.jroce.compatibility.AppEndpoint.ascii;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import org.jroce.verbs.AddressHandle;
import org.jroce.verbs.CompletionKind;
import org.jroce.verbs.CompletionStatus;
import org.jroce.verbs.ConnectOptions;
import org.jroce.verbs.Connection;
import org.jroce.verbs.ConnectionException;
import org.jroce.verbs.ConnectionRequest;
import org.jroce.verbs.ConnectionState;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceException;
import org.jroce.verbs.GlobalRouteHeader;
import org.jroce.verbs.Listener;
import org.jroce.verbs.QueuePairState;
import org.jroce.verbs.ReceiveRequest;
import org.jroce.verbs.SendRequest;
import org.jroce.verbs.Transport;

/** Connections that are made, refused and ended through the RDMA connection manager. */
final class RdmaCmCases {
    static final List<UserProgram.UseCase> ALL = List.of(
            RdmaCmCases::connectAndDisconnect,
            RdmaCmCases::refusals,
            RdmaCmCases::resetDisconnects,
            RdmaCmCases::datagramLookup);

    private static final int PORT = 7471;

    private RdmaCmCases() {}

    private static InetSocketAddress portOf(Device device) {
        return new InetSocketAddress(device.addresses().get(0), PORT);
    }

    private static void connectAndDisconnect(Device first, Device second) throws InterruptedException {
        AppEndpoint client = new AppEndpoint(first);
        AppEndpoint server = new AppEndpoint(second);
        Listener listener = second.listen(PORT);
        Expect.equalNumber(listener.port(), PORT);
        Expect.that(listener.await(Duration.ZERO).isEmpty());
        Expect.that(
                !Expect.thrown(DeviceException.class, () -> second.listen(PORT)).isMissingPrivilege());

        Connection active = client.qp.connect(
                portOf(second),
                ConnectOptions.builder()
                        .privateData(ascii("hello"))
                        .pathMtu(1024)
                        .cmTimeout(18)
                        .cmRetries(14)
                        .build());
        ConnectionRequest request = listener.await(Expect.TIMEOUT).orElseThrow();
        Expect.equal(active.state(), ConnectionState.CONNECTING);
        Expect.that(!active.awaitEstablished(Duration.ZERO));
        Expect.illegalState(() -> client.qp.connect(portOf(second)));
        Expect.equal(request.privateData(), Arrays.copyOf(ascii("hello"), 56));
        Expect.equal(request.transport(), Transport.RC);
        Expect.equalNumber(request.pathMtu(), 1024);
        Expect.equal(request.peer().getAddress(), active.localAddress());
        Expect.equal(request.localAddress(), portOf(second).getAddress());
        Expect.illegalArgument(() -> request.accept(client.qp));

        Connection passive = request.accept(
                server.qp,
                ConnectOptions.builder().privateData(ascii("welcome")).build());
        Expect.illegalState(() -> request.accept(server.qp));
        listener.close();
        Expect.that(active.awaitEstablished(Expect.TIMEOUT) && passive.awaitEstablished(Expect.TIMEOUT));
        Expect.equal(active.state(), ConnectionState.ESTABLISHED);
        Expect.equal(active.privateData(), Arrays.copyOf(ascii("welcome"), 196));
        Expect.equal(active.peer(), portOf(second));
        Expect.equalNumber(active.peerQueuePairNumber(), server.qp.endpoint().queuePairNumber());
        client.sendTo(server, "connected");

        server.qp.post(new ReceiveRequest().id(3));
        Expect.that(!passive.awaitDisconnected(Duration.ZERO));
        active.disconnect();
        Expect.that(passive.awaitDisconnected(Expect.TIMEOUT) && active.awaitDisconnected(Expect.TIMEOUT));
        Expect.equal(passive.state(), ConnectionState.DISCONNECTED);
        server.expectStatus(3, CompletionStatus.FLUSHED);
        active.close();
        Expect.illegalState(active::disconnect);
    }

    private static void refusals(Device first, Device second) throws InterruptedException {
        AppEndpoint client = new AppEndpoint(first);
        Expect.illegalArgument(() -> client.qp.connect(
                portOf(second),
                ConnectOptions.builder().privateData(new byte[57]).build()));
        expectRefusal(client.qp.connect(portOf(second)), ConnectionException.NO_LISTENER);

        try (Listener listener = second.listen(PORT)) {
            Connection rejected = client.qp.connect(portOf(second));
            listener.await(Expect.TIMEOUT).orElseThrow().reject(ascii("busy"));
            ConnectionException refusal = expectRefusal(rejected, ConnectionException.REFUSED_BY_APPLICATION);
            Expect.equal(refusal.privateData(), Arrays.copyOf(ascii("busy"), 148));

            Connection ignored = client.qp.connect(portOf(second));
            listener.await(Expect.TIMEOUT).orElseThrow().close();
            expectRefusal(ignored, ConnectionException.REFUSED_BY_APPLICATION);
        }
    }

    private static ConnectionException expectRefusal(Connection connection, int reason) throws InterruptedException {
        ConnectionException refusal =
                Expect.thrown(ConnectionException.class, () -> connection.awaitEstablished(Expect.TIMEOUT));
        Expect.equal(refusal.rejectReason(), OptionalInt.of(reason));
        Expect.equal(connection.state(), ConnectionState.FAILED);
        return refusal;
    }

    private static void resetDisconnects(Device first, Device second) throws InterruptedException {
        Listener listener = second.listen(PORT);
        for (Transport transport : List.of(Transport.RC, Transport.UC)) {
            AppEndpoint client = new AppEndpoint(first, qp -> qp.transport(transport));
            AppEndpoint server = new AppEndpoint(second, qp -> qp.transport(transport));
            Connection active = client.qp.connect(portOf(second));
            Connection passive = listener.await(Expect.TIMEOUT).orElseThrow().accept(server.qp);
            Expect.that(active.awaitEstablished(Expect.TIMEOUT) && passive.awaitEstablished(Expect.TIMEOUT));
            server.sendTo(client, "over " + transport);
            client.qp.reset();
            Expect.that(passive.awaitDisconnected(Expect.TIMEOUT));
            Expect.equal(client.qp.state(), QueuePairState.RESET);
            Expect.equal(server.qp.state(), QueuePairState.ERROR);
        }
    }

    private static void datagramLookup(Device first, Device second) throws InterruptedException {
        AppEndpoint client = new AppEndpoint(first, qp -> qp.transport(Transport.UD));
        AppEndpoint server = new AppEndpoint(second, qp -> qp.transport(Transport.UD));
        server.qp.bind(77);
        server.qp.post(new ReceiveRequest().buffer(server.region).id(1));
        Listener listener = second.listenForDatagrams(PORT);
        Connection lookup = client.qp.connect(portOf(second));
        ConnectionRequest request = listener.await(Expect.TIMEOUT).orElseThrow();
        Expect.equal(request.transport(), Transport.UD);
        request.accept(server.qp);
        Expect.that(lookup.awaitEstablished(Expect.TIMEOUT));
        Expect.equalNumber(lookup.peerQkey(), 77);

        AddressHandle host = client.domain.createAddressHandle(lookup.peer().getAddress());
        client.qp.post(new SendRequest()
                .sendTo(host, lookup.peerQueuePairNumber(), lookup.peerQkey())
                .inline(ascii("found")));
        server.expectSuccess(1, CompletionKind.RECEIVE);
        server.expectText(GlobalRouteHeader.LENGTH, "found");
    }
}
