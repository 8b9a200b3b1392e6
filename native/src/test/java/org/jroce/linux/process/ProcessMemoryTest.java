package org.jroce.linux.process;

import static org.assertj.core.api.Assertions.assertThat;

import org.jroce.linux.Prerequisites;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** This JVM plays the other process. Its memory is a mapping whose second half has no file behind it, and so faults. */
class ProcessMemoryTest {
    /** A whole number of pages on every architecture. */
    private static final int VALID_BYTES = 1 << 16;

    private static final int PID = (int) ProcessHandle.current().pid();

    private final SharedMemory target = new SharedMemory(VALID_BYTES);
    private final long start = LibC.get()
            .mmap(
                    0,
                    2 * VALID_BYTES,
                    LibC.PROT_READ_WRITE,
                    LibC.MAP_SHARED,
                    target.file().fd(),
                    0,
                    0);
    private final long end = start + VALID_BYTES;
    private final ProcessMemory memory = new ProcessMemory(PID, start);

    @BeforeAll
    static void requireTheSystemCalls() {
        Prerequisites.requireLinux();
        try (SharedMemory page = new SharedMemory(1)) {
            boolean isForbidden =
                    !new ProcessMemory(PID, page.bytes().addressOffset()).isReachable() && Errno.last() == Errno.EPERM;
            Prerequisites.require(!isForbidden, "needs process_vm_readv, which this sandbox forbids");
        }
    }

    @AfterEach
    void close() {
        LibC.get().munmap(start, 2 * VALID_BYTES);
        target.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 5})
    void aWriteChangesExactlyItsBytes(int length) {
        byte[] bytes = {1, 2, 3, 4, 5, 6};

        assertThat(memory.write(start + 101, Struct.ofBytes(bytes), length)).isTrue();

        byte[] expected = new byte[8];
        System.arraycopy(bytes, 0, expected, 1, length);
        byte[] found = new byte[8];
        target.bytes().getBytes(100, found);
        assertThat(found).isEqualTo(expected);
    }

    @Test
    void aWordIsWrittenWhole() {
        Struct word = Struct.ofInts(-1, -2);

        assertThat(memory.writeWord(start + 8, word)).isTrue();

        assertThat(target.bytes().getLong(8)).isEqualTo(word.getLong(0));
    }

    @Test
    void aCopyStopsWhereTheMemoryEnds() {
        target.bytes().putInt(VALID_BYTES - 4, 7);
        Struct into = new Struct(16);

        assertThat(memory.read(end - 4, into, 16)).isEqualTo(4);
        assertThat(into.getInt(0)).isEqualTo(7);
        assertThat(memory.read(end, into, 16)).isZero();
        assertThat(memory.write(end - 4, into, 5)).isFalse();
    }

    /** The page is missing when the process ID has come to name another program. */
    @Test
    void nothingIsCopiedIfThePageThatIdentifiesTheProgramIsMissing() {
        ProcessMemory replaced = new ProcessMemory(PID, end);

        assertThat(memory.isReachable()).isTrue();
        assertThat(replaced.isReachable()).isFalse();
        assertThat(replaced.read(start, new Struct(4), 4)).isZero();
        assertThat(replaced.write(start, Struct.ofInts(-1), 4)).isFalse();
        assertThat(target.bytes().getInt(0)).isZero();
    }
}
