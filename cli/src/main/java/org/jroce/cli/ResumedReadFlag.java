package org.jroce.cli;

import java.util.List;
import org.jroce.verbs.ResumedRead;
import picocli.CommandLine.Option;

/** The flag for the one choice on which hardware responders differ. */
final class ResumedReadFlag {
    @Option(
            names = "--resumed_read",
            paramLabel = "restarts|continues",
            description = "Whether our response to the rest of a READ begins with First (default) or Middle.")
    private String word = "restarts";

    ResumedRead choice() {
        return Flags.oneOf("--resumed_read", word, List.of(ResumedRead.values()));
    }
}
