package org.jroce.it;

import static org.assertj.core.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Skips a test that this machine cannot run, with the reason. Under {@code -Djroce.noSkips=true} it fails instead. */
final class Needs {
    /** Debian's Python finds Debian's modules, such as scapy. The python3 on the PATH may not. */
    static final String PYTHON = "/usr/bin/python3";

    private static final Set<String> SAID = ConcurrentHashMap.newKeySet();

    private Needs() {}

    static void that(boolean available, String reason) {
        if (!available && Boolean.getBoolean("jroce.noSkips")) {
            fail("jroce.noSkips allows no skip: " + reason);
        }
        if (!available && SAID.add(reason)) {
            System.out.println("Skipping what " + reason); // Maven itself prints only how many were skipped.
        }
        assumeTrue(available, reason);
    }

    static void programs(String... names) {
        for (String name : names) {
            program(name);
        }
    }

    static Path program(String name) {
        Optional<Path> found = Stream.of(System.getenv("PATH").split(":"))
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                .findFirst();
        that(found.isPresent(), "needs the program " + name);
        return found.orElseThrow();
    }

    /** Runs the command, because the kernel may refuse an operation even to root. */
    static void toSucceed(String what, Object... command) {
        ProgramResult result = Program.run("env", List.of(command)); // env reports a missing program by status.
        that(result.status() == 0, "needs " + what + ": " + result.err().strip());
    }

    static void python() {
        that(Files.isExecutable(Path.of(PYTHON)), "needs " + PYTHON);
    }

    static void scapy() {
        python();
        toSucceed("scapy", PYTHON, "-c", "from scapy.contrib.roce import BTH, GRH");
    }

    static void namespaces() {
        programs("ip", "unshare");
        toSucceed("root, to make network namespaces", "unshare", "--net", "--mount", "true");
        // Root in a user namespace can run unshare, but cannot create a named namespace.
        that(Files.isWritable(Path.of("/run")), "needs root, to write to /run/netns");
    }
}
