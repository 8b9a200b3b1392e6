package org.jroce.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.jroce.core.units.Time;
import org.junit.jupiter.api.Test;

/** FLUSH and ATOMIC WRITE. */
class PlacementTest {
    @Test
    void anAtomicWriteWhoseResponseIsLostIsNotExecutedAgain() {
        VirtualConnection link =
                new VirtualConnection(Transport.RC, 1, options -> options.fault("drop,op=response,psn=0"));
        link.near.qp.post(
                new SendRequest().atomicWrite(link.far.region.address() + 8, link.far.region.remoteKey(), -2));
        link.pair.runUntil(() -> link.pair.count(1, "rx_atomic_requests") > 0, Time.SECOND_NS);
        assertThat(link.far.region.buffer().order(ByteOrder.nativeOrder()).getLong(8))
                .isEqualTo(-2);
        link.far.put(8, "the next");

        Completion completion = link.next(link.near.cq);

        assertThat(List.of(completion.kind(), completion.status()))
                .containsExactly(CompletionKind.ATOMIC_WRITE, CompletionStatus.SUCCESS);
        assertThat(link.pair.count(1, "duplicate_request")).isOne();
        assertThat(link.far.text(8, 8)).isEqualTo("the next");
    }

    @Test
    void aWordThatIsNotAlignedInMemoryIsNotWritten() {
        VirtualConnection link = new VirtualConnection();
        MemoryRegion odd =
                link.far.domain.register(ByteBuffer.allocateDirect(128).position(60), Access.REMOTE_WRITE);

        assertThat(link.perform(link.near, new SendRequest().atomicWrite(odd.address(), odd.remoteKey(), -1)))
                .isEqualTo(CompletionStatus.REMOTE_OPERATION_ERROR);
        assertThat(odd.buffer().getLong(0)).isZero();
    }

    @Test
    void aFlushTakesOnePsnHoweverLongItsRangeAndFollowsTheWritesBeforeIt() {
        VirtualConnection link =
                new VirtualConnection(Transport.RC, 1, options -> options.fault("drop,op=write,psn=15"));
        MemoryRegion remote = link.far.region;
        link.near.put(65_000, "last");

        link.near.qp.post(
                link.near.writeTo(link.far).buffer(link.near.region).unsignalled(),
                new SendRequest().flush(remote.address(), remote.remoteKey(), 1 << 16),
                new SendRequest().flush(remote.remoteKey()));

        assertThat(link.next(link.near.cq).kind()).isEqualTo(CompletionKind.FLUSH);
        assertThat(link.far.text(65_000, 4)).isEqualTo("last");
        assertThat(link.next(link.near.cq).isSuccess()).isTrue();
        assertThat(link.pair.count(1, "rx_flush_requests")).isEqualTo(2);
    }

    @Test
    void aFlushNeedsItsOwnRight() {
        VirtualConnection link = new VirtualConnection();
        MemoryRegion writable = link.far.domain.allocate(64, Access.REMOTE_WRITE);

        assertThat(link.perform(link.near, new SendRequest().flush(writable.remoteKey())))
                .isEqualTo(CompletionStatus.REMOTE_ACCESS_ERROR);
    }

    @Test
    void noMemoryIsPersistent() {
        VirtualConnection link = new VirtualConnection();

        assertThat(link.perform(
                        link.near,
                        new SendRequest().flush(link.far.region.remoteKey()).persistent()))
                .isEqualTo(CompletionStatus.REMOTE_INVALID_REQUEST);
    }
}
