package org.jroce.cli;

import java.nio.file.Path;
import org.jroce.perf.report.ResultFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --timeline}, for every command that has rows over time. */
final class TimelineFlag {
    @Option(
            names = "--timeline",
            paramLabel = "FILE",
            description = "Write each second's figures to this CSV file, as they come.")
    private @Nullable Path file;

    /** Null without the flag. A path that cannot be written is refused, and the file is not touched. */
    @Nullable
    Path file() {
        ResultFile.requireWritable("--timeline", file);
        return file;
    }
}
