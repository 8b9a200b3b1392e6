package org.jroce.linux.process;

import com.kenai.jffi.CallContext;
import com.kenai.jffi.CallingConvention;
import com.kenai.jffi.Invoker;
import com.kenai.jffi.Library;
import com.kenai.jffi.Type;
import java.io.File;
import java.util.Collections;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.Struct;

/**
 * Copies to and from another process, with no help from it. For one thread.
 *
 * <p>A process ID survives an {@code exec}, and is reused after an exit. So each copy begins with one guard byte, on a
 * page that the program has mapped at a random address. In any other program the copy fails at that byte, before it has
 * touched anything.
 *
 * <p>Both calls have six parameters, which {@link LibC} cannot pass without making garbage, so they go through jffi.
 */
public final class ProcessMemory {
    private static final CallContext SIX_WORDS = CallContext.getCallContext(
            Type.SLONG, Collections.nCopies(6, Type.SLONG).toArray(Type[]::new), CallingConvention.DEFAULT, true);
    private static final long READV = Library.getDefault().getSymbolAddress("process_vm_readv");
    private static final long WRITEV = Library.getDefault().getSymbolAddress("process_vm_writev");

    // Two struct iovecs of ours and three of theirs. The first of each is the guard byte.
    private static final int VECTOR_BYTES = 16;
    private static final int OURS = 0;
    private static final int THEIRS = 2;
    private static final int VECTORS = 5;

    private final Struct vectors = new Struct(VECTORS * VECTOR_BYTES + 1);
    private final int pid;
    private int threadId;

    public ProcessMemory(int pid, long guardAddress) {
        this.pid = pid;
        this.threadId = pid;
        describe(OURS, vectors.address() + VECTORS * VECTOR_BYTES, 1);
        describe(THEIRS, guardAddress, 1);
    }

    /** Whether the kernel lets us access the process. If not, {@link Errno#last} says why. */
    public boolean isReachable() {
        describe(OURS + 1, 0, 0);
        return copy(READV, 0) == 0;
    }

    /** Returns how many bytes came before the first that cannot be read. */
    public int read(long address, Struct into, int length) {
        describe(OURS + 1, into.address(), length);
        describe(THEIRS + 1, address, length);
        return Math.max(0, copy(READV, 1));
    }

    /** The last byte is a piece of its own, since the kernel keeps to an order only between pieces. */
    public boolean write(long address, Struct from, int length) {
        describe(OURS + 1, from.address(), length);
        describe(THEIRS + 1, address, length - 1);
        describe(THEIRS + 2, address + length - 1, 1);
        return copy(WRITEV, 2) == length;
    }

    /** In one piece, so that a program that polls an aligned word does not see half of it. */
    public boolean writeWord(long address, Struct from) {
        describe(OURS + 1, from.address(), Long.BYTES);
        describe(THEIRS + 1, address, Long.BYTES);
        return copy(WRITEV, 1) == Long.BYTES;
    }

    private void describe(int vector, long address, long length) {
        vectors.putLong(vector * VECTOR_BYTES, address);
        vectors.putLong(vector * VECTOR_BYTES + Long.BYTES, length);
    }

    /** Returns the bytes copied after the guard byte, or less than 0. */
    private int copy(long function, int theirPieces) {
        long copied = call(function, theirPieces);
        if (copied < 0 && Errno.last() == Errno.ESRCH) {
            // A main thread that has exited has no memory, though the process lives on.
            String[] threads = new File("/proc/" + pid + "/task").list();
            for (int i = 0; threads != null && i < threads.length && copied < 0; i++) {
                threadId = Integer.parseInt(threads[i]);
                copied = call(function, theirPieces);
            }
        }
        return (int) copied - 1;
    }

    private long call(long function, int theirPieces) {
        long ours = vectors.address();
        return Invoker.getInstance()
                .invokeN6(SIX_WORDS, function, threadId, ours, 2, ours + THEIRS * VECTOR_BYTES, 1 + theirPieces, 0);
    }
}
