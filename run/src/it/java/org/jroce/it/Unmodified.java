package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;

/** Debian's programs as the tests run them, and what each end must print when all went well. */
record Unmodified(String commandLine) {
    /** The ACK timeouts are a second, since an emulated guest or a crowded core can stall for long. */
    static Stream<Unmodified> all() {
        Stream<String> perftest = Stream.of(
                        "write_bw -n 10",
                        "read_bw -n 10",
                        "send_bw -n 10",
                        "atomic_bw -n 100",
                        "write_lat -n 20",
                        "read_lat -n 20",
                        "send_lat -n 20",
                        "atomic_lat -n 20",
                        "read_bw -n 10 -q 2 -z")
                .map(test -> "ib_" + test + " -F -u 18");
        return Stream.concat(
                        perftest,
                        Stream.of(
                                "ibv_rc_pingpong",
                                "ibv_rc_pingpong -e",
                                "ibv_rc_pingpong -c",
                                "ibv_ud_pingpong -s 1000",
                                "ibv_srq_pingpong -q 3",
                                "rping",
                                "rping -q"))
                .map(Unmodified::new);
    }

    String server(String device, int port) {
        return isRping() ? rping("-s", port) : verbs(device, port);
    }

    String client(String device, int port, String server) {
        return isRping() ? rping("-c -C 20 -a " + server, port) : verbs(device, port) + " " + server;
    }

    private String rping(String role, int port) {
        return "stdbuf -oL %s -v -V -S 2501 %s -p %d".formatted(commandLine, role, port);
    }

    private String verbs(String device, int port) {
        return "%s -d %s -p %d%s"
                .formatted(commandLine, device, port, commandLine.startsWith("ibv_") ? " -g 1 -n 20 -r 30" : "");
    }

    boolean isRping() {
        return commandLine.startsWith("rping");
    }

    void assertWentWell(Program client, Program server) {
        ProgramResult atClient = client.await();
        ProgramResult atServer = server.await();
        if (isRping()) {
            assertThat(Stock.pings(atClient)).hasSize(20).isEqualTo(Stock.pings(atServer));
        } else if (commandLine.startsWith("ibv_")) {
            assertThat(List.of(atClient, atServer))
                    .allSatisfy(end -> assertThat(end.succeeded().out())
                            .contains("\n20 iters in")
                            .doesNotContain("invalid data"));
        } else {
            atServer.succeeded();
            assertThat(new Report(atClient.succeeded()).messages()).isGreaterThanOrEqualTo(10);
        }
    }

    @Override
    public String toString() {
        return commandLine;
    }
}
