package org.jroce.fabric.shard;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jroce.cc.DcqcnParameter;
import org.jroce.core.units.Units;
import org.jroce.fabric.run.Simulation;
import org.jroce.report.Plot;
import org.jroce.transport.engine.Engine;
import org.jroce.verbs.Device;

/**
 * Tells builds of the simulator apart. The version number would not, for someone who changes the code between two
 * sweeps. It reads the classes and not the jars, which hold the time of the build.
 */
final class ProgramChecksum {
    /** A class of each module that takes part in a simulation. */
    private static final List<Class<?>> MODULES =
            List.of(Units.class, DcqcnParameter.class, Engine.class, Device.class, Plot.class, Simulation.class);

    /** Read once, because a rebuild replaces the jars under a process that still runs the old code. */
    static final String HEX = compute();

    private ProgramChecksum() {}

    private static String compute() {
        Checksum checksum = new Checksum();
        try {
            for (Class<?> module : MODULES) {
                Path place = Path.of(module.getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI());
                try (FileSystem jar = Files.isDirectory(place) ? null : FileSystems.newFileSystem(place)) {
                    addFiles(checksum, jar == null ? place.resolve("org") : jar.getPath("org"));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
        return checksum.hex();
    }

    private static void addFiles(Checksum checksum, Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            files.filter(Files::isRegularFile).sorted().forEach(checksum::addContentsOf);
        }
    }
}
