package org.jroce.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What a server with many clients needs: several devices, one wait, chains, batches, contexts and events. */
@ParameterizedClass
@EnumSource(Threading.class)
@Timeout(120)
class ServerTest {
    private static final Duration LONG = Duration.ofSeconds(60);

    @Parameter
    Threading threading;

    private final MemoryNetwork network = MemoryNetwork.open();

    private ConnectionEnd addHost() {
        return new ConnectionEnd(
                network.addDevice(DeviceOptions.builder().threading(threading).build()),
                qp -> qp.sendDepth(4).receiveDepth(4));
    }

    @AfterEach
    void close() {
        network.close();
    }

    @Test
    void oneThreadServesFiveClientsWithOneWait() throws InterruptedException {
        ConnectionEnd server = addHost();
        server.device.subscribe(AsyncEvent.Kind.DISCONNECTED);
        Listener listener = server.device.listen(7471);
        Map<CompletionQueue, Connection> clients = new HashMap<>();
        for (int i = 0; i < 5; i++) {
            ConnectionEnd client = addHost();
            clients.put(client.cq, client.qp.connect(new InetSocketAddress("198.18.0.1", 7471)));
        }
        List<Waitable> sources = new ArrayList<>(List.of(listener, server.cq, server.device));
        sources.addAll(clients.keySet());
        List<Object> heardFrom = new ArrayList<>();
        List<Object> gone = new ArrayList<>();

        while (gone.size() < 5) {
            for (Waitable ready : Waitable.awaitAny(sources, LONG)) {
                if (ready == listener) {
                    ConnectionRequest request = listener.await(Duration.ZERO).orElseThrow();
                    QueuePair qp = server.domain.createQueuePair(
                            QueuePairOptions.builder(server.cq).build());
                    qp.setContext(request.peer().getHostString());
                    qp.init();
                    qp.post(new ReceiveRequest());
                    request.accept(qp);
                    Connection client = clients.values().stream()
                            .filter(each ->
                                    each.localAddress().equals(request.peer().getAddress()))
                            .findFirst()
                            .orElseThrow();
                    client.awaitEstablished(LONG);
                    client.queuePair().post(new SendRequest());
                } else if (ready == server.cq) {
                    heardFrom.add(server.next().context());
                } else if (ready == server.device) {
                    gone.add(((Connection) server.device
                                    .awaitEvent(Duration.ZERO)
                                    .orElseThrow()
                                    .source())
                            .queuePair()
                            .context());
                } else {
                    assertThat(((CompletionQueue) ready).poll(new Completion[4]))
                            .isEqualTo(1);
                    clients.get(ready).close();
                }
            }
        }

        assertThat(heardFrom)
                .containsExactlyInAnyOrderElementsOf(gone)
                .containsExactlyInAnyOrder("198.18.0.2", "198.18.0.3", "198.18.0.4", "198.18.0.5", "198.18.0.6");
        assertThat(Waitable.awaitAny(sources, Duration.ZERO)).isEmpty();
    }

    @Test
    void longMessagesToTwoHostsAtOnceArriveWhole() throws InterruptedException {
        ConnectionEnd sender = addHost();
        byte[] bytes = new byte[4 << 20];
        new SplittableRandom(1).nextBytes(bytes);
        MemoryRegion source = sender.domain.allocate(bytes.length);
        source.buffer().put(bytes);
        List<MemoryRegion> targets = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            ConnectionEnd receiver = addHost();
            QueuePair qp = sender.domain.createQueuePair(
                    QueuePairOptions.builder(sender.cq).build());
            qp.connect(receiver.qp.endpoint());
            receiver.qp.connect(qp.endpoint());
            targets.add(receiver.domain.allocate(bytes.length, Access.REMOTE_WRITE));
            qp.post(new SendRequest()
                    .write(targets.get(i).address(), targets.get(i).remoteKey())
                    .buffer(source));
        }

        assertThat(List.of(sender.next(), sender.next())).allMatch(Completion::isSuccess);
        assertThat(targets).allMatch(target -> target.buffer().equals(source.buffer()));
        assertThatThrownBy(() -> sender.domain.createAddressHandle(InetAddress.getByName("198.18.0.4")))
                .hasMessageContaining("none has the address 198.18.0.4");
    }

    @Test
    void clientsMayComeAndGoBeyondTheNumberOfAddresses() throws InterruptedException {
        ConnectionEnd server = addHost();
        for (int i = 0; i < 253; i++) {
            network.addDevice(
                            DeviceOptions.builder().threading(Threading.CALLER).build())
                    .close();
        }

        ConnectionEnd client = addHost();
        ConnectionEnd.connect(client, server);
        client.qp.post(client.writeTo(server));

        assertThat(client.device.addresses())
                .extracting(InetAddress::getHostAddress)
                .containsExactly("198.18.0.2");
        assertThat(client.next().status()).isEqualTo(CompletionStatus.SUCCESS);
    }

    @Test
    void aChainIsPostedWholeOrNotAtAllAndPolledInOrder() throws InterruptedException {
        ConnectionEnd near = addHost();
        ConnectionEnd far = addHost();
        ConnectionEnd.connect(near, far);
        SendRequest[] sends =
                IntStream.range(0, 5).mapToObj(id -> new SendRequest().id(id)).toArray(SendRequest[]::new);

        assertThatThrownBy(() -> near.qp.post(sends)).hasMessageContaining("no room for 5");
        assertThatThrownBy(() -> near.qp.post(sends[0], new SendRequest().inline(new byte[65])))
                .hasMessageContaining("takes 64");
        assertThatThrownBy(() -> far.qp.post(new ReceiveRequest().id(99), new ReceiveRequest().buffer(near.region)))
                .hasMessageContaining("another device");
        assertThat(near.qp.sendRoom()).isEqualTo(4);
        far.qp.post(new ReceiveRequest().id(10), new ReceiveRequest().id(11), new ReceiveRequest().id(12));
        near.qp.post(sends, 3);

        assertThat(List.of(near.next(), near.next(), near.next()))
                .extracting(Completion::id)
                .containsExactly(0L, 1L, 2L);
        Completion[] batch = new Completion[2];
        assertThat(far.cq.poll(batch)).isEqualTo(2);
        assertThat(batch).extracting(Completion::id).containsExactly(10L, 11L);
        assertThat(far.cq.poll(batch)).isEqualTo(1);
        assertThat(batch[0].id()).isEqualTo(12);
        assertThat(far.cq.poll(batch)).isZero();
    }

    @Test
    void aBatchGivesAllFromBeforeAnOverrunWithTheirClosedQps() {
        ConnectionEnd host = addHost();
        CompletionQueue small = host.device.createCompletionQueue(1);
        List<QueuePair> qps = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            qps.add(host.domain.createQueuePair(QueuePairOptions.builder(small).build()));
            qps.get(i).init();
            qps.get(i).post(new ReceiveRequest().id(i));
        }
        qps.forEach(QueuePair::fail);
        qps.forEach(QueuePair::close);

        Completion[] batch = new Completion[40];
        int count = small.poll(batch);

        assertThat(Arrays.copyOf(batch, count))
                .extracting(Completion::queuePair)
                .isEqualTo(qps.subList(0, 10));
        assertThatThrownBy(() -> small.poll(batch)).hasMessageContaining("overran");
    }

    @Test
    void eventsOfHealthyRunsComeOnlyAfterASubscription() throws InterruptedException {
        ConnectionEnd client = addHost();
        ConnectionEnd server = addHost();
        SharedReceiveQueue shared = server.domain.createSharedReceiveQueue(4, 1);
        QueuePair qp = server.domain.createQueuePair(
                QueuePairOptions.builder(server.cq).sharedReceiveQueue(shared).build());
        Listener listener = server.device.listen(7471);
        List<AsyncEvent.Kind> kinds = new ArrayList<>();

        for (int round = 0; round < 2; round++) {
            Connection active = client.qp.connect(new InetSocketAddress("198.18.0.2", 7471));
            Connection passive = listener.await(LONG).orElseThrow().accept(qp);
            active.awaitEstablished(LONG);
            active.disconnect();
            passive.awaitDisconnected(LONG);
            client.qp.reset();
            qp.reset();
            server.device.subscribe(AsyncEvent.Kind.values());
        }

        for (Optional<AsyncEvent> event; (event = server.device.awaitEvent(Duration.ZERO)).isPresent(); ) {
            kinds.add(event.get().kind());
        }
        assertThat(kinds).containsExactly(AsyncEvent.Kind.LAST_WQE_REACHED, AsyncEvent.Kind.DISCONNECTED);
    }

    @Test
    void closingASourceEndsTheWaitOfAnotherThread() {
        ConnectionEnd one = addHost();
        Listener listener = addHost().device.listen(7471);
        CompletableFuture<?> waiter = CompletableFuture.supplyAsync(
                () -> catchThrowable(() -> Waitable.awaitAny(List.of(listener, one.cq), Duration.ofDays(1))));

        listener.close();

        assertThat(waiter.join()).hasToString("java.lang.IllegalStateException: the listener is closed");
    }

    @Test
    void closingADeviceEndsEveryWaitOnItWithAnException() throws InterruptedException {
        Duration day = Duration.ofDays(1);
        ConnectionEnd other = addHost();
        List<ThrowingConsumer<ConnectionEnd>> waits = List.of(
                end -> end.device.awaitEvent(day),
                end -> end.cq.await(new Completion(), day),
                end -> end.cq.awaitSolicited(day),
                end -> end.device.listen(7471).await(day),
                end -> Waitable.awaitAny(List.of(other.cq, end.cq), day));
        for (ThrowingConsumer<ConnectionEnd> wait : waits) {
            ConnectionEnd end = addHost();
            AtomicReference<Throwable> outcome = new AtomicReference<>();
            Thread waiter = new Thread(() -> outcome.set(catchThrowable(() -> wait.acceptThrows(end))));
            waiter.start();
            while (waiter.isAlive() && waiter.getState() != Thread.State.TIMED_WAITING) {
                Thread.sleep(1);
            }

            end.device.close();
            waiter.join();

            assertThat(outcome.get()).isInstanceOf(IllegalStateException.class).hasMessageContaining("closed");
        }
    }

    @Test
    void devicesThatOneThreadCannotWaitForAreRefused() {
        Device own = network.addDevice();
        Device caller = network.addDevice(
                DeviceOptions.builder().threading(Threading.CALLER).build());
        for (List<Device> devices : List.of(List.of(own, caller), List.of(caller, own), List.<Device>of())) {
            assertThatThrownBy(() -> Waitable.awaitAny(devices, LONG)).isInstanceOf(IllegalArgumentException.class);
        }
    }
}
