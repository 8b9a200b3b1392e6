package org.jroce.cli;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jroce.fabric.report.FctFiles;
import org.jroce.fabric.run.StudyResult;
import org.jroce.fabric.scenario.Scenario;
import org.jroce.perf.report.ResultFile;
import org.jroce.report.Console;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flag that writes the flows' completion times for the analysis scripts of HPCC's ns-3 model. */
final class FctFlag {
    @Option(names = "--fct", paramLabel = "FILE", description = "Write each flow's completion time, as HPCC's fct.txt.")
    private @Nullable Path file;

    void check(String inputName, Path scenario, StudyOutputFlags others, @Nullable Path pcap) {
        ResultFile.requireWritable("--fct", file);
        others.check(inputName, scenario, "--fct", file);
        Flags.requireDifferentFiles("--fct and --pcap", Stream.of(file, pcap));
    }

    boolean isGiven() {
        return file != null;
    }

    void write(StudyResult result, Console console) {
        if (file == null) {
            return;
        }
        List<StudyResult.Case> cases = FctFiles.casesOf(result);
        if (cases.isEmpty()) {
            console.notice("--fct wrote nothing: only trace and poisson traffic has completion times for each flow");
        }
        for (StudyResult.Case each : cases) {
            Path path = FctFiles.pathOf(file, result, each);
            Scenario.filesOf(each.variant().document())
                    .forEach(input ->
                            Flags.requireDifferentFiles("--fct and the scenario's files", Stream.of(path, input)));
            ResultFile.write(path, FctFiles.textLines(each.outcome()));
        }
    }
}
