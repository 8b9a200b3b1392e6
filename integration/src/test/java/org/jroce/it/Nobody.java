package org.jroce.it;

import java.nio.file.Path;
import java.util.List;

/** A user without privileges, with a copy of the build, because only root may be able to read the checkout. */
final class Nobody {
    static final int ID = 65_534;

    /** Put this before a command to run the command as that user. */
    static final List<String> SWITCH_USER = List.of("setpriv", "--reuid=" + ID, "--regid=" + ID, "--clear-groups");

    private static final List<String> LAUNCHER_FILES =
            List.of("jroce", "pom.xml", "cli/pom.xml", "cli/src/main", "cli/target/jroce.jar", "cli/target/lib");

    private Nobody() {}

    /** Returns the copy's launcher. The files keep their times, so the launcher does not rebuild. */
    static Path install(Path directory) {
        requireJava();
        Program.run("env", "-C", Jroce.ROOT, "cp", "-a", "--parents", LAUNCHER_FILES, directory)
                .succeeded();
        Program.run("chmod", "-R", "a+rX", directory).succeeded();
        return directory.resolve("jroce");
    }

    static void requireJava() {
        Needs.programs("setpriv");
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        Needs.toSucceed("root, and a JDK that any user may run", SWITCH_USER, "env", java, "-version");
    }
}
