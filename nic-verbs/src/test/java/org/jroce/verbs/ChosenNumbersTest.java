package org.jroce.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ChosenNumbersTest {
    private final DevicePair pair = DevicePair.open();

    @AfterEach
    void close() {
        pair.close();
    }

    @Test
    void aPeerReachesAQpAndRegionsByNumbersThatWereChosen() throws InterruptedException {
        ProtectionDomain domain = pair.second().createProtectionDomain();
        // Keys that differ only in their last byte share an index, which only a window may not.
        List<MemoryRegion> regions = IntStream.range(0, 3)
                .mapToObj(key -> domain.allocateAt(-4096, key, 4096, Access.LOCAL_WRITE, Access.REMOTE_WRITE))
                .toList();
        QueuePair target =
                domain.createQueuePair(QueuePairOptions.builder(pair.second().createCompletionQueue(1))
                        .number(0x21)
                        .build());
        CompletionQueue completions = pair.first().createCompletionQueue(1);
        QueuePair source = pair.first()
                .createProtectionDomain()
                .createQueuePair(QueuePairOptions.builder(completions).build());
        target.connect(source.endpoint());
        source.connect(new Endpoint(
                target.endpoint().address(), 0x21, target.endpoint().firstPsn()));

        Completion completion = new Completion();
        for (int key = 0; key < 3; key++) {
            source.post(new SendRequest().write(-1, key).inline(new byte[] {(byte) (key + 1)}));
            assertThat(completions.await(completion, Duration.ofMinutes(1)) && completion.isSuccess())
                    .isTrue();
        }
        assertThat(regions).map(region -> (int) region.buffer().get(4095)).containsExactly(1, 2, 3);
    }

    @Test
    void aNumberIsTakenUntilItsOwnerIsClosed() {
        ProtectionDomain domain = pair.first().createProtectionDomain();
        QueuePairOptions options = QueuePairOptions.builder(pair.first().createCompletionQueue(1))
                .number(0x21)
                .build();
        QueuePair qp = domain.createQueuePair(options);
        MemoryRegion region = domain.allocateAt(0, 7, 8);
        assertThatThrownBy(() -> domain.createQueuePair(options)).hasMessageContaining("already has a QP 0x000021");
        assertThatThrownBy(() -> domain.allocateAt(4096, 7, 8)).hasMessageContaining("R_Key 0x7 is in use");
        assertThatThrownBy(() -> domain.allocateAt(-4, 8, 8)).hasMessageContaining("pass the last address");

        qp.close();
        region.close();
        assertThat(domain.createQueuePair(options).endpoint().queuePairNumber()).isEqualTo(0x21);
        assertThat(domain.allocateAt(0, 7, 8).remoteKey()).isEqualTo(7);
    }
}
