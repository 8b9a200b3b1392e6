package org.jroce.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.time.Duration;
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
    private Side near;
    private Side far;

    @BeforeEach
    void connect() {
        DeviceOptions options = DeviceOptions.builder()
                .threading(threading)
                .busyPoll(Duration.ZERO)
                .build();
        pair = DevicePair.open(options, options);
        near = new Side(pair.first(), qp -> qp.maxBuffers(3).sendDepth(4096));
        far = new Side(pair.second(), qp -> qp.maxBuffers(3).receiveDepth(2));
        Side.connect(near, far);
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
        assertThatThrownBy(() -> near.qp.connect(far.qp.endpoint())).hasMessageContaining("this one is in RTS");
        assertThatThrownBy(() -> new SendRequest().buffer(near.region, Long.MAX_VALUE, 8))
                .isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> near.domain.register(ByteBuffer.allocate(8))).hasMessageContaining("direct");
        assertThatThrownBy(() -> near.domain.createQueuePair(
                        QueuePairOptions.builder(far.cq).build()))
                .hasMessageContaining("another device");
        assertThatThrownBy(near.cq::close).hasMessageContaining("still in use");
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
        SendRequest request = near.writeTo(far).buffer(near.region);
        Completion completion = new Completion();
        Duration patience = Duration.ofSeconds(30);
        for (int i = 0; i < messages; i++) {
            near.qp.post(request);
            if (!near.cq.await(completion, patience) || !completion.isSuccess()) {
                throw new AssertionError(completion);
            }
        }
    }
}
