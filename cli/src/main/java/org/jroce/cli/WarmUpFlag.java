package org.jroce.cli;

import java.time.Duration;
import picocli.CommandLine.Option;

/** The flag that bounds the JIT's warm-up. */
final class WarmUpFlag {
    @Option(
            names = "--warm_up",
            paramLabel = "SECONDS",
            description =
                    "The longest time that the JIT gets before traffic, to compile the packet path (default: 2.5).")
    private String seconds = "2.5";

    Duration limit() {
        return Flags.seconds("--warm_up", seconds, Duration.ZERO, Duration.ofMinutes(1));
    }
}
