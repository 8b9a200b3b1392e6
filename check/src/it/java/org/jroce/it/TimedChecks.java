package org.jroce.it;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Two checks of {@code jroce check} take their verdict from a measured time or rate, which a stall of the machine
 * spoils. The tests therefore run these two apart from the others, and repeat a spoilt measurement.
 */
final class TimedChecks {
    static final String ACK_TIMEOUT = "ack-timeout";
    static final String RATE_AFTER_CNP = "rate-after-cnp";

    private TimedChecks() {}

    /** The flag that selects all other checks. */
    static String onlyTheOthers() {
        List<String> leftOut = List.of(ACK_TIMEOUT, RATE_AFTER_CNP);
        return Program.run(Jroce.LAUNCHER, "check", "--list")
                .succeeded()
                .out()
                .lines()
                .map(line -> Program.words(line).get(0))
                .filter(name -> !leftOut.contains(name))
                .collect(Collectors.joining(",", "--only=", ""));
    }

    /** @param check starts {@code jroce check --json} with one more flag */
    static void repeatUntil(String name, String verdict, Function<String, Program> check) {
        AtomicReference<ProgramResult> last = new AtomicReference<>();
        Wait.until(() -> "the verdict '" + verdict + "' from " + last.get(), () -> {
            last.set(check.apply("--only=" + name).await());
            JsonNode report = JsonOutput.of(last.get().out());
            return report.at("/checks/0/verdict").asText().equals(verdict);
        });
    }
}
