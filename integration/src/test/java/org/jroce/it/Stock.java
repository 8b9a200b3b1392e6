package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/**
 * Starts unmodified perftest and rping programs in the guest. Closing such a program, or its standard input, also ends
 * it in the guest.
 */
final class Stock {
    private static int nextPort = 20_000;

    private Stock() {}

    /** A port that no earlier test has used. */
    static int freshPort() {
        return nextPort++;
    }

    /** {@code -F} only quiets a warning about the emulated processor's clock. */
    static String perftest(String commandLine) {
        return "ib_" + commandLine + " -d rxe0 -F";
    }

    /** The guest merges output and errors. Line buffering keeps an error message out of the middle of a ping's text. */
    static String rping(String flags) {
        return "stdbuf -oL rping " + flags;
    }

    /** The texts that an rping with {@code -v} printed. Fails unless that rping succeeded. */
    static List<String> pings(ProgramResult rping) {
        // As rping ends, it may close the event channel that its CM thread still reads. The status is then 255.
        if (!(rping.out() + rping.err()).contains("rdma_get_cm_event: Bad file descriptor")) {
            rping.succeeded();
        }
        assertThat(rping.out() + rping.err()).doesNotContain("mismatch");
        return rping.out()
                .lines()
                .filter(line -> line.contains("ping data: "))
                .map(line -> line.substring(line.indexOf("rdma-ping-")))
                .toList();
    }

    static Program client(SoftRoce guest, String command) {
        return start(guest, command, "");
    }

    /**
     * Waits until the server listens, by TCP or RDMA CM. The server prints its banner too early, so this asks the
     * guest's kernel.
     */
    static Program server(SoftRoce guest, String command, int port) {
        String listens = command.matches(".* (rping|-R|-z) .*")
                ? "[[ $(rdma resource show cm_id) == *LISTEN*:%d* ]]".formatted(port)
                : "[[ $(</proc/net/tcp)$(</proc/net/tcp6) =~ :%04X\\ 0+:0000\\ 0A ]]".formatted(port);
        return start(
                        guest,
                        command,
                        "until %s; do kill -0 $pid || exit; sleep 0.1; done; echo listening;".formatted(listens))
                .awaitOutput("listening");
    }

    /** A program that is left behind would spin on the guest's one processor, and slow every later test. */
    private static Program start(SoftRoce guest, String command, String meanwhile) {
        return guest.start("""
                %s & pid=$!
                { read -r; kill $pid; } <&0 &>/dev/null & watcher=$!
                trap 'kill $watcher 2>/dev/null' EXIT
                %s wait $pid""".formatted(command, meanwhile));
    }
}
