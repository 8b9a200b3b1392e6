package org.jroce.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jroce.core.units.Units;
import org.jroce.fabric.cable.Capture;
import org.jroce.fabric.report.Csv;
import org.jroce.fabric.report.SimReport;
import org.jroce.fabric.report.StudyJson;
import org.jroce.fabric.report.Summary;
import org.jroce.fabric.run.StudyResult;
import org.jroce.perf.report.ResultFile;
import org.jroce.report.Console;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the results of a simulation go. */
final class SimOutputFlags {
    @Option(names = "--json", description = "Print the results as JSON.")
    private boolean json;

    @Option(
            names = "--report",
            paramLabel = "FILE",
            description = "Write an HTML page with the topology, plots and findings.")
    private @Nullable Path report;

    @Option(names = "--csv", paramLabel = "FOLDER", description = "Write the tables and the plots' values there.")
    private @Nullable Path csvFolder;

    @Option(names = "--pcap", paramLabel = "FILE", description = "Capture one link of the first case.")
    @Nullable
    Path pcap;

    @Option(
            names = "--pcap-link",
            paramLabel = "A,B",
            split = ",",
            description = "Its ends (default: the first flow's last link).")
    private List<String> pcapLink = new ArrayList<>();

    @Option(names = "--pcap-from", paramLabel = "TIME", description = "When the capture starts (default: 0).")
    private String pcapFrom = "0";

    @Option(names = "--pcap-frames", paramLabel = "N", description = "The most frames to capture (default: 100000).")
    private long pcapFrames = 100_000;

    /** Checks the output paths before the run, so that a bad one wastes no run and overwrites no input. */
    void check(Path scenario) {
        ResultFile.requireWritable("--report", report);
        ResultFile.requireWritable("--pcap", pcap);
        Flags.requireDifferentFiles(
                "the scenario, --report, --pcap and --csv", Stream.of(scenario, report, pcap, csvFolder));
        Flags.require(
                pcapLink.isEmpty() || (pcapLink.size() == 2 && pcap != null),
                "--pcap-link takes two ends, such as h0,s0, and needs --pcap");
        ResultFile.requireWritableFolder("--csv", csvFolder);
    }

    Capture.@Nullable Request capture() {
        long fromNs = Flags.read("--pcap-from", () -> Units.parseTimeNs(pcapFrom));
        Flags.range("--pcap-frames", pcapFrames, 1, Long.MAX_VALUE);
        return pcap == null
                ? null
                : new Capture.Request(pcap, pcapLink.stream().map(String::strip).toList(), fromNs, pcapFrames);
    }

    void write(StudyResult result, Console console) {
        console.out().println(json ? StudyJson.of(result) : Summary.of(result));
        if (report != null) {
            ResultFile.write(report, SimReport.of(result));
        }
        Path folder = csvFolder;
        if (folder != null) {
            ResultFile.makeFolder(folder);
            Csv.of(result).forEach((name, text) -> ResultFile.write(folder.resolve(name), text));
        }
        if (result.captureWasCutShort()) {
            console.notice("the capture stops after " + pcapFrames + " frames; see --pcap-frames and --pcap-from");
        }
    }
}
