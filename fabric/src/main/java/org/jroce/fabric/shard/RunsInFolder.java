package org.jroce.fabric.shard;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Finished runs, a file for each, named by its key. Several processes and studies may share the folder. */
public final class RunsInFolder extends FinishedRuns {
    private static final String RUNS = "finished-runs";

    private final Path folder;
    private final StudyKeys keys;

    /** @param key repeats the file's name, so that a renamed file is not taken for another run */
    private record RunFile(int runFormatVersion, String key, StoredRun run) {}

    public RunsInFolder(Path folder, StudyKeys keys) {
        super(keys.study());
        this.folder = folder;
        this.keys = keys;
    }

    public static boolean areIn(Path folder) {
        return Files.isDirectory(folder.resolve(RUNS));
    }

    public Path folder() {
        return folder;
    }

    public StudyKeys keys() {
        return keys;
    }

    /** One listing finds most of them, which spares a network file system a look-up for each. */
    public List<Integer> missingOf(List<Integer> runs) {
        String[] names = folder.resolve(RUNS).toFile().list();
        Set<String> present = names == null ? Set.of() : Set.copyOf(List.of(names));
        return runs.stream()
                .filter(run -> !present.contains(nameOf(run)) || figuresOf(run).isEmpty())
                .toList();
    }

    /** A damaged file counts as missing, so that its run is done again. */
    @Override
    Optional<StoredRun> find(int run) {
        try (InputStream in = new FileInputStream(fileOf(run).toFile())) {
            return Optional.ofNullable(StoredJson.MAPPER.readValue(in, RunFile.class))
                    .filter(file -> file.runFormatVersion == StoredJson.VERSION && file.key.equals(keys.ofRun(run)))
                    .map(RunFile::run);
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** The file gets its name only when it is complete and on the disk. */
    @Override
    void put(int run, StoredRun stored) {
        keys.requireUnchangedFiles();
        Path partial = folder.resolve(RUNS).resolve(UUID.randomUUID() + ".partial");
        try {
            Files.createDirectories(folder.resolve(RUNS));
            try (FileOutputStream out = new FileOutputStream(partial.toFile())) {
                StoredJson.MAPPER.writeValue(out, new RunFile(StoredJson.VERSION, keys.ofRun(run), stored));
                out.getFD().sync();
                Files.move(partial, fileOf(run), StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(partial);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot keep a finished run in " + folder + ": " + e.getMessage(), e);
        }
    }

    private String nameOf(int run) {
        return keys.ofRun(run) + ".json";
    }

    private Path fileOf(int run) {
        return folder.resolve(RUNS).resolve(nameOf(run));
    }
}
