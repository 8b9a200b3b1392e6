package org.jroce.it;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.support.TypeBasedParameterResolver;

/** Linux's own RoCE in a guest, by way of {@code tools/rxe-peer}. All tests of a JVM share one boot. */
final class SoftRoce implements AutoCloseable {
    static final String HOST = "198.18.0.1";
    static final String GUEST = "198.18.0.2";
    static final String GUEST_MAC = "02:00:00:00:00:02";

    private static final Path TOOL = Jroce.ROOT.resolve("tools/rxe-peer");

    final Namespace host;
    final Bridge bridge;

    private final String name = Namespace.uniqueName("rxe");
    private int mtuBytes;

    /** Gives a test the guest as a parameter. */
    static final class Shared extends TypeBasedParameterResolver<SoftRoce> implements BeforeEachCallback {
        /**
         * This is static because a forked JVM empties JUnit's store after each class. {@link Leftovers} closes the
         * guest.
         */
        private static SoftRoce booted;

        @Override
        public void beforeEach(ExtensionContext context) {
            SoftRoce guest = booted();
            guest.host.endPrograms();
            guest.bridge.reset();
        }

        @Override
        public SoftRoce resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return booted();
        }

        /**
         * A {@code @BeforeAll} must call this itself, since JUnit takes a skip in a parameter's resolver for an error.
         */
        static synchronized SoftRoce booted() {
            if (booted == null) {
                booted = new SoftRoce();
            }
            return booted;
        }
    }

    private SoftRoce() {
        Needs.namespaces();
        Needs.toSucceed("the Soft-RoCE guest", TOOL, "check");
        Program.run(tool("up")).succeeded();
        host = new Namespace(name);
        bridge = new Bridge(new Namespace(name + "-switch"));
        Leftovers.OPEN.add(this);
    }

    void setMtu(int bytes) {
        if (bytes != mtuBytes) {
            Program.run(tool("mtu"), bytes).succeeded();
            mtuBytes = bytes;
        }
    }

    /**
     * Runs a shell command in the guest. Its output and errors arrive as one stream. Closing the result does not end
     * the command.
     */
    Program start(String command) {
        return new Program(tool("guest"), command);
    }

    /** Shell text that runs one more argument in the guest. */
    String shell() {
        return "env RXE_NS=" + name + " '" + TOOL + "' guest";
    }

    /** How the guest's shell names a file of this machine. */
    static String pathInGuest(Path file) {
        return "'/run/host" + file.toString().replace("'", "'\\''") + "'";
    }

    private List<Object> tool(String command) {
        return List.of("env", "RXE_NS=" + name, TOOL, command);
    }

    @Override
    public void close() {
        host.endPrograms();
        Program.run(tool("down")).succeeded();
        Leftovers.OPEN.remove(this);
    }
}
