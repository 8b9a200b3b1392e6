package org.jroce.fabric.document;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The key {@code include}, which names files with more of a scenario's keys. The key is replaced by what the files
 * hold, so nothing that reads or checksums a scenario needs to know of it.
 */
public final class Includes {
    public static final String KEY = "include";

    private static final int MAX_FILES = 64;

    /** The files that are being read, each included by the one before it. */
    private final List<Path> open = new ArrayList<>();

    private int files;

    private Includes() {}

    /** A file's own keys win over those that it includes. */
    static Entry expand(Path file) {
        return new Includes().read(file);
    }

    /** For a case or the command line, which change a scenario: here the included keys win. */
    public static Entry over(Entry scenario, Entry names) {
        return scenario.mergedWith(new Includes().readAll(names).without("title", Entry.DESCRIPTION));
    }

    private Entry read(Path file) {
        Entry own = YamlReader.readAlone(file);
        Entry names = own.fields().get(KEY);
        if (names == null) {
            return own;
        }
        open.add(file);
        Entry included = readAll(names);
        open.remove(open.size() - 1);
        return included.mergedWith(own.without(KEY));
    }

    /** A later file wins over an earlier one. */
    private Entry readAll(Entry names) {
        Entry merged = Entry.emptyMapping(names.origin(), "");
        for (Entry name : names.asList()) {
            merged = merged.mergedWith(read(checked(name)).without());
        }
        return merged;
    }

    private Path checked(Entry name) {
        Path file = Values.path(name);
        String shown = Entry.printable(file.toString(), 600);
        // A pipe would not do, since each case of a scenario may read the file again.
        if (!Files.isRegularFile(file)) {
            throw name.refuse(shown + (Files.exists(file) ? " is not a regular file" : " does not exist"));
        }
        try {
            for (Path including : open) {
                if (Files.isSameFile(including, file)) {
                    throw name.refuse(shown + " would include itself");
                }
            }
        } catch (IOException e) {
            throw name.refuse("cannot read " + e.getMessage());
        }
        if (++files > MAX_FILES) {
            throw name.refuse("a scenario may include at most " + MAX_FILES + " files");
        }
        return file;
    }
}
