package org.jroce.verbs;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Threading.class)
@Timeout(120)
class VerbsTest {
    @Parameter
    Threading threading;

    private DevicePair pair;
    private ConnectionEnd near;
    private ConnectionEnd far;

    @BeforeEach
    void connect() {
        connectWith(DeviceOptions.builder());
    }

    private void connectWith(DeviceOptions.Builder builder) {
        DeviceOptions options =
                builder.threading(threading).busyPoll(Duration.ZERO).build();
        pair = DevicePair.open(options, options);
        near = new ConnectionEnd(pair.first(), qp -> qp.maxBuffers(3).sendDepth(4096));
        far = new ConnectionEnd(pair.second(), qp -> qp.maxBuffers(3).receiveDepth(2));
        ConnectionEnd.connect(near, far);
    }

    @AfterEach
    void close() {
        pair.close();
    }

    @Test
    void aWriteWithImmediateDataIsReportedAtBothEnds() throws InterruptedException {
        near.put(0, "hello");
        far.qp.post(new ReceiveRequest().id(2));
        near.qp.post(near.writeTo(far).buffer(near.region, 0, 5).immediate(-7).id(1));

        assertThat(near.next()).hasToString("WRITE 1 of 5 bytes: SUCCESS");
        Completion arrival = far.next();
        assertThat(arrival).hasToString("RECEIVE_WRITE 2 of 5 bytes: SUCCESS");
        assertThat(arrival.hasImmediate()).isTrue();
        assertThat(arrival.immediate()).isEqualTo(-7);
        assertThat(arrival.queuePairNumber()).isEqualTo(far.qp.endpoint().queuePairNumber());
        assertThat(far.text(0, 5)).isEqualTo("hello");
        assertThat(far.qp.counters()).containsEntry("rx_write_requests", 1L);
    }

    @Test
    void aSendGathersAndScattersAndWaitsForItsReceiver() throws InterruptedException {
        near.put(0, "abcdef");
        near.qp.post(new SendRequest()
                .buffer(near.region, 4, 2)
                .buffer(near.region, 9, 0)
                .buffer(near.region, 0, 3));
        assertThat(near.cq.await(new Completion(), Duration.ofMillis(5))).isFalse();
        far.qp.post(new ReceiveRequest().buffer(far.region, 10, 1).buffer(far.region, 0, 9));

        assertThat(far.next().length()).isEqualTo(5);
        assertThat(far.text(10, 1) + far.text(0, 4)).isEqualTo("efabc");
    }

    @Test
    void aReadScattersAndAtomicsReturnTheOldValue() throws InterruptedException {
        far.put(8, "remote");
        long word = far.region.address();
        int key = far.region.remoteKey();
        SendRequest request = new SendRequest();
        near.qp.post(request.read(word + 8, key)
                .buffer(near.region, 103, 3)
                .buffer(near.region, 100, 3)
                .unsignalled());
        near.qp.post(request.fetchAndAdd(word, key, 5).buffer(near.region, 0, 8).unsignalled());
        near.qp.post(request.compareAndSwap(word, key, 5, -1).buffer(near.region, 8, 8));

        assertThat(near.next().kind()).isEqualTo(CompletionKind.COMPARE_AND_SWAP);
        assertThat(near.text(100, 6)).isEqualTo("oterem");
        assertThat(near.region.buffer().order(ByteOrder.nativeOrder()).getLong(8))
                .isEqualTo(5);
        assertThat(far.region.buffer().getLong(0)).isEqualTo(-1);
    }

    @Test
    void inlineDataIsCopiedByThePost() throws InterruptedException {
        byte[] bytes = "-inline".getBytes(US_ASCII);
        near.qp.post(near.writeTo(far).inline(bytes, 1, 6));
        Arrays.fill(bytes, (byte) 0);
        assertThat(near.next().length()).isEqualTo(6);
        assertThat(far.text(0, 6)).isEqualTo("inline");
    }

    @Test
    void onlyASolicitedMessageEndsASolicitedWait() throws InterruptedException {
        far.qp.post(new ReceiveRequest());
        far.qp.post(new ReceiveRequest());
        near.qp.post(new SendRequest());
        near.next();
        assertThat(far.cq.awaitSolicited(Duration.ofMillis(5))).isFalse();
        near.qp.post(new SendRequest().solicited());
        assertThat(far.cq.awaitSolicited(Duration.ofSeconds(30))).isTrue();
        assertThat(List.of(far.next().isSolicited(), far.next().isSolicited())).containsExactly(false, true);
        assertThat(far.cq.awaitSolicited(Duration.ZERO)).isFalse();
    }

    @Test
    void aDatagramSaysWhoSentIt() throws InterruptedException {
        ConnectionEnd from = new ConnectionEnd(pair.first(), qp -> qp.transport(Transport.UD));
        ConnectionEnd to = new ConnectionEnd(pair.second(), qp -> qp.transport(Transport.UD));
        from.qp.bind(1);
        to.qp.bind(2);
        to.qp.post(new ReceiveRequest().buffer(to.region));
        AddressHandle host = from.domain.createAddressHandle(to.qp.endpoint().address());
        from.qp.post(new SendRequest()
                .sendTo(host, to.qp.endpoint().queuePairNumber(), 2)
                .inline(new byte[] {'h', 'i'}));

        Completion arrival = to.next();
        assertThat(arrival.length()).isEqualTo(GlobalRouteHeader.LENGTH + 2);
        assertThat(arrival.sourceQueuePairNumber()).isEqualTo(from.qp.endpoint().queuePairNumber());
        assertThat(GlobalRouteHeader.source(to.region, 0))
                .isEqualTo(from.qp.endpoint().address());
        assertThat(to.text(GlobalRouteHeader.LENGTH, 2)).isEqualTo("hi");

        assertThatThrownBy(() -> from.qp.post(new SendRequest())).hasMessageContaining("sendTo is for UD");
        assertThatThrownBy(() -> from.qp.post(from.writeTo(to))).hasMessage("a UD QP cannot WRITE");
        assertThatThrownBy(() -> from.qp.connect(to.qp.endpoint())).hasMessageContaining("call bind");
        assertThatThrownBy(() -> to.qp.post(new SendRequest().sendTo(host, 1, 1)))
                .hasMessageContaining("another protection domain");
        host.close();
        assertThatThrownBy(() -> from.qp.post(new SendRequest().sendTo(host, 1, 1)))
                .hasMessage("the address handle is closed");
    }

    @Test
    void aSharedReceiveQueueOutlivesAFailedQpAndSaysWhenItRunsLow() throws InterruptedException {
        SharedReceiveQueue shared = far.domain.createSharedReceiveQueue(4, 1);
        QueuePairOptions options =
                QueuePairOptions.builder(far.cq).sharedReceiveQueue(shared).build();
        QueuePair doomed = far.domain.createQueuePair(options);
        QueuePair healthy = far.domain.createQueuePair(options);
        ConnectionEnd sender = new ConnectionEnd(pair.first(), qp -> qp);
        sender.qp.connect(healthy.endpoint());
        healthy.connect(sender.qp.endpoint());
        shared.post(new ReceiveRequest().id(1));
        shared.post(new ReceiveRequest().id(2));
        shared.armLimit(2);
        doomed.init();
        doomed.fail();
        sender.qp.post(new SendRequest());

        assertThat(far.next()).hasToString("RECEIVE 1 of 0 bytes: SUCCESS");
        AsyncEvent event = far.device.awaitEvent(Duration.ofSeconds(30)).orElseThrow();
        assertThat(event.kind()).isEqualTo(AsyncEvent.Kind.SHARED_RECEIVE_QUEUE_LOW);
        assertThat(event.source()).isSameAs(shared);
        assertThatThrownBy(() -> healthy.post(new ReceiveRequest())).hasMessageContaining("shared queue");
    }

    @Test
    void anOverrunIsAnEventForTheQueueAndForItsQpAndKeepsTheEarlierCompletions() throws InterruptedException {
        CompletionQueue small = near.device.createCompletionQueue(1);
        QueuePair qp = near.domain.createQueuePair(
                QueuePairOptions.builder(small).transport(Transport.UC).build());
        qp.connect(far.qp.endpoint());
        for (int i = 0; i < 100; i++) {
            qp.post(new SendRequest().id(i));
        }
        assertThat(near.device.awaitEvent(Duration.ofSeconds(30)).orElseThrow().source())
                .isSameAs(small);
        assertThat(near.device.awaitEvent(Duration.ofSeconds(30)).orElseThrow().source())
                .isSameAs(qp);
        Completion completion = new Completion();
        assertThatThrownBy(() -> {
                    for (long id = 0; small.poll(completion); id++) {
                        assertThat(completion.id()).isEqualTo(id);
                    }
                })
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("overran");
        assertThat(completion.id()).isPositive();
    }

    @Test
    void aRegionClosedUnderAWaitingSendFailsIt() throws InterruptedException {
        near.qp.post(new SendRequest().buffer(near.region, 0, 8));
        near.region.close();
        assertThat(near.next().status()).isEqualTo(CompletionStatus.LOCAL_PROTECTION_ERROR);
    }

    @Test
    void morePostsThanTheRingHoldsCompleteInOrder() throws InterruptedException {
        for (int i = 0; i < 4096; i++) {
            near.qp.post(near.writeTo(far).buffer(near.region, 0, 8).id(i));
        }
        for (int i = 0; i < 4096; i++) {
            assertThat(near.next().id()).isEqualTo(i);
        }
        assertThat(near.qp.sendRoom()).isEqualTo(4096);
    }

    @Test
    void aRefusedWriteIsExplainedAtBothEnds() throws InterruptedException {
        near.qp.post(new SendRequest()
                .write(far.region.address() + 1, far.region.remoteKey())
                .buffer(near.region));
        assertThat(near.next().status()).isEqualTo(CompletionStatus.REMOTE_ACCESS_ERROR);
        assertThat(near.qp.failure().orElseThrow()).contains("WRITE 0 of 65536 bytes", "remote access error");
        assertThat(far.qp.failure().orElseThrow()).contains("not inside the region");
        assertThat(far.device.awaitEvent(Duration.ofSeconds(30)).orElseThrow().message())
                .contains("not inside the region");
    }

    @Test
    void aFailedQpFlushesAndCanBeResetAndConnectedAgain() throws InterruptedException {
        far.qp.post(new ReceiveRequest());
        far.qp.fail();
        assertThat(far.next().status()).isEqualTo(CompletionStatus.FLUSHED);
        assertThat(far.qp.state()).isEqualTo(QueuePairState.ERROR);

        far.qp.reset();
        far.qp.init();
        far.qp.readyToReceive(near.qp.endpoint(), ConnectOptions.defaults());
        near.qp.post(near.writeTo(far));
        assertThat(near.next().isSuccess()).isTrue();
        assertThatThrownBy(() -> far.qp.post(new SendRequest())).hasMessageContaining("this one is in RTR");
    }

    @Test
    void misuseIsRefusedByName() {
        far.qp.post(new ReceiveRequest());
        far.qp.post(new ReceiveRequest());
        assertThatThrownBy(() -> far.qp.post(new ReceiveRequest())).hasMessageContaining("receive queue is full");
        assertThatThrownBy(() -> near.qp.connect(far.qp.endpoint())).hasMessageContaining("is in state RTS");
        assertThatThrownBy(() -> new SendRequest().buffer(near.region, Long.MAX_VALUE, 8))
                .isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> near.domain.register(ByteBuffer.allocate(8))).hasMessageContaining("direct");
        assertThatThrownBy(() -> near.domain.createQueuePair(
                        QueuePairOptions.builder(far.cq).build()))
                .hasMessageContaining("another device");

        assertThatThrownBy(() -> near.qp.post(new SendRequest().inline(new byte[65])))
                .hasMessageContaining("takes 64");
        assertThatThrownBy(
                        () -> near.qp.post(new SendRequest().inline(new byte[1]).buffer(near.region)))
                .hasMessageContaining("not both");
        assertThatThrownBy(() -> near.qp.post(new SendRequest().read(0, 0).immediate(1)))
                .hasMessageContaining("neither");
        assertThatThrownBy(() -> near.domain.register(near.region.buffer(1, 8), Access.REMOTE_ATOMIC))
                .hasMessageContaining("multiple of 8");
        assertThatThrownBy(() ->
                        near.device.createCompletionQueue(near.device.limits().completionQueueDepth() + 1))
                .hasMessageContaining("must be from 1");
        near.region.close();
        assertThatThrownBy(() -> near.qp.post(new SendRequest().buffer(near.region)))
                .hasMessage("the memory region is closed");
    }

    @Test
    void closingTheDeviceClosesAllButLeavesViewsReadable() {
        near.put(0, "kept");
        pair.first().close();
        assertThatThrownBy(() -> near.qp.post(new SendRequest())).hasMessage("the queue pair is closed");
        assertThatThrownBy(() -> near.cq.poll(new Completion())).hasMessage("the completion queue is closed");
        assertThatThrownBy(near.device::counters).hasMessage("the device is closed");
        assertThat(near.text(0, 4)).isEqualTo("kept");
    }

    @Test
    void aWaitCanBeInterrupted() {
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> near.cq.await(new Completion(), Duration.ofDays(1)))
                .isInstanceOf(InterruptedException.class);
    }

    @Test
    void postingPollingAndThePacketPathMakeNoGarbage() throws InterruptedException {
        assertNoGarbage();
    }

    @Test
    void feedbackAndSelectiveRepeatMakeNoGarbage() throws InterruptedException {
        pair.close();
        connectWith(DeviceOptions.builder()
                .congestionAlgorithm(CongestionAlgorithm.named("hpcc"))
                .selectiveRepeat()
                .spray(8));
        assertNoGarbage();
        assertThat(near.device.counters().get("ext_rx_feedback")).isPositive();
    }

    private void assertNoGarbage() throws InterruptedException {
        com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long[] ids = Thread.getAllStackTraces().keySet().stream()
                .filter(thread ->
                        thread == Thread.currentThread() || thread.getName().equals("jroce-engine"))
                .mapToLong(Thread::getId)
                .toArray();
        // The JVM allocates a little on its own while it compiles, so the quietest round counts.
        long leastBytes = Long.MAX_VALUE;
        for (int round = 0; round < 10; round++) {
            long before = LongStream.of(threads.getThreadAllocatedBytes(ids)).sum();
            writeMany(1000);
            leastBytes = Math.min(
                    leastBytes,
                    LongStream.of(threads.getThreadAllocatedBytes(ids)).sum() - before);
        }
        // The smallest object takes 16 bytes, so this is less than one for every four messages.
        assertThat(leastBytes).isLessThan(1000 * 4);
    }

    private void writeMany(int messages) throws InterruptedException {
        long address = far.region.address();
        int key = far.region.remoteKey();
        SendRequest[] requests = {
            near.writeTo(far).buffer(near.region),
            new SendRequest().read(address, key).buffer(near.region),
            new SendRequest().fetchAndAdd(address, key, 1).buffer(near.region, 0, 8),
            near.writeTo(far).inline(new byte[8])
        };
        Completion completion = new Completion();
        Duration retransmission = Duration.ofSeconds(30);
        for (int i = 0; i < messages; i++) {
            near.qp.post(requests[i % requests.length]);
            if (!near.cq.await(completion, retransmission) || !completion.isSuccess()) {
                throw new AssertionError(completion);
            }
        }
    }
}
