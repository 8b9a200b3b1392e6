package org.jroce.perf.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GrowingFileTest {
    @TempDir
    Path folder;

    @Test
    void eachWriteReplacesTheEndingAndKeepsTheBody() throws IOException {
        Path path = Files.writeString(folder.resolve("r.json"), "an earlier result");
        try (GrowingFile file = new GrowingFile(path, 1)) {
            assertThat(path).hasContent("an earlier result");
            file.write("[1", "] and a long ending");
            assertThat(path).hasContent("[1] and a long ending");
            file.write(",2", "]");
            assertThat(path).hasContent("[1,2]");
        }
    }

    @Test
    void aLaterTestThatEndsFirstLeavesTheFirstOnesNameFree() {
        try (GrowingFile file = new GrowingFile(folder.resolve("r.json"), 2)) {
            file.write("", "{}");
        }
        assertThat(folder.toFile().list()).containsExactly("r.2.json");
    }
}
