package org.jroce.fabric.slurm;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.jroce.report.Shell;

/**
 * The batch script of each task. It repeats the user's own command, so that it need not know the flags.
 *
 * @param launcher the command that starts this jroce
 * @param arguments all that follow {@code jroce sim}
 * @param sbatchOptions each is the text of one {@code #SBATCH} line, so that sbatch itself splits and unquotes it
 */
public record TaskScript(String launcher, List<String> arguments, List<String> sbatchOptions) {
    public static final String TASK_FLAG = "--array-task";
    public static final String KEY_FLAG = "--array-key";

    public TaskScript {
        if (sbatchOptions.stream().anyMatch(option -> !option.matches("\\s*-[^\\n\\r]+"))) {
            throw new IllegalArgumentException(
                    "--sbatch takes options of sbatch on one line, as in --sbatch '--partition=short --time=30'");
        }
    }

    /** @param key lets a task find out that its scenario or its jroce is not the one that was submitted */
    String text(int tasks, String key) {
        return """
                #!/bin/sh
                %s
                cd %s || exit
                # Java would take only a quarter of the job's memory.
                export JROCE_JAVA_OPTS="-XX:MaxRAMPercentage=70 ${JROCE_JAVA_OPTS:-}"
                exec %s sim %s "$SLURM_ARRAY_TASK_ID/%s" %s %s --threads "${SLURM_CPUS_PER_TASK:-1}" %s
                """.formatted(
                        sbatchOptions.stream()
                                .map(option -> "#SBATCH " + option.strip())
                                .collect(Collectors.joining("\n")),
                        Shell.quote(Path.of("").toAbsolutePath().toString()),
                        Shell.quote(launcher),
                        TASK_FLAG,
                        tasks,
                        KEY_FLAG,
                        key,
                        arguments.stream().map(Shell::quote).collect(Collectors.joining(" ")));
    }
}
