package org.jroce.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jroce.learn.Lesson;
import org.jroce.learn.LessonReport;
import org.jroce.learn.Step;
import org.jroce.learn.Transcript;
import org.jroce.learn.Tutor;
import org.jroce.learn.lessons.Lessons;
import org.jroce.perf.report.ResultFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code jroce learn}. */
@Command(name = "learn", sortOptions = false, description = "Step through RoCE, with the real engine in virtual time.")
final class LearnCommand extends Subcommand {

    @Parameters(
            paramLabel = "LESSON",
            arity = "0..1",
            description = "Its name or number. Without one, they are listed.")
    private @Nullable String name;

    @Option(names = "--all", description = "Print the whole run, as is done without a terminal.")
    private boolean all;

    @Option(names = "--ladder", description = "Print only the packets, as a ladder.")
    private boolean ladder;

    @Option(names = "--html", paramLabel = "FILE", description = "Write it as a page to step through.")
    private @Nullable Path html;

    @Option(names = "--pcap", paramLabel = "FILE", description = "Write its frames for Wireshark.")
    @Nullable
    Path pcap;

    @Override
    public Integer call() throws InterruptedException, IOException {
        if (name == null) {
            Flags.require(
                    commandLine().getParseResult().matchedOptions().isEmpty(), "name a lesson:\n" + Lessons.list());
            console()
                    .out()
                    .println(Lessons.list() + "\n\nStart with: jroce learn "
                            + Lessons.ALL.get(0).name());
            return 0;
        }
        Lesson lesson = Lessons.named(name);
        if (html != null || pcap != null) {
            write(lesson);
        } else if (Boolean.getBoolean("jroce.terminal") && !all && !ladder) {
            new Tutor(lesson, console().out()).teach(new BufferedReader(new InputStreamReader(System.in, UTF_8)));
            return 0;
        } else {
            all = true;
        }
        if (all || ladder) {
            List<Step> steps = lesson.run(Map.of());
            console().out().println(ladder ? Transcript.ladder(steps) : Transcript.of(lesson, steps));
        }
        return 0;
    }

    private void write(Lesson lesson) throws InterruptedException {
        ResultFile.requireWritable("--html", html);
        ResultFile.requireWritable("--pcap", pcap);
        Flags.requireDifferentFiles("--html and --pcap", Stream.of(html, pcap));
        if (html != null) {
            ResultFile.write(html, LessonReport.of(lesson, lesson.run(Map.of())));
        }
        if (pcap != null) {
            lesson.capture(pcap);
        }
    }
}
