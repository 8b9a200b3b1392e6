package org.jroce.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.SplittableRandom;
import org.jroce.verbs.MemoryWindow.WindowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryWindowTest {
    private static final int OFFSET = 1000;

    private VirtualConnection link = new VirtualConnection();

    @ParameterizedTest
    @EnumSource(WindowType.class)
    void aWindowOpensARangeOfARegionThatIsOtherwiseClosed(WindowType type) {
        MemoryRegion closed = link.far.domain.allocate(4096, Access.LOCAL_WRITE, Access.BIND_WINDOW);
        MemoryWindow window = link.far.domain.createWindow(type);
        link.far.qp.post(new SendRequest()
                .bind(window, closed, OFFSET, 5, Access.REMOTE_WRITE)
                .id(7));
        Completion bound = link.next(link.far.cq);
        assertThat(List.of(bound.kind(), bound.id())).containsExactly(CompletionKind.BIND_WINDOW, 7L);
        assertThat(link.pair.count(1, "tx_packets")).isZero();

        assertThat(write(closed.address() + OFFSET, window.remoteKey())).isEqualTo(CompletionStatus.SUCCESS);
        assertThat(closed.buffer().get(OFFSET + 4)).isEqualTo((byte) 'o');
        assertThat(write(closed.address() + OFFSET + 1, window.remoteKey()))
                .isEqualTo(CompletionStatus.REMOTE_ACCESS_ERROR);
        assertThat(closed.buffer().get(OFFSET + 5)).isZero();
    }

    @ParameterizedTest
    @EnumSource(WindowType.class)
    void onlyAWindowOfType1ServesAnotherQp(WindowType type) {
        MemoryWindow window = bound(type);

        anotherConnection()
                .post(new SendRequest().write(start(), window.remoteKey()).inline(new byte[1]));

        assertThat(link.next(link.near.cq).isSuccess()).isEqualTo(type == WindowType.TYPE_1);
    }

    @Test
    void anotherQpsPeerCannotInvalidateAWindow() {
        MemoryWindow window = bound(WindowType.TYPE_2);

        anotherConnection().post(new SendRequest().sendAndInvalidate(window.remoteKey()));

        assertThat(link.next(link.near.cq).status()).isEqualTo(CompletionStatus.REMOTE_INVALID_REQUEST);
        assertThat(write(start(), window.remoteKey())).isEqualTo(CompletionStatus.SUCCESS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"local invalidate", "SEND with invalidate", "window closed", "region closed"})
    void theKeyStopsWorkingAfter(String event) {
        MemoryWindow window = bound(WindowType.TYPE_2);
        int key = window.remoteKey();
        assertThat(write(start(), key)).isEqualTo(CompletionStatus.SUCCESS);

        switch (event) {
            case "local invalidate" ->
                assertThat(link.perform(link.far, new SendRequest().localInvalidate(key)))
                        .isEqualTo(CompletionStatus.SUCCESS);
            case "SEND with invalidate" -> {
                link.far.qp.post(new ReceiveRequest().buffer(link.far.region));
                link.perform(link.near, new SendRequest().sendAndInvalidate(key).buffer(link.near.region, 0, 9000));
                Completion received = link.next(link.far.cq);
                assertThat(List.of(received.invalidatedKey(), received.length()))
                        .containsExactly(key, 9000);
                assertThat(received.hasImmediate()).isFalse();
                assertThat(received.immediate()).isZero();
            }
            case "window closed" -> window.close();
            default -> link.far.region.close();
        }

        assertThat(write(start(), key)).isEqualTo(CompletionStatus.REMOTE_ACCESS_ERROR);
    }

    @Test
    void aNewBindEndsTheEarlierKey() {
        MemoryWindow window = bound(WindowType.TYPE_1);
        int earlier = window.remoteKey();
        link.perform(link.far, new SendRequest().bind(window, link.far.region, OFFSET, 64, Access.REMOTE_WRITE));

        assertThat(write(start(), window.remoteKey())).isEqualTo(CompletionStatus.SUCCESS);
        assertThat(write(start(), earlier)).isEqualTo(CompletionStatus.REMOTE_ACCESS_ERROR);
    }

    @Test
    void aPeerCannotInvalidateARegion() {
        link.far.qp.post(new ReceiveRequest().buffer(link.far.region));

        assertThat(link.perform(link.near, new SendRequest().sendAndInvalidate(link.far.region.remoteKey())))
                .isEqualTo(CompletionStatus.REMOTE_INVALID_REQUEST);
        assertThat(link.far.qp.failure().orElseThrow()).contains("names no window of type 2");
    }

    @ParameterizedTest
    @EnumSource(names = {"RC", "UC"})
    void aBadBindSaysWhyAfterTheRequestsBeforeItAndStopsThoseAfterIt(Transport transport) {
        link = new VirtualConnection(transport, 1, options -> options);
        MemoryRegion readOnly = link.near.domain.allocate(64, Access.BIND_WINDOW);
        MemoryWindow window = link.near.domain.createWindow(WindowType.TYPE_2);

        link.near.qp.post(
                link.near.writeTo(link.far).buffer(link.near.region),
                new SendRequest().bind(window, readOnly, 0, 64, Access.REMOTE_WRITE),
                link.near.writeTo(link.far));

        assertThat(List.of(1, 2, 3).stream().map(each -> link.next(link.near.cq).status()))
                .containsExactly(
                        CompletionStatus.SUCCESS, CompletionStatus.WINDOW_BIND_ERROR, CompletionStatus.FLUSHED);
        assertThat(link.near.qp.failure().orElseThrow()).contains("needs a region that allows local writes");
        link.settle();
        assertThat(link.pair.count(1, "rx_write_requests")).isOne();
    }

    /** A second bind of a window of type 2 would fail, so each success shows that going back executed none again. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void underLossEachLocalRequestIsExecutedOnceAndCompletesInItsTurn(long seed) {
        link = new VirtualConnection(Transport.RC, seed, options -> options.fault("drop,p=8%,seed=" + seed));
        SplittableRandom random = new SplittableRandom(seed);
        MemoryWindow window = link.near.domain.createWindow(WindowType.TYPE_2);
        boolean isBound = false;
        for (int id = 0; id < 120; id++) {
            SendRequest request = new SendRequest();
            switch (random.nextInt(4)) {
                case 0 ->
                    request.read(link.far.region.address(), link.far.region.remoteKey())
                            .buffer(link.near.region, 0, 9000);
                case 1 -> request = link.near.writeTo(link.far).buffer(link.near.region, 0, 9000);
                default -> {
                    request = isBound
                            ? request.localInvalidate(window.remoteKey())
                            : request.bind(window, link.near.region, 0, 8, Access.REMOTE_READ);
                    isBound = !isBound;
                }
            }
            link.near.qp.post((random.nextInt(4) == 0 ? request.fence() : request).id(id));
        }

        for (int id = 0; id < 120; id++) {
            Completion completion = link.next(link.near.cq);
            assertThat(List.of(completion.id(), completion.status()))
                    .containsExactly((long) id, CompletionStatus.SUCCESS);
        }
        assertThat(link.pair.count(0, "retransmitted_packets")).isPositive();
    }

    private MemoryWindow bound(WindowType type) {
        MemoryWindow window = link.far.domain.createWindow(type);
        assertThat(link.perform(
                        link.far, new SendRequest().bind(window, link.far.region, OFFSET, 64, Access.REMOTE_WRITE)))
                .isEqualTo(CompletionStatus.SUCCESS);
        return window;
    }

    private QueuePair anotherConnection() {
        QueuePair near = link.near.domain.createQueuePair(
                QueuePairOptions.builder(link.near.cq).build());
        QueuePair far = link.far.domain.createQueuePair(
                QueuePairOptions.builder(link.far.cq).build());
        near.connect(far.endpoint());
        far.connect(near.endpoint());
        far.post(new ReceiveRequest());
        return near;
    }

    private long start() {
        return link.far.region.address() + OFFSET;
    }

    private CompletionStatus write(long address, int key) {
        link.near.put(0, "hello");
        return link.perform(link.near, new SendRequest().write(address, key).buffer(link.near.region, 0, 5));
    }
}
