package org.jroce.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jroce.core.units.Units;
import org.jroce.fabric.cable.Capture;
import org.jroce.fabric.study.StudyResult;
import org.jroce.lab.output.Csv;
import org.jroce.lab.output.Json;
import org.jroce.lab.output.Summary;
import org.jroce.lab.report.HtmlReport;
import org.jroce.perf.report.Console;
import org.jroce.perf.report.ResultFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the results of a simulation go. */
final class SimOutputFlags {
    @Option(names = "--json", description = "Print the results as JSON.")
    boolean json;

    @Option(
            names = "--report",
            paramLabel = "FILE",
            description = "Write an HTML page with the topology, plots and findings.")
    @Nullable
    Path report;

    @Option(names = "--csv", paramLabel = "FOLDER", description = "Write the tables and the plots' values there.")
    @Nullable
    Path csvFolder;

    @Option(names = "--pcap", paramLabel = "FILE", description = "Capture one link of the first case.")
    @Nullable
    Path pcap;

    @Option(
            names = "--pcap-link",
            paramLabel = "A,B",
            split = ",",
            description = "Its ends (default: the first flow's last link).")
    List<String> pcapLink = new ArrayList<>();

    @Option(names = "--pcap-from", paramLabel = "TIME", description = "When the capture starts (default: 0).")
    String pcapFrom = "0";

    @Option(names = "--pcap-frames", paramLabel = "N", description = "The most frames to capture (default: 100000).")
    long pcapFrames = 100_000;

    /** Before the run, so that none is wasted and no file is lost. */
    void check(Path scenario) {
        ResultFile.requireWritable("--report", report);
        ResultFile.requireWritable("--pcap", pcap);
        List<Path> files = Stream.of(scenario, report, pcap, csvFolder)
                .filter(Objects::nonNull)
                .map(SimOutputFlags::resolve)
                .toList();
        Flags.require(
                Set.copyOf(files).size() == files.size(),
                "the scenario, --report, --pcap and --csv must be different files");
        Flags.require(
                pcapLink.isEmpty() || (pcapLink.size() == 2 && pcap != null),
                "--pcap-link takes two ends, such as h0,s0, and needs --pcap");
        if (csvFolder != null) {
            Flags.require(
                    Files.isDirectory(csvFolder) || !Files.exists(csvFolder),
                    "--csv: " + csvFolder + " is a file, not a folder");
            ResultFile.requireWritable("--csv", Files.exists(csvFolder) ? csvFolder.resolve("flows.csv") : csvFolder);
        }
    }

    private static Path resolve(Path file) {
        try {
            return file.toRealPath();
        } catch (IOException e) {
            return file.toAbsolutePath().normalize(); // It is not there yet.
        }
    }

    Capture.@Nullable Request capture() {
        long fromNs = Flags.read("--pcap-from", () -> Units.parseTimeNs(pcapFrom));
        Flags.range("--pcap-frames", pcapFrames, 1, Long.MAX_VALUE);
        return pcap == null
                ? null
                : new Capture.Request(pcap, pcapLink.stream().map(String::strip).toList(), fromNs, pcapFrames);
    }

    void write(StudyResult result, Console console) {
        console.out().println(json ? Json.of(result) : Summary.of(result));
        if (report != null) {
            ResultFile.write(report, HtmlReport.of(result));
        }
        Path folder = csvFolder;
        if (folder != null) {
            try {
                Files.createDirectories(folder);
            } catch (IOException e) {
                throw new UncheckedIOException("cannot make the folder " + e.getMessage(), e);
            }
            Csv.of(result).forEach((name, text) -> ResultFile.write(folder.resolve(name), text));
        }
        if (result.captureWasCutShort()) {
            console.notice("the capture stops after " + pcapFrames + " frames; see --pcap-frames and --pcap-from");
        }
    }
}
