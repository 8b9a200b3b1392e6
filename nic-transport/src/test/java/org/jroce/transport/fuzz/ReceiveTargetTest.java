package org.jroce.transport.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Replays the seeds and the kept findings. Jazzer is not loaded, so the other tests run on uninstrumented code. */
class ReceiveTargetTest {
    private static final Path FINDINGS = Path.of("src/test/resources/fuzz/receive");

    @ParameterizedTest
    @MethodSource("org.jroce.transport.fuzz.ReceiveSeeds#all")
    void aSeedBreaksNoRuleAndDoesWhatItIsFor(ReceiveSeeds.Seed seed) {
        ReceiveTarget.fuzzerTestOneInput(seed.bytes());
        Victim victim = ReceiveTarget.play(seed.bytes(), (byte) 1);
        Victim untouched = ReceiveTarget.play(Arrays.copyOf(seed.bytes(), Short.BYTES), (byte) 1);
        assertThat(victim.engine.counters().get(seed.proof))
                .isGreaterThan(untouched.engine.counters().get(seed.proof));
    }

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("findings")
    void aFindingStaysMended(Path finding) throws IOException {
        ReceiveTarget.fuzzerTestOneInput(Files.readAllBytes(finding));
    }

    static Stream<Path> findings() throws IOException {
        return Files.isDirectory(FINDINGS) ? Files.list(FINDINGS).sorted() : Stream.empty();
    }
}
