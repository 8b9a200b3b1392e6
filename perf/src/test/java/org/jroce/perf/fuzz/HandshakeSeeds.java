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
        ByteBuffer stream = ByteBuffer.allocate(1024);
        stream.put(Arrays.copyOf(version.getBytes(ISO_8859_1), 16));
        stream.putInt(4096).putInt(64).put(new byte[] {'3', 0});
        if (this == JROCE) {
            stream.putInt(65_536).putInt(2).putInt(128).putInt(0);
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
