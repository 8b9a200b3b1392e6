package org.jroce.linux.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;

/** What Linux allows this process. */
public final class Ceilings {
    private static final int RLIMIT_NOFILE = 7;
    private static final long USUAL_MAPPINGS = 65_530;

    private Ceilings() {}

    public static long descriptors() {
        Struct limits = new Struct(2 * Long.BYTES); // struct rlimit
        Errno.check(LibC.get().getrlimit(RLIMIT_NOFILE, limits.address()), "read the limit on descriptors");
        return limits.getLong(0);
    }

    public static long mappings() {
        try {
            return Long.parseLong(Files.readAllLines(Path.of("/proc/sys/vm/max_map_count"))
                    .get(0)
                    .strip());
        } catch (IOException e) {
            return USUAL_MAPPINGS; // A sandbox hides the file.
        }
    }
}
