package org.jroce.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The generated header is checked in, so that a C compiler alone can build the library. */
class ProtocolTest {
    @Test
    void theHeaderMatchesTheJavaDefinition() throws Exception {
        Path generated = Files.writeString(Path.of("target", "protocol.h"), ProtocolHeader.generate());

        assertThat(Path.of("src", "main", "c", "protocol.h"))
                .as("protocol.h is stale. Update it with: cp run/target/protocol.h run/src/main/c/")
                .hasSameTextualContentAs(generated);
    }
}
