package org.jroce.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class LargeMemoryTest {
    private static final int GIB = 1 << 30;

    /** Three for the two regions, and one for this JVM and Maven's. */
    private static final int NEEDED_GIB = 4;

    @BeforeAll
    static void requireMemory() throws IOException {
        long availableBytes = availableBytes();
        boolean isEnough = availableBytes >= (long) NEEDED_GIB * GIB;
        String reason = "needs " + NEEDED_GIB + " GiB of memory, and " + (availableBytes >> 20) + " MiB are available";
        if (!isEnough && Boolean.getBoolean("jroce.noSkips")) {
            fail("jroce.noSkips allows no skip: " + reason);
        }
        assumeTrue(isEnough, reason);
    }

    /**
     * The JDK's total respects a cgroup's limit. Its figure for free memory leaves out the cache that Linux can free.
     */
    private static long availableBytes() throws IOException {
        long totalBytes =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        Path meminfo = Path.of("/proc/meminfo");
        Matcher line = Pattern.compile("MemAvailable: +(\\d+) kB")
                .matcher(Files.exists(meminfo) ? Files.readString(meminfo) : "");
        return line.find() ? Math.min(totalBytes, 1024 * Long.parseLong(line.group(1))) : totalBytes;
    }

    /**
     * At the smallest path MTU, this message uses a quarter of all PSNs. The target ends beyond 2 GiB, so it spans two
     * of the buffers that make up its region.
     */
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
