package org.jroce.perf.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Where fuzzing starts: all that a good peer sends. */
public enum HandshakeSeeds {
    PERFTEST_IPV4("6.06", "00:00:00:00:00:00:00:00:00:00:ff:ff:c6:12:00:02"),
    PERFTEST_IPV6("6.29", "fd:00:00:00:00:00:00:00:00:00:00:00:00:00:00:02"),
    PERFTEST_WITH_PARAMETERS("6.28", "00:00:00:00:00:00:00:00:00:00:ff:ff:c6:12:00:02"),
    JROCE("6.06\0jroce1", "00:00:00:00:00:00:00:00:00:00:ff:ff:c6:12:00:02");

    private final String version;
    private final String gid;

    HandshakeSeeds(String version, String gid) {
        this.version = version;
        this.gid = gid;
    }

    /** Writes the seeds into a directory. */
    public static void main(String[] arguments) throws IOException {
        for (HandshakeSeeds seed : values()) {
            Files.write(Path.of(arguments[0], "seed-" + seed), seed.bytes());
        }
    }

    byte[] bytes() {
        ByteBuffer stream = ByteBuffer.allocate(2048);
        stream.put(Arrays.copyOf(version.getBytes(ISO_8859_1), 16));
        stream.putInt(4096).putInt(64).put(new byte[] {'3', 0});
        if (this == JROCE) {
            String parameters = "WRITE BANDWIDTH RC 65536 false COUNTED 5000 5 0 2 false TCP false 0";
            stream.put(String.format("%-256s", parameters).getBytes(ISO_8859_1));
        } else if (this == PERFTEST_WITH_PARAMETERS) {
            ByteBuffer block =
                    ByteBuffer.allocate(320).putInt(8, 2).putInt(12, 1).putInt(24, 1);
            stream.put(block.putLong(32, 65_536).putLong(40, 5000).putInt(52, 2).putInt(56, 5));
        }
        // Two rounds of two QPs, and the barrier.
        for (int qpn : new int[] {1, 2, 1, 2, 1}) {
            stream.put(String.format("0000:0000:%06x:abcdef:00000237:00007f0000001000:%s:00000000:\0", qpn, gid)
                    .getBytes(ISO_8859_1));
        }
        stream.putLong(65_536).putLong(5000).putDouble(700).putDouble(625).putDouble(0.01);
        return Arrays.copyOf(stream.array(), stream.position());
    }
}
