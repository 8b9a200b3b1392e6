package org.jroce.linux.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.jroce.linux.Prerequisites;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SharedMemoryTest {
    private static final int BYTES = 10_000;

    @BeforeAll
    static void requireLinux() {
        Prerequisites.requireLinux();
    }

    @Test
    void anotherMappingSharesTheBytesEvenAfterTheFileIsClosed() {
        try (SharedMemory memory = new SharedMemory(BYTES)) {
            long address = LibC.get()
                    .mmap(
                            0,
                            BYTES,
                            LibC.PROT_READ_WRITE,
                            LibC.MAP_SHARED,
                            memory.file().fd(),
                            0,
                            0);
            UnsafeBuffer other = new UnsafeBuffer(Errno.check(address, "map the file"), BYTES);
            memory.file().close();
            byte[] initial = new byte[BYTES];
            memory.bytes().getBytes(0, initial);

            memory.bytes().putInt(BYTES - 4, 7);
            other.putInt(0, 8);

            assertThat(initial).containsOnly(0);
            assertThat(List.of(other.getInt(BYTES - 4), memory.bytes().getInt(0)))
                    .containsExactly(7, 8);
            LibC.get().munmap(address, BYTES);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, BYTES + 1})
    void itsSizeCannotBeChanged(int bytes) {
        try (SharedMemory memory = new SharedMemory(BYTES)) {
            int result = LibC.get().ftruncate(memory.file().fd(), bytes);

            assertThat(List.of(result, Errno.last())).containsExactly(-1, Errno.EPERM);
        }
    }
}
