package org.jroce.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jroce.core.units.Units;
import org.jroce.fabric.cable.Capture;
import org.jroce.fabric.run.StudyResult;
import org.jroce.perf.report.ResultFile;
import org.jroce.report.Console;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where the results of a simulation go. */
final class SimOutputFlags {
    @Mixin
    private StudyOutputFlags results = new StudyOutputFlags();

    @Mixin
    private FctFlag fct = new FctFlag();

    @Mixin
    ExportFlags export = new ExportFlags();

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
    void check(String inputName, Path input) {
        ResultFile.requireWritable("--pcap", pcap);
        results.check(inputName, input, "--pcap", pcap);
        fct.check(inputName, input, results, pcap);
        export.check(input, results.printsJson());
        Flags.require(
                pcapLink.isEmpty() || (pcapLink.size() == 2 && pcap != null),
                "--pcap-link takes two ends, such as h0,s0, and needs --pcap");
    }

    boolean isJson() {
        return results.json;
    }

    boolean writesFiles() {
        return pcap != null || fct.isGiven() || export.isGiven() || results.writesFiles();
    }

    Capture.@Nullable Request capture() {
        long fromNs = Flags.read("--pcap-from", () -> Units.parseTimeNs(pcapFrom));
        Flags.range("--pcap-frames", pcapFrames, 1, Long.MAX_VALUE);
        return pcap == null
                ? null
                : new Capture.Request(pcap, pcapLink.stream().map(String::strip).toList(), fromNs, pcapFrames);
    }

    void write(StudyResult result, Console console) {
        results.write(result, export.prints() ? new Console(console.err(), console.err()) : console);
        export.write(result, console);
        fct.write(result, console);
        if (result.captureWasCutShort()) {
            console.notice("the capture stops after " + pcapFrames + " frames; see --pcap-frames and --pcap-from");
        }
    }
}
