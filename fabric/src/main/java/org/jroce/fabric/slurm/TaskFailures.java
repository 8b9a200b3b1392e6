package org.jroce.fabric.slurm;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jroce.fabric.shard.NumberRanges;
import org.jroce.fabric.slurm.SlurmClient.ArrayTask;
import org.jroce.report.Cells;

/** Says how the tasks that left runs undone have ended, with the ends of their logs. */
final class TaskFailures {
    private static final int MOST_TASKS_SHOWN = 5;
    private static final int LOG_LINES = 8;
    private static final int LOG_BYTES = 4096;

    private TaskFailures() {}

    static String describe(String job, List<Integer> tasks, Map<Integer, ArrayTask> lastSeen, Path logFolder) {
        StringJoiner text = new StringJoiner("\n");
        text.add(Cells.count(tasks.size(), "task") + " of job " + job + " did not finish: " + NumberRanges.of(tasks));
        for (int number : tasks.subList(0, Math.min(tasks.size(), MOST_TASKS_SHOWN))) {
            ArrayTask task = lastSeen.get(number);
            // Slurm keeps no record of a task that is cancelled while it waits in an array.
            String state = task != null && task.hasEnded() ? task.state() : "cancelled, or forgotten by Slurm";
            Path log = logFolder.resolve(SlurmClient.logName(job, number));
            try {
                List<String> lines = endOf(log);
                text.add("  task " + number + ": " + state + ". Its log is " + log);
                lines.forEach(line -> text.add("    " + line));
            } catch (IOException e) {
                text.add("  task " + number + ": " + state + ". It has no log: it never started, or its node cannot"
                        + " write to " + logFolder);
            }
        }
        return text.toString();
    }

    private static List<String> endOf(Path log) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(log.toFile(), "r")) {
            long length = file.length();
            byte[] end = new byte[(int) Math.min(length, LOG_BYTES)];
            file.seek(length - end.length);
            file.readFully(end);
            List<String> lines =
                    new String(end, Charset.defaultCharset()).lines().toList();
            return lines.subList(Math.max(0, lines.size() - LOG_LINES), lines.size());
        }
    }
}
