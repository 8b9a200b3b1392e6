package org.jroce.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class LargeMemoryTest {
    private static final int GIB = 1 << 30;

    /** At the least MTU a message takes a quarter of all PSNs. The target lies past 2 GiB, across two buffers. */
    @Test
    void aMessageOfOneGibibyteIsWrittenAndReadBackBeyondTwoGibibytes() throws InterruptedException {
        DeviceOptions options =
                DeviceOptions.builder().threading(Threading.CALLER).pathMtu(256).build();
        try (DevicePair pair = DevicePair.open(options, options)) {
            ConnectionEnd near = new ConnectionEnd(pair.first(), qp -> qp);
            ConnectionEnd far = new ConnectionEnd(pair.second(), qp -> qp);
            ConnectionEnd.connect(near, far);
            MemoryRegion local = near.domain.allocate(GIB, Access.LOCAL_WRITE);
            MemoryRegion remote = far.domain.allocate(2L * GIB + 4096, Access.values());
            long offset = GIB + 101;
            ByteBuffer bytes = local.buffer();
            for (int i = 0; i < GIB; i += Long.BYTES) {
                bytes.putLong(i, i);
            }

            near.qp.post(new SendRequest()
                    .write(remote.address() + offset, remote.remoteKey())
                    .buffer(local));
            assertThat(near.next().isSuccess()).isTrue();
            assertThat(remote.buffer(offset + GIB - Long.BYTES, Long.BYTES).getLong())
                    .isEqualTo(GIB - Long.BYTES);

            near.qp.post(new SendRequest()
                    .read(remote.address() + offset + Long.BYTES, remote.remoteKey())
                    .buffer(local));
            assertThat(near.next().isSuccess()).isTrue();
            assertThat(IntStream.range(0, GIB / Long.BYTES - 1)
                            .filter(word -> bytes.getLong(word * Long.BYTES) != (word + 1L) * Long.BYTES)
                            .count())
                    .isZero();
        }
    }
}
