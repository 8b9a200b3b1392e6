package org.jroce.it;

import java.nio.file.Path;

/**
 * The tests start hundreds of JVMs. An archive of the classes that one short run loads takes a third off each start.
 */
final class ClassCache {
    private static final Path FILE = Jroce.scratchFile("classes.jsa");
    private static final String FLAGS = "-d lo -n 10" + Jroce.LONG_TIMEOUTS;

    /** Making the archive needs root. Until the archive exists, the caller's own options are used. */
    private static volatile String javaOptions = System.getenv().getOrDefault("JROCE_JAVA_OPTS", "");

    private static boolean hasBegun;

    private ClassCache() {}

    /** For JROCE_JAVA_OPTS. A different JDK, or a copy of the jars, silently ignores the archive. */
    static String javaOptions() {
        return javaOptions;
    }

    static synchronized void makeOnce() {
        if (hasBegun || FILE.toString().contains(" ")) { // The launcher splits the options at spaces.
            return;
        }
        hasBegun = true;
        try (Namespace host = Namespace.create("cache")) {
            Program server = Jroce.server(host, FLAGS);
            host.run(
                            "env",
                            "JROCE_JAVA_OPTS=-XX:ArchiveClassesAtExit=" + FILE,
                            Jroce.LAUNCHER,
                            Program.words("write_bw --warm_up=0 --counters " + FLAGS + "127.0.0.1"))
                    .succeeded();
            server.await();
        }
        javaOptions = "-XX:SharedArchiveFile=" + FILE + " -Xlog:cds*=off";
    }
}
