package org.jroce.cli;

import java.nio.file.Path;
import java.util.stream.Stream;
import org.jroce.fabric.report.Csv;
import org.jroce.fabric.report.SimReport;
import org.jroce.fabric.report.StudyJson;
import org.jroce.fabric.report.Summary;
import org.jroce.fabric.run.StudyResult;
import org.jroce.perf.report.ResultFile;
import org.jroce.report.Console;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the results of {@code sim} and {@code gen} go. */
final class StudyOutputFlags {
    @Option(names = "--json", description = "Print the results as JSON.")
    boolean json;

    @Option(
            names = "--report",
            paramLabel = "FILE",
            description = "Write an HTML page with the findings, plots and tables.")
    private @Nullable Path report;

    @Option(names = "--csv", paramLabel = "FOLDER", description = "Write the tables and the plots' values there.")
    private @Nullable Path csvFolder;

    /** Checks the output paths before the run, so that a bad one wastes no run and overwrites no input. */
    void check(String inputName, Path input, String otherFlag, @Nullable Path otherFile) {
        ResultFile.requireWritable("--report", report);
        Flags.requireDifferentFiles(
                inputName + ", --report, " + otherFlag + " and --csv", Stream.of(input, report, otherFile, csvFolder));
        ResultFile.requireWritableFolder("--csv", csvFolder);
    }

    boolean printsJson() {
        return json;
    }

    boolean writesFiles() {
        return report != null || csvFolder != null;
    }

    void write(StudyResult result, Console console) {
        console.out().println(json ? StudyJson.of(result) : Summary.of(result));
        if (report != null) {
            ResultFile.write(report, SimReport.of(result));
        }
        Path folder = csvFolder;
        if (folder != null) {
            ResultFile.makeFolder(folder);
            Csv.of(result).forEach((name, lines) -> ResultFile.write(folder.resolve(name), lines));
        }
    }
}
