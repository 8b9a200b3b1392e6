package org.jroce.it;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarFile;

/** The archive that the build made, unpacked outside the checkout. */
record Archive(String version, Path file, Path home) {
    static Archive unpackIn(Path folder) throws IOException {
        Needs.programs("tar");
        Path target = Jroce.ROOT.resolve("cli/target");
        String version;
        try (JarFile jar = new JarFile(target.resolve("jroce.jar").toFile())) {
            version = jar.getManifest().getMainAttributes().getValue("Implementation-Version");
        }
        Path archive = target.resolve("jroce-" + version + ".tar.gz");
        Needs.that(Files.exists(archive), "needs " + archive + ", which -DnoArchive leaves out");
        Program.run("tar", "-xzf", archive, "-C", folder).succeeded();
        return new Archive(version, archive, folder.resolve("jroce-" + version));
    }

    Path launcher() {
        return home.resolve("bin/jroce");
    }
}
