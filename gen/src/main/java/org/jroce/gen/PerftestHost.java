package org.jroce.gen;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.core.units.Time;
import org.jroce.gen.plan.PlanHost;
import org.jroce.report.Console;
import org.jroce.report.Shell;
import org.jspecify.annotations.Nullable;

/**
 * A host that has only perftest and a shell. Each program is a job of that shell, which puts its number on each line.
 */
final class PerftestHost extends RemoteHost {
    private static final Pattern JOB_LINE =
            Pattern.compile("jroce-job (\\d{1,9}) (pid|status|says) (.*)", Pattern.DOTALL);
    private static final int KEPT_LINES = 60;

    private final Map<Integer, ShellJob> jobs = new HashMap<>();
    private int nextJob;
    private final long timeoutNs;
    private boolean hasAnswered;

    /** A program on the host. */
    static final class ShellJob {
        final Deque<String> lastLines = new ArrayDeque<>();

        /** Null while it runs. */
        @Nullable
        Integer status;

        @Nullable
        String pid;

        private boolean isUnwanted;
    }

    PerftestHost(int number, PlanHost plan, long timeoutNs, Executor lab, Console console) {
        super(number, plan, lab, console);
        this.timeoutNs = timeoutNs;
        shell.send("""
                groups= watchdog=
                trap 'kill -TERM $groups $watchdog 2>/dev/null' EXIT
                trap exit HUP PIPE TERM
                job() {
                  number=$1
                  {
                    setsid sh -c "$2" 2>&1 &
                    echo "jroce-job $number pid $!"
                    wait $!
                    printf '\\njroce-job %s status %s\\n' $number $?
                  } 2>/dev/null </dev/null |
                    while IFS= read -r line; do
                      case $line in jroce-job*) ;; *) line="jroce-job $number says $line" ;; esac
                      printf '%s\\n' "$line"
                    done &
                }
                watchdog() {
                  trap '' HUP
                  left=$1
                  while [ $left -gt 0 ] && kill -0 $$; do sleep 1; left=$((left - 1)); done
                  kill -TERM $groups
                }""");
        ping();
    }

    /** @param arguments the first is a test's name, such as {@code write_bw} */
    ShellJob start(List<String> arguments) {
        return startJob(Objects.requireNonNullElse(plan.command(), "ib_").replaceFirst("(?<!_)$", " ")
                + Stream.concat(arguments.stream(), plan.flags().stream())
                        .map(Shell::quote)
                        .collect(Collectors.joining(" ")));
    }

    /** The job ends when a server listens on this TCP port. perftest's client does not try twice. */
    ShellJob awaitListener(int port) {
        return startJob(String.format(
                "until grep -qsi ':%04X [0-9A-F:]* 0A ' /proc/net/tcp /proc/net/tcp6; do sleep 0.1; done", port));
    }

    private ShellJob startJob(String command) {
        ShellJob job = new ShellJob();
        jobs.put(nextJob, job);
        shell.send("job " + nextJob++ + " " + Shell.quote(command));
        return job;
    }

    @Override
    void take(String line, long arrivedNs) {
        hasAnswered |= line.contains("jroce-pong");
        Matcher parts = JOB_LINE.matcher(line);
        ShellJob job = parts.matches() ? jobs.get(Integer.parseInt(parts.group(1))) : null;
        if (job == null) {
            return;
        }
        String rest = parts.group(3).strip();
        if (parts.group(2).equals("says") && !rest.isEmpty()) {
            job.lastLines.addLast(printable(rest));
            if (job.lastLines.size() > KEPT_LINES) {
                job.lastLines.removeFirst();
            }
        } else if (parts.group(2).equals("pid") && rest.matches("[1-9]\\d{0,8}")) {
            job.pid = rest;
            ping();
        } else if (parts.group(2).equals("status") && rest.matches("\\d{1,3}")) {
            job.status = Integer.parseInt(rest);
            jobs.remove(Integer.parseInt(parts.group(1)));
            ping();
        }
    }

    /**
     * Each ping tells the shell which programs run, and winds up a watchdog that kills them. The shell kills them
     * itself when its input ends, but it sees no end if the network to it is cut, and cannot if it is killed.
     */
    @Override
    void ping() {
        String unwanted = groups(job -> job.isUnwanted);
        shell.send("groups='" + groups(job -> true) + "'; kill -TERM $watchdog " + unwanted + " 2>/dev/null; "
                + "watchdog " + (timeoutNs / Time.SECOND_NS + 1)
                + " >/dev/null 2>&1 </dev/null & watchdog=$!; echo jroce-pong");
    }

    /** Each job is a process group, so that the children of a wrapper script are killed too. */
    private String groups(Predicate<ShellJob> which) {
        return jobs.values().stream()
                .filter(which)
                .map(job -> job.pid)
                .filter(Objects::nonNull)
                .map(pid -> "-" + pid)
                .collect(Collectors.joining(" "));
    }

    void kill(ShellJob job) {
        if (!job.isUnwanted) {
            job.isUnwanted = true;
            ping();
        }
    }

    void killAll() {
        jobs.values().forEach(job -> job.isUnwanted = true);
        ping();
    }

    @Override
    boolean isUp() {
        return hasAnswered;
    }
}
