package org.jroce.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.jroce.core.cm.CmMessage;
import org.jroce.core.cm.Mad;
import org.jroce.core.cm.Req;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Packet;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** RDMA CM between two whole devices, in virtual time. */
class ConnectionManagerTest {
    private static final int PORT = 7174;
    private static final long MS = Time.MILLISECOND_NS;
    private static final long CM_TIMEOUT_NS = 4096L << 17;

    private final VirtualPair pair = new VirtualPair(1, false, options -> options, options -> options);
    private final ConnectionEnd client = new ConnectionEnd(pair.devices.get(0), qp -> qp);
    private final ConnectionEnd server = new ConnectionEnd(pair.devices.get(1), qp -> qp);
    private final Listener listener = server.device.listen(PORT);
    private final InetSocketAddress address =
            new InetSocketAddress(server.qp.endpoint().address(), PORT);
    private final List<String> wire = new ArrayList<>();
    private final List<byte[]> frames = new ArrayList<>();
    private final List<String> toLose = new ArrayList<>();

    @BeforeEach
    void tapTheWire() {
        for (VirtualLink link : pair.links) {
            link.filter = sent -> {
                byte[] frame = sent.toBytes();
                Mad mad = madIn(frame);
                String name = mad == null ? "" : mad.message().toString().split("[ :]")[0];
                boolean lost = toLose.remove(name);
                if (mad != null) {
                    wire.add(lost ? name + " lost" : name);
                    frames.add(frame);
                }
                return !lost;
            };
        }
    }

    @Test
    void aConnectionCarriesPrivateDataBothWaysThenDataAndEndsOnBothSides() throws InterruptedException {
        Connection active = client.qp.connect(
                address,
                ConnectOptions.builder()
                        .privateData(new byte[] {1, 2})
                        .pathMtu(512)
                        .build());
        ConnectionRequest request = nextRequest();
        assertThat(request.privateData()).hasSize(56).startsWith(1, 2, 0);
        assertThat(request.pathMtu()).isEqualTo(512);
        assertThat(request.peer().getAddress()).isEqualTo(client.qp.endpoint().address());
        Connection passive = request.accept(
                server.qp, ConnectOptions.builder().privateData(new byte[] {3}).build());
        after(MS);
        assertThat(List.of(active.state(), passive.state())).containsOnly(ConnectionState.ESTABLISHED);
        assertThat(active.privateData()).hasSize(196).startsWith(3, 0);
        assertBothCanWrite();
        assertThat(client.qp.counters()).containsEntry("tx_request_packets", 4L);

        server.qp.post(new ReceiveRequest());
        active.disconnect();
        after(MS);
        assertThat(List.of(active.state(), passive.state())).containsOnly(ConnectionState.DISCONNECTED);
        assertThat(server.next().status()).isEqualTo(CompletionStatus.FLUSHED);
        assertThat(wire).containsExactly("REQ", "REP", "RTU", "DREQ", "DREP");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void closingOrResettingAConnectedQpFlushesItsWorkAndTellsThePeer(boolean closes) throws InterruptedException {
        client.qp.connect(address);
        Connection passive = nextRequest().accept(server.qp);
        after(MS);
        client.qp.post(new ReceiveRequest().id(9));

        if (closes) {
            client.qp.close();
        } else {
            client.qp.reset();
        }
        after(MS);

        Completion completion = new Completion();
        assertThat(client.cq.poll(completion)).isTrue();
        assertThat(completion).hasToString("RECEIVE 9 of 0 bytes: FLUSHED");
        assertThat(passive.state()).isEqualTo(ConnectionState.DISCONNECTED);
    }

    @ParameterizedTest
    @CsvSource({
        "REQ,REQ lost;REQ;REP;RTU;DREQ;DREP",
        "REP,REQ;REP lost;REQ;REP;RTU;DREQ;DREP",
        "RTU,REQ;REP;RTU lost;REP;RTU;DREQ;DREP",
        "DREQ,REQ;REP;RTU;DREQ lost;DREQ;DREP",
        "DREP,REQ;REP;RTU;DREQ;DREP lost;DREQ;DREP"
    })
    void anyOneMessageMayBeLost(String lost, String exchange) throws InterruptedException {
        toLose.add(lost);
        Connection active = client.qp.connect(address);
        ConnectionRequest request = nextRequest();
        after(MS);
        Connection passive = request.accept(server.qp);
        after(2 * CM_TIMEOUT_NS);
        assertThat(List.of(active.state(), passive.state())).containsOnly(ConnectionState.ESTABLISHED);
        active.disconnect();
        after(20 * CM_TIMEOUT_NS);
        assertThat(active.state()).isEqualTo(ConnectionState.DISCONNECTED);
        assertThat(String.join(";", wire)).isEqualTo(exchange);
    }

    @Test
    void aDreqThatCrossesOursSparesTheQpsNextConnection() throws InterruptedException {
        Connection active = client.qp.connect(address);
        Connection passive = nextRequest().accept(server.qp);
        after(MS);
        toLose.add("DREQ");
        active.disconnect();
        client.qp.reset();
        client.qp.connect(server.qp.endpoint());
        QueuePairState ready = client.qp.state();
        passive.disconnect();
        after(MS);
        assertThat(active.state()).isEqualTo(ConnectionState.DISCONNECTED);
        assertThat(client.qp.state()).isEqualTo(ready).isNotEqualTo(QueuePairState.ERROR);
    }

    @Test
    void dataStandsInForALostRtu() throws InterruptedException {
        toLose.add("RTU");
        client.qp.connect(address);
        Connection passive = nextRequest().accept(server.qp);
        after(MS);
        assertThat(passive.state()).isEqualTo(ConnectionState.CONNECTING);
        client.qp.post(client.writeTo(server));
        after(MS);
        assertThat(passive.state()).isEqualTo(ConnectionState.ESTABLISHED);
    }

    @Test
    void aSlowApplicationBuysTimeWithAnMra() throws InterruptedException {
        Connection active =
                client.qp.connect(address, ConnectOptions.builder().cmRetries(1).build());
        ConnectionRequest request = nextRequest();
        after(60_000 * MS);
        assertThat(listener.await(Duration.ZERO)).isEmpty();
        request.accept(server.qp);
        after(MS);
        assertThat(active.state()).isEqualTo(ConnectionState.ESTABLISHED);
        assertThat(wire).containsExactly("REQ", "REQ", "MRA", "REP", "RTU");
    }

    @Test
    void aRefusalSaysWhyEvenIfItIsLostOnceAndTheQpCanTryAgain() throws InterruptedException {
        toLose.add("REJ");
        Connection refused = client.qp.connect(address);
        nextRequest().reject(new byte[] {9});
        after(2 * CM_TIMEOUT_NS);
        ConnectionException refusal = failureOf(refused);
        assertThat(refusal)
                .hasMessage("198.18.0.2 port 7174 refused the connection: its application refused (reason 28)");
        assertThat(refusal.privateData()).startsWith(9, 0);
        assertThat(listener.await(Duration.ZERO)).isEmpty();

        client.qp.connect(address);
        nextRequest().accept(server.qp);
        after(MS);
        assertBothCanWrite();
    }

    @Test
    void aPortWithoutAListenerIsRefused() {
        listener.close();
        Connection active = client.qp.connect(address);
        after(MS);
        assertThat(failureOf(active)).hasMessageContaining("nobody listens on that port");
        assertThat(failureOf(active).rejectReason()).hasValue(ConnectionException.NO_LISTENER);
    }

    @Test
    void aPathMtuThatTheServerCannotTakeIsRefused() {
        VirtualPair narrow = new VirtualPair(1, true, options -> options, options -> options.pathMtu(1024));
        narrow.devices.get(1).listen(PORT);
        Connection active = new ConnectionEnd(narrow.devices.get(0), qp -> qp)
                .qp.connect(
                        new InetSocketAddress(narrow.devices.get(1).addresses().get(0), PORT));
        narrow.runUntil(() -> false, MS);
        assertThat(failureOf(active)).hasMessageContaining("cannot use that path MTU");
    }

    @Test
    void silenceEndsTheAttemptAfterItsRetries() {
        toLose.addAll(Collections.nCopies(16, "REQ"));
        Connection active = client.qp.connect(address);
        after(16 * CM_TIMEOUT_NS - MS);
        assertThat(active.state()).isEqualTo(ConnectionState.CONNECTING);
        after(2 * MS);
        assertThat(failureOf(active)).hasMessageContaining("did not answer over RDMA CM in 16 attempts");
        assertThat(failureOf(active).rejectReason()).isEmpty();
    }

    @Test
    void aRequestWhoseSenderHasGivenUpIsNotOfferedOrAccepted() throws InterruptedException {
        Connection first = client.qp.connect(address);
        ConnectionRequest taken = nextRequest();
        first.close();
        client.qp.connect(address).close();
        after(MS);
        assertThat(listener.await(Duration.ZERO)).isEmpty();
        assertThat(taken.accept(server.qp).state()).isEqualTo(ConnectionState.FAILED);
        assertThat(server.qp.state()).isEqualTo(QueuePairState.INIT);
    }

    @Test
    void aNewRequestFromAConnectedQpEndsTheStaleConnection() throws InterruptedException {
        client.qp.connect(address);
        Connection stale = nextRequest().accept(server.qp);
        after(MS);
        toLose.addAll(Collections.nCopies(1, "DREQ"));
        client.qp.reset();
        Connection again = client.qp.connect(address);
        after(MS);
        assertThat(failureOf(again)).hasMessageContaining("older connection to the same QP (reason 10)");
        assertThat(stale.state()).isEqualTo(ConnectionState.DISCONNECTED);
        assertThat(server.qp.state()).isEqualTo(QueuePairState.ERROR);
    }

    @Test
    void eachEndSendsNoMoreReadsAtOnceThanTheOtherTakes() throws InterruptedException {
        client.qp.connect(address, ConnectOptions.builder().initiatorDepth(16).build());
        nextRequest()
                .accept(
                        server.qp,
                        ConnectOptions.builder().responderResources(2).build());
        after(MS);
        pair.links.get(1).delayNs = 10 * MS;
        for (int i = 0; i < 5; i++) {
            client.qp.post(new SendRequest()
                    .read(server.region.address(), server.region.remoteKey())
                    .buffer(client.region, 0, 8));
        }
        after(5 * MS);
        assertThat(pair.count(1, "rx_read_requests")).isEqualTo(2);
    }

    @Test
    void aDatagramPortNamesItsQp() throws InterruptedException {
        ConnectionEnd asker = new ConnectionEnd(client.device, qp -> qp.transport(Transport.UD));
        ConnectionEnd served = new ConnectionEnd(server.device, qp -> qp.transport(Transport.UD));
        Connection refused = asker.qp.connect(address);
        after(MS);
        assertThat(failureOf(refused).rejectReason()).hasValue(ConnectionException.NO_LISTENER);

        Listener datagrams = server.device.listenForDatagrams(PORT);
        toLose.add("SIDR_REP");
        Connection found = asker.qp.connect(address);
        after(MS);
        datagrams.await(Duration.ZERO).orElseThrow().accept(served.qp);
        after(2 * CM_TIMEOUT_NS);
        assertThat(found.peerQueuePairNumber()).isEqualTo(served.qp.endpoint().queuePairNumber());
        assertThat(found.peerQkey()).isEqualTo(0x0123_4567);
        assertThat(datagrams.await(Duration.ZERO)).isEmpty();
    }

    @Test
    void misuseIsRefusedAndLeavesTheRequestOpen() throws InterruptedException {
        assertThatThrownBy(() -> server.device.listen(PORT)).hasMessageContaining("port 7174 is in use");
        assertThatThrownBy(() -> client.qp.connect(
                        address,
                        ConnectOptions.builder().privateData(new byte[57]).build()))
                .hasMessageContaining("room for 56 bytes");
        client.qp.connect(address);
        assertThatThrownBy(() -> client.qp.connect(address)).hasMessageContaining("being connected already");
        ConnectionRequest request = nextRequest();
        assertThatThrownBy(() -> request.accept(client.qp)).hasMessageContaining("another device");
        assertThatThrownBy(() -> request.accept(new ConnectionEnd(server.device, qp -> qp.transport(Transport.UC)).qp))
                .hasMessageContaining("asks for RC");
        request.accept(server.qp);
        assertThatThrownBy(() -> request.reject(new byte[0])).hasMessageContaining("is closed");
        after(MS);
        assertBothCanWrite();
    }

    @Test
    void aNewRequestMayHaveTheIdOfOneThatHasEnded() throws InterruptedException {
        client.qp.connect(address);
        nextRequest().reject(new byte[0]);
        after(MS);

        inject(frames.get(0), body -> {});
        assertThat(listener.await(Duration.ZERO)).as("after a late copy").isEmpty();
        inject(frames.get(0), body -> body.array()[15]++);
        assertThat(listener.await(Duration.ZERO))
                .as("after another transaction ID")
                .isPresent();
    }

    /** A core that has been reset starts again from the same IDs. */
    @Test
    void anEndedRequestIsForgottenOnceItsSenderMustHaveGivenUp() throws InterruptedException {
        client.qp.connect(address);
        nextRequest().reject(new byte[0]);
        after(16 * CM_TIMEOUT_NS);
        inject(frames.get(0), body -> {});
        assertThat(listener.await(Duration.ZERO)).isPresent();
    }

    @Test
    void ourOwnIdsAreNotUsedAgainSoon() {
        listener.close();
        for (int i = 0; i < 20_000; i++) {
            client.qp.connect(address);
            after(MS);
        }
        assertThat(frames.stream()
                        .map(frame -> madIn(frame).message())
                        .filter(Req.class::isInstance)
                        .map(CmMessage::senderId)
                        .distinct()
                        .count())
                .isEqualTo(20_000);
    }

    @Test
    void aFloodOfRequestsFillsTheBacklogAndNoMore() {
        client.qp.connect(address);
        after(MS);
        for (int i = 1; i < 1500; i++) {
            int number = i;
            inject(frames.get(0), body -> body.putInt(0, number).putShort(32, (short) (1000 + number)));
        }
        assertThat(pair.count(1, "cm_overflow"))
                .isEqualTo(1500 - server.device.limits().backlog());
    }

    /** Real messages with a few bytes changed, so that most still name a connection. */
    @Test
    void mutatedMessagesBreakNothing() throws InterruptedException {
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < 300; round++) {
            frames.clear();
            ConnectionEnd near = new ConnectionEnd(client.device, qp -> qp);
            ConnectionEnd far = new ConnectionEnd(server.device, qp -> qp);
            near.qp.connect(address);
            for (int step = 0; step < 12; step++) {
                after(random.nextLong(1, 300) * MS);
                try (ConnectionRequest request = listener.await(Duration.ZERO).orElse(null)) {
                    if (request != null
                            && request.transport() == Transport.RC
                            && far.qp.state() == QueuePairState.RESET) {
                        request.accept(far.qp);
                    }
                }
                inject(frames.get(random.nextInt(frames.size())), body -> {
                    body.put(random.nextInt(180), (byte) random.nextInt());
                    body.array()[17] = random.nextBoolean() ? body.array()[17] : (byte) random.nextInt(0x10, 0x19);
                });
            }
            CloseHelper.closeAll(near.domain, far.domain, near.cq, far.cq);
        }
        assertThat(wire).contains("REJ", "REP", "DREP", "SIDR_REP");
        listener.close();
        after(1000_000 * MS);
        assertThat(pair.devices).allMatch(device -> device.engine.nextDeadlineNs() == Time.NEVER);
    }

    /** Sends a frame again, with the body of its MAD changed. */
    private void inject(byte[] original, Consumer<ByteBuffer> change) {
        Packet packet = new Packet();
        packet.parse(Frame.of(original));
        byte[] mad = packet.copyOfPayload();
        change.accept(ByteBuffer.wrap(mad).slice(24, 232));
        packet.frame().bytes().putBytes(packet.payloadOffset(), mad);
        packet.seal(0, new Icrc());
        boolean fromClient =
                packet.source().toInetAddress().equals(client.qp.endpoint().address());
        pair.links.get(fromClient ? 0 : 1).commit(packet.frame());
        after(MS / 10);
    }

    private void assertBothCanWrite() throws InterruptedException {
        for (ConnectionEnd side : List.of(client, server)) {
            side.qp.post(side.writeTo(side.equals(client) ? server : client).buffer(side.region, 0, 2000));
            after(MS);
            assertThat(side.next().status()).isEqualTo(CompletionStatus.SUCCESS);
        }
    }

    private ConnectionRequest nextRequest() throws InterruptedException {
        long before = pair.count(1, "cm_rx_messages");
        assertThat(pair.runUntil(() -> pair.count(1, "cm_rx_messages") > before, 10 * CM_TIMEOUT_NS))
                .isTrue();
        return listener.await(Duration.ZERO).orElseThrow();
    }

    private static ConnectionException failureOf(Connection connection) {
        assertThat(connection.state()).isEqualTo(ConnectionState.FAILED);
        return (ConnectionException) catchThrowable(() -> connection.awaitEstablished(Duration.ZERO));
    }

    private void after(long ns) {
        pair.runUntil(() -> false, ns);
    }

    private static Mad madIn(byte[] frame) {
        Packet packet = new Packet();
        packet.parse(Frame.of(frame));
        return packet.bth().destinationQp() == Mad.QPN ? Mad.parse(packet.copyOfPayload()) : null;
    }
}
