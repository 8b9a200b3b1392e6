package org.jroce.perf.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Replays the seeds and the kept findings, without Jazzer. */
@Timeout(60)
class HandshakeTargetTest {
    private static final Path FINDINGS = Path.of("src/test/resources/fuzz/handshake");

    @ParameterizedTest
    @EnumSource
    void aSeedGetsToTheEnd(HandshakeSeeds seed) throws Exception {
        HandshakeTarget.fuzzerTestOneInput(seed.bytes());
        assertThat(HandshakeTarget.play(seed.bytes())).isEmpty();
    }

    @Test
    void aPeerMayHangUpAtAnyByte() throws Exception {
        byte[] whole = HandshakeSeeds.JROCE.bytes();
        for (int length = 0; length < whole.length; length++) {
            assertThat(HandshakeTarget.play(Arrays.copyOf(whole, length)).orElseThrow())
                    .contains("closed the connection");
        }
    }

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("findings")
    void aFindingStaysMended(Path finding) throws Exception {
        HandshakeTarget.fuzzerTestOneInput(Files.readAllBytes(finding));
    }

    static Stream<Path> findings() throws IOException {
        return Files.isDirectory(FINDINGS) ? Files.list(FINDINGS).sorted() : Stream.empty();
    }
}
