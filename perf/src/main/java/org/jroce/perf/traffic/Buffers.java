package org.jroce.perf.traffic;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.List;
import org.jroce.perf.plan.Payload;
import org.jroce.perf.plan.TestOperation;
import org.jroce.perf.plan.TestParameters;
import org.jroce.verbs.Access;
import org.jroce.verbs.MemoryRegion;
import org.jroce.verbs.ProtectionDomain;

/**
 * The memory of a QP under test.
 *
 * @param local what our own requests send from or fetch into
 * @param target what the peer's requests reach
 */
record Buffers(MemoryRegion local, MemoryRegion target) {
    static Buffers of(ProtectionDomain domain, Layout layout) {
        TestParameters test = layout.test();
        Access access = accessFor(test.operation());
        if (test.validates()) {
            long bytes = ValidationLayout.of(test).ringOffset(layout.receivesData() ? test.queuePairs() : 0);
            MemoryRegion all = domain.allocate(bytes, Access.LOCAL_WRITE, access, Access.REMOTE_ATOMIC);
            return new Buffers(all, all);
        }
        Payload payload = test.verify() ? Payload.ARBITRARY : layout.tuning().payload();
        if (payload instanceof Payload.Mapped mapped) {
            return map(domain, layout, mapped, access);
        }
        Buffers buffers = new Buffers(
                domain.allocate(layout.sendDepth() > 0 ? layout.rowBytes() : 1, Access.LOCAL_WRITE),
                domain.allocate(layout.isTarget() ? layout.rowBytes() : 1, access));
        if (payload instanceof Payload.RepeatedWords words) {
            fill((test.operation() == TestOperation.READ ? buffers.target : buffers.local).buffer(), words.words());
        } else if (payload instanceof Payload.Arbitrary && !test.verify()) {
            MessagePattern.fill(buffers.local.buffer(), 0, (int) buffers.local.length(), 0, 0);
        }
        return buffers;
    }

    private static Buffers map(ProtectionDomain domain, Layout layout, Payload.Mapped mapped, Access access) {
        int bytes = layout.rowBytes();
        long neededBytes = mapped.offsetBytes() + 2L * bytes;
        try (FileChannel file = FileChannel.open(mapped.file(), READ, WRITE)) {
            if (file.size() < neededBytes) {
                throw new IllegalArgumentException("--mmap: " + mapped.file() + " has " + file.size()
                        + " bytes, and this test's two buffers end at " + neededBytes);
            }
            ByteBuffer local = file.map(FileChannel.MapMode.READ_WRITE, mapped.offsetBytes(), bytes);
            ByteBuffer target = file.map(FileChannel.MapMode.READ_WRITE, mapped.offsetBytes() + bytes, bytes);
            if (layout.test().isPingPong()) {
                fill(target, List.of(0)); // Old data would look like the peer's first WRITE.
            }
            return new Buffers(domain.register(local, Access.LOCAL_WRITE), domain.register(target, access));
        } catch (IOException e) {
            throw new UncheckedIOException("--mmap: cannot map " + mapped.file() + ": " + e.getMessage(), e);
        }
    }

    private static void fill(ByteBuffer buffer, List<Integer> words) {
        for (int i = 0; i < buffer.capacity(); i++) {
            buffer.put(i, (byte) (words.get(i / Integer.BYTES % words.size()) >>> (Byte.SIZE * (i % Integer.BYTES))));
        }
    }

    private static Access accessFor(TestOperation operation) {
        return switch (operation) {
            case SEND, SEND_IMMEDIATE -> Access.LOCAL_WRITE;
            case WRITE, WRITE_IMMEDIATE -> Access.REMOTE_WRITE;
            case READ -> Access.REMOTE_READ;
            case FETCH_AND_ADD, CMP_AND_SWAP -> Access.REMOTE_ATOMIC;
        };
    }
}
