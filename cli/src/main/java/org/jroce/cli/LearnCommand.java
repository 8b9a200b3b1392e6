package org.jroce.cli;

import java.awt.AWTError;
import java.awt.Desktop;
import java.io.IOException;
import java.net.BindException;
import java.net.URI;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.jroce.learn.Keyboard;
import org.jroce.learn.Lesson;
import org.jroce.learn.LessonRun;
import org.jroce.learn.StudentChoices;
import org.jroce.learn.Transcript;
import org.jroce.learn.Tutor;
import org.jroce.learn.lessons.Lessons;
import org.jroce.learn.page.LessonReport;
import org.jroce.learn.page.LessonServer;
import org.jroce.perf.report.ResultFile;
import org.jroce.report.RunFailure;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code jroce learn}. */
@Command(name = "learn", sortOptions = false, description = "Step through RoCE, with the real engine in virtual time.")
final class LearnCommand extends Subcommand {
    /** It stays the same, so that a link to a step works on another day and on another student's machine. */
    private static final int USUAL_PORT = 4791;

    @Parameters(
            paramLabel = "LESSON",
            arity = "0..1",
            description = "Its name or number. Without one, they are listed.")
    private @Nullable String name;

    @Option(names = "--serve", description = "Open the lessons in a browser, where you can harm their packets.")
    private boolean serve;

    @Option(
            names = "--port",
            paramLabel = "N",
            description = "The TCP port of --serve, on loopback; 0 is any (default: 4791).")
    private @Nullable Integer port;

    @Option(names = "--set", paramLabel = "NAME=VALUE", description = "Change one of the lesson's parameters.")
    private Map<String, String> values = new LinkedHashMap<>();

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
        boolean writes = html != null || pcap != null;
        Flags.require(serve || port == null, "--port needs --serve");
        Flags.require(!serve || !(all || ladder || writes), "--serve goes with no flag but --port and --set");
        Flags.require(
                name != null || !(all || ladder || writes || !values.isEmpty()), "name a lesson:\n" + Lessons.list());
        Lesson lesson = name == null ? null : Lessons.named(name);
        StudentChoices choices =
                lesson == null ? StudentChoices.NONE : Flags.read("--set", () -> lesson.choose(values));
        if (serve) {
            serve(lesson, choices);
        } else if (lesson == null) {
            console()
                    .out()
                    .println(Lessons.list() + "\n\nStart with: jroce learn "
                            + Lessons.ALL.get(0).name() + "\nIn a browser: jroce learn --serve");
        } else if (Boolean.getBoolean("jroce.terminal") && !(all || ladder || writes)) {
            try (Keyboard keys = new Keyboard()) {
                new Tutor(lesson, choices, console().out()).teach(keys);
            }
        } else {
            write(lesson, choices);
            if (all || ladder || !writes) {
                LessonRun run = lesson.run(choices);
                console().out().println(ladder ? Transcript.ladder(run.steps()) : Transcript.of(run));
            }
        }
        return 0;
    }

    private void write(Lesson lesson, StudentChoices choices) throws InterruptedException {
        ResultFile.requireWritable("--html", html);
        ResultFile.requireWritable("--pcap", pcap);
        Flags.requireDifferentFiles("--html and --pcap", Stream.of(html, pcap));
        if (html != null) {
            ResultFile.write(html, LessonReport.offline(lesson.run(choices)));
        }
        if (pcap != null) {
            lesson.capture(pcap, choices);
        }
    }

    private void serve(@Nullable Lesson lesson, StudentChoices choices) throws IOException {
        try (LessonServer server = openServer()) {
            URI address = server.addressOf(lesson, choices);
            console().out().println(address);
            console().out().flush();
            console().notice("the lessons are at that address, for this machine only. Ctrl-C stops the server");
            if (Boolean.getBoolean("jroce.terminal")) {
                openBrowser(address);
            }
            new CountDownLatch(1).await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt(); // Ctrl-C is how a server ends.
        }
    }

    private LessonServer openServer() throws IOException {
        try {
            return new LessonServer(port == null ? USUAL_PORT : Flags.range("--port", (int) port, 0, 65_535));
        } catch (BindException e) {
            if (port != null) {
                throw new RunFailure("cannot listen on port " + port + ": " + e.getMessage(), e);
            }
            console().notice("port " + USUAL_PORT + " is taken, so links from other runs will not lead here");
            return new LessonServer(0);
        }
    }

    private void openBrowser(URI address) {
        try {
            Desktop.getDesktop().browse(address);
        } catch (IOException | UnsupportedOperationException | AWTError | UnsatisfiedLinkError e) {
            console().notice("no browser could be started, so open the address yourself");
        }
    }
}
