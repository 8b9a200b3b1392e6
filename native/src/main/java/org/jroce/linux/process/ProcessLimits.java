package org.jroce.linux.process;

import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;
import org.jroce.linux.sys.Sysctl;

/** The resource limits that Linux sets for this process. */
public final class ProcessLimits {
    private static final int RLIMIT_NOFILE = 7;
    private static final int USUAL_MAPPINGS = 65_530;

    private ProcessLimits() {}

    public static long descriptors() {
        Struct limits = new Struct(2 * Long.BYTES); // struct rlimit
        Errno.check(LibC.get().getrlimit(RLIMIT_NOFILE, limits.address()), "read the limit on descriptors");
        return limits.getLong(0);
    }

    public static long mappings() {
        return Sysctl.read("vm/max_map_count").orElse(USUAL_MAPPINGS);
    }
}
