package org.jroce.fabric.shard;

import java.io.File;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jroce.report.RunFailure;

/** The checksums of a study's files. Each file is read once, however many points name it. */
final class InputFiles {
    private final Map<Path, FileState> files = new HashMap<>();

    private record FileState(long bytes, long modifiedMs, String checksum) {}

    String checksumOf(Path path) {
        return files.computeIfAbsent(path, InputFiles::stateOf).checksum;
    }

    private static FileState stateOf(Path path) {
        File file = path.toFile();
        return new FileState(
                file.length(),
                file.lastModified(),
                new Checksum().addContentsOf(path).hex());
    }

    void requireUnchanged() {
        files.forEach((path, state) -> {
            if (path.toFile().length() != state.bytes || path.toFile().lastModified() != state.modifiedMs) {
                throw new RunFailure(path + " has changed while the runs were reading it");
            }
        });
    }
}
