package org.jroce.linux;

import static org.assertj.core.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import org.jroce.linux.net.PrivateHost;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;

/** Skips a test that this machine cannot run, with the reason. Under {@code -Djroce.noSkips=true} it fails instead. */
public final class Prerequisites {
    private Prerequisites() {}

    public static void require(boolean available, String reason) {
        if (!available && Boolean.getBoolean("jroce.noSkips")) {
            fail("jroce.noSkips allows no skip: " + reason);
        }
        assumeTrue(available, reason);
    }

    public static void requireLinux() {
        try {
            LibC.get();
        } catch (LinuxException e) {
            require(false, e.getMessage());
        }
    }

    public static void requireNamespaces() {
        requireLinux();
        try {
            new PrivateHost().close();
        } catch (LinuxException e) {
            require(false, "needs root: " + e.getMessage());
        }
    }
}
