package org.jroce.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jroce.fabric.run.Seeds;
import org.jroce.fabric.run.Study;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that change a scenario, for {@code sim} and {@code gen}. */
final class StudyFlags {
    @Option(
            names = "--set",
            paramLabel = "KEY=VALUE",
            description = "Change a key, as in switch.queues.3.ecn.kmin=40KB.")
    private List<String> settings = new ArrayList<>();

    @Option(names = "--case", paramLabel = "NAME", description = "Run only this one of its cases.")
    private @Nullable String onlyCase;

    @Option(
            names = "--sweep",
            paramLabel = "KEY=A,B,...",
            description = "Try each of these values, with each of any other sweep.")
    private List<String> sweeps = new ArrayList<>();

    @Option(
            names = "--seeds",
            paramLabel = "N",
            description = "Run with this many seeds, and give means with 95%% intervals.")
    private @Nullable Integer seeds;

    Study.Choices read() {
        return new Study.Choices(
                Flags.settings("--set", settings, UnaryOperator.identity()),
                Flags.settings("--sweep", sweeps, values -> values.startsWith("[") ? values : "[" + values + "]"),
                onlyCase,
                seeds == null
                        ? Seeds.NONE
                        : Seeds.consecutive(Flags.range("--seeds", seeds.intValue(), 1, Seeds.MAX_COUNT)));
    }
}
