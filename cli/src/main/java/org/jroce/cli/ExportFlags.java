package org.jroce.cli;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import java.util.stream.Stream;
import org.jroce.fabric.run.StudyResult;
import org.jroce.fabric.run.Variant;
import org.jroce.fabric.site.SiteExport;
import org.jroce.fabric.site.SiteFiles;
import org.jroce.perf.report.ResultFile;
import org.jroce.report.Console;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The flags that give a run's settings back as those of a switch and a NIC. */
final class ExportFlags {
    private static final String SONIC_FILE = "sonic.json";
    private static final String NIC_FILE = "nic.sh";

    /** Empty for standard output. */
    @Option(
            names = "--export",
            paramLabel = "FOLDER",
            arity = "0..1",
            preprocessor = LeaveTheScenario.class,
            description = "Print the settings of the run, or of the best point, for SONiC and mlx5. With a folder,"
                    + " write " + SONIC_FILE + " and " + NIC_FILE + " there. Nothing is applied.")
    private @Nullable String folder;

    @Option(
            names = "--export-like",
            paramLabel = "FILE",
            description = "Use the names of the ports and profiles in this SONiC file.")
    private List<Path> like = new ArrayList<>();

    /** Read before the run, so that a mistake in them wastes none. */
    private @Nullable SiteFiles theirs;

    /** In {@code sim --export job.yaml}, the word after the flag is no folder. */
    static final class LeaveTheScenario implements IParameterPreprocessor {
        @Override
        public boolean preprocess(Stack<String> words, CommandSpec command, ArgSpec flag, Map<String, Object> info) {
            if (!"=".equals(info.get("separator"))
                    && command.positionalParameters().get(0).getValue() == null) {
                words.push("");
            }
            return false;
        }
    }

    boolean isGiven() {
        return folder != null;
    }

    /** Whether the settings take the place of the results on standard output. */
    boolean prints() {
        return "".equals(folder);
    }

    void check(Path scenario, boolean printsJson) {
        Flags.require(isGiven() || like.isEmpty(), "--export-like needs --export");
        Flags.require(!prints() || !printsJson, "--export and --json would both print. Give --export=FOLDER");
        if (folder != null && !prints()) {
            ResultFile.requireWritableFolder("--export", Path.of(folder));
            for (Path input : Stream.concat(Stream.of(scenario), like.stream()).toList()) {
                Flags.requireDifferentFiles(
                        "the files of --export and the inputs",
                        Stream.of(input, Path.of(folder, SONIC_FILE), Path.of(folder, NIC_FILE)));
            }
        }
        if (isGiven() && theirs == null) {
            theirs = SiteFiles.read(like);
        }
    }

    void write(StudyResult result, Console console) {
        if (folder == null) {
            return;
        }
        Variant variant = result.cases().get(0).variant();
        SiteExport export = new SiteExport(variant.document(), requireNonNull(theirs));
        if (result.sweep() != null) {
            console.notice("export: the best point, " + variant.describe());
        } else if (result.cases().size() > 1) {
            console.notice("export: the first case, " + variant.name() + ". Choose another with --case");
        }
        export.caveats().forEach(caveat -> console.notice("export: " + caveat));
        if (prints()) {
            console.out().print(export.text());
            console.out().flush();
            return;
        }
        ResultFile.makeFolder(Path.of(folder));
        ResultFile.write(Path.of(folder, SONIC_FILE), export.sonicJson());
        ResultFile.write(Path.of(folder, NIC_FILE), export.nicScript());
        console.notice("export: wrote " + Path.of(folder, SONIC_FILE) + " and " + Path.of(folder, NIC_FILE));
    }
}
