package org.jroce.linux.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.jroce.linux.Prerequisites;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class NumberPipeTest {
    private final NumberPipe pipe = new NumberPipe();

    @BeforeAll
    static void requireLinux() {
        Prerequisites.requireLinux();
    }

    @AfterEach
    void close() {
        pipe.close();
    }

    @Test
    void withdrawingANumberKeepsTheOthersInOrder() {
        assertThat(List.of(1, 7, -2, 7, 3)).allMatch(pipe::offer);

        assertThat(pipe.withdraw(7)).isEmpty();

        assertThat(read()).containsExactly(1, -2, 3);
    }

    @Test
    void withdrawingFromAnEmptyPipeDoesNotWait() {
        assertThat(pipe.withdraw(7)).isEmpty();

        pipe.offer(7);
        assertThat(read()).containsExactly(7);
    }

    @Test
    void aFullPipeRefusesANumberAndLosesNone() {
        int accepted = 0;
        while (pipe.offer(accepted)) {
            accepted++;
        }

        assertThat(read()).isEqualTo(IntStream.range(0, accepted).toArray());
        assertThat(pipe.offer(0)).isTrue();
    }

    @Test
    void aPipeWhoseReaderHasGoneRefusesANumber() {
        pipe.readingEnd().close();

        assertThat(pipe.offer(1)).isFalse();
    }

    private int[] read() {
        Struct numbers = new Struct(1 << 20);
        long bytes = LibC.get().read(pipe.readingEnd().fd(), numbers.address(), numbers.capacity());
        return IntStream.range(0, (int) bytes / Integer.BYTES)
                .map(i -> numbers.getInt(i * Integer.BYTES))
                .toArray();
    }
}
