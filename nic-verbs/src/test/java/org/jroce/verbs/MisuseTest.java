package org.jroce.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What a careless or unlucky program does, and must get a plain answer to. */
@ParameterizedClass
@EnumSource(Threading.class)
@Timeout(60)
class MisuseTest {
    @Parameter
    Threading threading;

    private volatile Consumer<String> trace = line -> {};
    private DevicePair pair;
    private ConnectionEnd near;
    private ConnectionEnd far;

    private void open(Transport transport) {
        DeviceOptions.Builder options = DeviceOptions.builder().threading(threading);
        DeviceOptions untraced = options.build();
        pair = DevicePair.open(options.trace(line -> trace.accept(line)).build(), untraced);
        near = new ConnectionEnd(pair.first(), qp -> qp.transport(transport));
        far = new ConnectionEnd(pair.second(), qp -> qp.transport(transport));
        ConnectionEnd.connect(near, far);
    }

    @AfterEach
    void close() {
        CloseHelper.quietClose(pair);
    }

    @Test
    void aWriteOfTheLastConnectionCannotPassForOneOfTheNext() throws InterruptedException {
        open(Transport.RC);
        near.qp.post(near.writeTo(far).inline(new byte[] {1}));
        near.next();
        near.qp.reset();
        near.qp.connect(
                far.qp.endpoint(), ConnectOptions.builder().ackTimeout(8).build());
        near.qp.post(near.writeTo(far).inline(new byte[] {2}));
        assertThat(near.next().status()).isEqualTo(CompletionStatus.RETRY_EXCEEDED);

        near.qp.reset();
        far.qp.reset();
        ConnectionEnd.connect(near, far);
        near.qp.post(near.writeTo(far).inline(new byte[] {3}));
        assertThat(near.next().isSuccess()).isTrue();
        assertThat(far.region.buffer().get(0)).isEqualTo((byte) 3);
    }

    @Test
    void aLocalErrorThatSendsNothingStillWakesTheWaiter() throws InterruptedException {
        open(Transport.UC);
        MemoryRegion foreign = near.device.createProtectionDomain().allocate(8);
        near.qp.post(near.writeTo(far).buffer(near.region).unsignalled());
        near.qp.post(new SendRequest().buffer(foreign));
        Completion completion = new Completion();
        assertThat(near.cq.await(completion, Duration.ofDays(1))).isTrue();
        assertThat(completion.status()).isEqualTo(CompletionStatus.LOCAL_PROTECTION_ERROR);
    }

    @Test
    void aLongWriteToAClosedPeerRunsOutOfRetries() throws InterruptedException {
        open(Transport.RC);
        SendRequest write = near.writeTo(far).buffer(near.domain.allocate(4 << 20));
        pair.second().close();
        near.qp.post(write);
        assertThat(near.next().status()).isEqualTo(CompletionStatus.RETRY_EXCEEDED);
    }

    @Test
    void closingFromAnotherThreadEndsAPollerWithAnException() throws InterruptedException {
        open(Transport.RC);
        CountDownLatch polling = new CountDownLatch(1);
        CompletableFuture<Void> poller = CompletableFuture.runAsync(() -> {
            while (!near.cq.poll(new Completion())) {
                polling.countDown();
            }
        });
        polling.await();
        pair.first().close();
        assertThatThrownBy(poller::join).hasMessageContaining("is closed");
    }

    @Test
    void aTraceConsumerThatCallsItsDeviceIsRefused() {
        open(Transport.RC);
        List<String> refusals = new CopyOnWriteArrayList<>();
        trace = line -> Stream.<Runnable>of(near.device::counters, near.device::close)
                .forEach(call -> refusals.add(catchThrowable(call::run).getMessage()));
        near.qp.fail();
        assertThat(refusals).hasSize(2).allMatch(message -> message.contains("must not call"));
    }

    @Test
    void anEngineThatDiesShowsItsCauseThroughTryWithResources() {
        open(Transport.RC);
        trace = line -> {
            throw new ArithmeticException("the cause");
        };
        assertThatThrownBy(() -> {
                    try (Device device = pair.first()) {
                        near.qp.post(near.writeTo(far));
                        near.next();
                    }
                })
                .hasMessageContaining("the cause");
    }

    @Test
    void aRegionOfAnotherDeviceAndASecondConnectAreRefusedAtTheCall() {
        open(Transport.RC);
        assertThatThrownBy(() -> near.qp.post(new SendRequest().buffer(far.region)))
                .hasMessageContaining("another device");
        assertThatThrownBy(() -> near.qp.connect(far.qp.endpoint())).hasMessageContaining("reset it");
        assertThat(near.qp.state()).isEqualTo(QueuePairState.RTS);
    }
}
