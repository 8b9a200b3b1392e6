package org.jroce.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs jroce again as root of a new user namespace, where an ordinary user may make networks of their own. A process
 * with several threads cannot enter one, so it takes a new JVM. That JVM stays in the user's network, where
 * {@code --metrics} listens.
 */
final class UserNamespace {
    private static final String INSIDE_PROPERTY = "jroce.inUserNamespace";
    private static final List<String> UNSHARE = List.of("unshare", "--user", "--map-root-user");

    private UserNamespace() {}

    static boolean isAvailable() throws InterruptedException {
        if (Boolean.getBoolean(INSIDE_PROPERTY)) {
            return false;
        }
        try {
            return unshare(List.of("--net", "true"))
                            .redirectError(ProcessBuilder.Redirect.DISCARD)
                            .start()
                            .waitFor()
                    == 0;
        } catch (IOException e) {
            return false;
        }
    }

    /** Returns its exit status. */
    static int runAgain(List<String> arguments) throws InterruptedException {
        List<String> java = new ArrayList<>();
        java.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        java.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        java.addAll(List.of(
                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED", // Without -jar the manifest is not read.
                "--enable-native-access=ALL-UNNAMED",
                "-D" + INSIDE_PROPERTY + "=true",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        java.addAll(arguments);
        Process child;
        try {
            child = unshare(java).inheritIO().start();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot start a JVM in a user namespace: " + e.getMessage(), e);
        }
        try {
            return child.waitFor();
        } catch (InterruptedException e) {
            child.destroy();
            return child.waitFor();
        }
    }

    private static ProcessBuilder unshare(List<String> command) {
        return new ProcessBuilder(
                Stream.concat(UNSHARE.stream(), command.stream()).toList());
    }
}
