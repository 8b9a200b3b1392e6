package org.jroce.linux.packet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.agrona.CloseHelper;
import org.jroce.linux.Prerequisites;
import org.jroce.linux.net.PrivateHost;
import org.jroce.linux.sys.LinuxException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Each test has its own network namespace, so that no running jroce holds a block or misses one. */
class QpnBlockTest {
    private final PrivateHost host = new PrivateHost();
    private final List<QpnBlock> blocks = new ArrayList<>();

    @BeforeAll
    static void requireNamespaces() {
        Prerequisites.requireNamespaces();
    }

    @AfterEach
    void close() {
        CloseHelper.closeAll(blocks);
        host.close();
    }

    @Test
    void allBlocksButTheFirstAndTheLastAreGivenOutOnce() {
        int[] firstQpns =
                IntStream.range(0, 254).map(i -> claim().firstQpn()).sorted().toArray();

        assertThat(firstQpns)
                .isEqualTo(
                        IntStream.rangeClosed(1, 254).map(block -> block << 16).toArray());
        assertThatThrownBy(this::claim).isInstanceOf(LinuxException.class).hasMessageContaining("are taken");
        blocks.get(100).close();
        assertThat(claim().firstQpn()).isEqualTo(blocks.get(100).firstQpn());
    }

    @Test
    void aNumberIsClaimedOnlyWithinItsBlockAndItsNamespace() {
        int first = claim().firstQpn();

        assertThat(List.of(first - 1, first, first + QpnBlock.SIZE - 1, first + QpnBlock.SIZE))
                .map(qpn -> host.call(() -> QpnBlock.isClaimed(qpn)))
                .containsExactly(false, true, true, false);
        try (PrivateHost other = new PrivateHost()) {
            assertThat(other.call(() -> QpnBlock.isClaimed(first))).isFalse();
        }
    }

    /** Each search starts at the same block, so it has to pass over those that are taken. */
    private QpnBlock claim() {
        QpnBlock block = host.call(() -> QpnBlock.claimAny(new SplittableRandom(1)));
        blocks.add(block);
        return block;
    }
}
