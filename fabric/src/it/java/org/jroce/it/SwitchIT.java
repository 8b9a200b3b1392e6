package org.jroce.it;

import static java.util.stream.Collectors.summarizingLong;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Real processes on veth pairs, with {@code jroce switch} between them. Hosts 1 and 2 send to host 3. */
class SwitchIT {
    private static final Pattern TICK = Pattern.compile("(?m)^ *\\d+ s  marks (\\d+)  pauses (\\d+)  drops (\\d+)");

    private final Namespace middle = Namespace.create("switch");
    private final List<Namespace> hosts =
            Stream.of("one", "two", "three").map(Namespace::create).toList();

    private ProgramResult fabric;

    @BeforeEach
    void cable() {
        for (int number = 1; number <= hosts.size(); number++) {
            hosts.get(number - 1).cable("wire0", middle, "port" + number, 1500);
            hosts.get(number - 1).ip("address add 198.18.0." + number + "/24 dev wire0");
        }
    }

    @AfterEach
    void remove() {
        CloseHelper.closeAll(hosts);
        middle.close();
    }

    /** Returns the two senders, which have ended. */
    private List<ProgramResult> runTwoFlows(String switchFlags, String flags) {
        Program program = Jroce.start(middle, "switch port1 port2 port3 --json " + switchFlags)
                .awaitOutput("switching");
        String common = "-d wire0 --window 0 --counters -u 18 " + flags + " -p 1900";
        List<Program> servers =
                List.of(Jroce.writeBw(hosts.get(2), common + 0), Jroce.writeBw(hosts.get(2), common + 1));
        servers.forEach(server -> server.awaitOutput("listening"));
        List<Program> clients = Stream.of(0, 1)
                .map(i -> Jroce.writeBw(hosts.get(i), common + i + " 198.18.0.3"))
                .toList();
        List<ProgramResult> ended = clients.stream().map(Program::await).toList();
        fabric = program.signal("INT").await();
        return ended;
    }

    /** Drops a second, over a span of the busy seconds. */
    private LongSummaryStatistics drops(int fromSecond, int toSecond) {
        List<Long> drops = TICK.matcher(fabric.err())
                .results()
                .map(tick -> Long.parseLong(tick.group(3)))
                .toList();
        assertThat(drops).hasSizeGreaterThanOrEqualTo(toSecond);
        return drops.subList(fromSecond, toSecond).stream().collect(summarizingLong(Long::longValue));
    }

    /**
     * A host that stalls the switch for 30 ms overfills its queue, whatever the senders do. So this compares two runs,
     * and leaves it to the simulator's {@code SwitchTest} to demand that nothing is lost.
     */
    @Alone
    @Test
    void dcqcnSharesThePortAndEndsTheSteadyLoss() {
        runTwoFlows("--rate 200M", "-D 6 --cc none");
        LongSummaryStatistics uncontrolled = drops(1, 5);
        assertThat(uncontrolled.getMin()).isGreaterThan(1000);
        assertThat(JsonOutput.of(fabric.out()).at("/marks").asInt()).isZero();

        List<Report> senders = runTwoFlows("--rate 200M", "-D 12").stream()
                .map(result -> new Report(result.succeeded()))
                .toList();

        LongSummaryStatistics settled = drops(4, 11);
        assertThat(settled.getMin()).as("drops in the best second").isZero();
        assertThat(settled.getAverage()).isLessThan(uncontrolled.getAverage() / 5);
        assertThat(senders.get(0).messages()).isCloseTo(senders.get(1).messages(), withinPercentage(20));
        assertThat(senders).allMatch(sender -> sender.counter("rp_cnp_handled") > 0);
        assertThat(JsonOutput.of(fabric.out()).at("/queues/0/throughput_gbps").asDouble())
                .isBetween(0.02, 0.2);
    }

    @Alone
    @Test
    void pausesAloneKeepTheDataWhole() {
        List<ProgramResult> senders =
                runTwoFlows("--rate 200M --pfc 3", "-n 200 -t 32 --verify --cc none --pfc 3 --tclass 104");

        for (ProgramResult result : senders) {
            Report sender = new Report(result.succeeded());
            assertThat(sender.counter("rx_pause_duration")).isPositive();
            assertThat(sender.counter("retransmitted_packets")).isZero();
        }
        assertThat(JsonOutput.of(fabric.out()).at("/drops_by_reason")).isEmpty();
        assertThat(JsonOutput.of(fabric.out()).at("/queues/0/name").asText()).isEqualTo("switch>port3 q3");
    }

    @Test
    void faultsStrikeAtTheirPort() {
        List<ProgramResult> senders = runTwoFlows(
                "--rate 1G --fault drop,in,port=port1,psn=5 --fault"
                        + " cnp,in,port=port2,op=write,count=3 --fault delay=5ms,port=port2,op=ack,count=1",
                "-n 20 -s 8192 -t 2 --verify");

        List<Report> reports =
                senders.stream().map(result -> new Report(result.succeeded())).toList();
        assertThat(reports).map(report -> report.counter("packet_seq_err")).containsExactly(1L, 0L);
        assertThat(reports).map(report -> report.counter("rp_cnp_handled")).containsExactly(0L, 3L);
        assertThat(JsonOutput.of(fabric.out()).at("/faults"))
                .hasToString("{\"fault_drops\":1,\"fault_delays\":1,\"fault_cnps\":3}");
    }

    @Test
    void badSettingsAreRefused() {
        Map.of(
                        "port1 port9 --rate 1G", "there is no interface 'port9'",
                        "port1 port1 --rate 1G", "only one port",
                        "port1 port2 --rate 200", "is not a rate",
                        "port1 port2 --rate 1G --set ports.port3.clear_ecn=on", "no port has this name")
                .forEach((flags, message) -> {
                    ProgramResult result =
                            Jroce.start(middle, "switch -D 1 " + flags).await();
                    assertThat(result.status()).as("%s", result).isEqualTo(2);
                    assertThat(result.err()).contains(message);
                });
    }
}
