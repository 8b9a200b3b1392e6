package org.jroce.cli;

import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jroce.inspect.analysis.Analyser;
import org.jroce.inspect.analysis.Analysis;
import org.jroce.inspect.analysis.FrameView;
import org.jroce.inspect.capture.CaptureReader;
import org.jroce.inspect.drawing.CaptureDrawings;
import org.jroce.inspect.report.InspectJson;
import org.jroce.inspect.report.InspectReport;
import org.jroce.inspect.report.InspectSummary;
import org.jroce.perf.report.ResultFile;
import org.jroce.report.Console;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code jroce inspect}. */
@Command(name = "inspect", sortOptions = false, description = "Tell what happened in a capture.")
final class InspectCommand extends Subcommand {

    @Parameters(paramLabel = "FILE", description = "pcap or pcapng, gzipped or not; - for standard input.")
    private String file = "";

    @Option(names = "--list", description = "Print a line for each RoCE packet first.")
    private boolean list;

    @Option(names = "--frame", paramLabel = "N", description = "Show only this frame, field by field.")
    private @Nullable Long frame;

    @Option(names = "--json", description = "Print each packet, and the results, as JSON.")
    private boolean json;

    @Option(names = "--report", paramLabel = "FILE", description = "Write an HTML page with ladders and PSN plots.")
    private @Nullable Path report;

    @Override
    public Integer call() throws InterruptedException, IOException {
        Console console =
                new Console(new PrintWriter(console().out()), console().err());
        Flags.require(!(json && list), "--json lists the packets already");
        Flags.require(frame == null || !(json || list || report != null), "--frame goes with no other flag");
        ResultFile.requireWritable("--report", report);
        Flags.requireDifferentFiles("the capture and --report", Stream.of(Path.of(file), report));
        try (InputStream in = open()) {
            CaptureReader reader = new CaptureReader(file.equals("-") ? "standard input" : file, in);
            if (frame == null) {
                analyse(reader, console);
            } else {
                console.out().println(FrameView.ofFrame(reader, Flags.range("--frame", frame, 1, Long.MAX_VALUE)));
            }
        } finally {
            console.out().flush();
        }
        return 0;
    }

    private InputStream open() {
        try {
            return file.equals("-") ? System.in : new FileInputStream(file);
        } catch (FileNotFoundException e) {
            throw new IllegalArgumentException("cannot read " + e.getMessage(), e);
        }
    }

    private void analyse(CaptureReader reader, Console console) throws InterruptedException {
        InspectJson frames = new InspectJson(console.out());
        CaptureDrawings drawings = new CaptureDrawings();
        Analyser.PacketObserver printer = (record, timeNs, packet, icrc, place) -> {
            if (json) {
                frames.onPacket(record, timeNs, packet, icrc, place);
            } else if (list) {
                console.out().println(InspectSummary.lineOf(record, timeNs, packet, icrc));
            }
        };
        Analyser analyser = new Analyser(printer, report == null ? null : drawings);
        Analysis analysis = analyser.finish(reader.read(analyser, records -> true));
        if (json) {
            frames.finish(analysis);
        } else {
            console.out().println((list ? "\n" : "") + InspectSummary.of(analysis));
        }
        console.out().flush();
        if (report != null) {
            ResultFile.write(report, InspectReport.of(file, analysis, drawings));
        }
        if (analysis.warning() != null) {
            console.notice("warning: " + analysis.warning() + ". These are the results up to there");
        }
    }
}
