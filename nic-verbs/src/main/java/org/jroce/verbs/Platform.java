package org.jroce.verbs;

import java.util.function.Supplier;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LinuxException;

/** The edge between the API and the machine: it checks the JVM, and turns the host's refusals into the API's. */
final class Platform {
    private static final String UNSAFE_PACKAGE = "jdk.internal.misc";

    private Platform() {}

    /** Must come before any use of Agrona, which would fail with an error that names no remedy. */
    static void requireJvmFlag() {
        if (!Object.class.getModule().isExported(UNSAFE_PACKAGE, Platform.class.getModule())) {
            throw new DeviceException(
                    "jroce needs the JVM option --add-opens java.base/" + UNSAFE_PACKAGE + "=ALL-UNNAMED", null, false);
        }
    }

    static <T> T allocate(String what, Supplier<T> allocation) {
        try {
            return allocation.get();
        } catch (OutOfMemoryError e) {
            throw new DeviceException(
                    "cannot allocate " + what + "; see the JVM options -XX:MaxDirectMemorySize and -Xmx", e, false);
        }
    }

    static <T> T ask(Supplier<T> action) {
        try {
            return action.get();
        } catch (LinuxException e) {
            boolean privilege = e.errno() == Errno.EPERM;
            String message = privilege ? "sending raw frames needs the capability CAP_NET_RAW" : e.getMessage();
            throw new DeviceException(String.valueOf(message), e, privilege);
        }
    }
}
