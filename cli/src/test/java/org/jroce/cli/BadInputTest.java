package org.jroce.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code gen}, {@code qp} and {@code check} refuse bad input before they reach any host or interface. */
class BadInputTest {
    @TempDir
    Path folder;

    private static String refusalOf(String... words) {
        StringWriter err = new StringWriter();
        assertThat(Main.commandLine(List.of(words))
                        .setErr(new PrintWriter(err, true))
                        .execute(words))
                .as(err::toString)
                .isEqualTo(Main.BAD_USAGE);
        return err.toString();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            hosts: 2 | | :4: hosts: needs a list of real hosts
            hosts: [a] | | needs from 2 to 512 real hosts
            hosts: [a, b, a] | | :4: hosts.2: there are two hosts called 'a'
            hosts: [a, b, -oProxyCommand=x] | | cannot name a host
            hosts: [a, {name: b, adress: 198.18.0.2}] | | did you mean 'address'
            hosts: [a, {name: b, address: b.example}] | | is not an IP address
            hosts: [a, {name: b, runs: perftest}] | | needs its RoCE address
            hosts: [a, {name: b, flags: --ofload}] | | :4: hosts.1: Unknown option: '--ofload'
            hosts: [a, {name: b, flags: --fault drip}] | | :4: hosts.1:
            hosts: [a, {name: b, flags: --mtu 77}] | | :4: hosts.1:
            hosts: [a, c] | | :2: traffic.0.to: 'b' is no host's name
            hosts: [b, {name: a, runs: perftest, address: '::1'}] | | :2: traffic.0: a runs perftest, which
            hosts: [a, b] | --search | needs a duration for each trial
            hosts: [a, b] | --compare | needs a topology
            hosts: [a, b] | --set=topology={kind: star, hosts: 3, link: 1G} | lists 2 hosts, and the topology has 3
            hosts: [a, b] | --set=faults=[{kind: loss, link: all, rate: 1%}] | only sim has these
            hosts: [a, b] | --set=traffic.1={pattern: poisson, load: 1%, size: 1KB} | needs a topology
            hosts: [a, b] | --set=traffic.0.qps=9000 | more than 8192 QPs
            """)
    void aBadPlanIsRefusedWithItsLine(String hosts, String flag, String message) throws IOException {
        Path reached = folder.resolve("reached");
        Path plan = Files.writeString(
                folder.resolve("plan.yaml"),
                "traffic:\n  - {from: a, to: b, size: 1KB}\nshell: touch " + reached + ";\n" + hosts);
        assertThat(refusalOf("gen", plan.toString(), flag == null ? "--no_live" : flag))
                .contains(message);
        assertThat(reached).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            topology={kind: ns3, file: FILE}       | 3 1 2;2;0 2 1G 1us 0;1 2 1G 1us 0 | only sim reads kind: ns3
            traffic.0={pattern: trace, file: FILE} | 1;0 1 3 100 1000 2                | only sim replays a trace
            """)
    void realHostsTakeNoFileOfTopologyOrFlows(String setting, String lines, String message) throws IOException {
        Path file = Files.writeString(folder.resolve("file.txt"), lines.replace(';', '\n'));
        aBadPlanIsRefusedWithItsLine("hosts: [a, b]", "--set=" + setting.replace("FILE", file.toString()), message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            qp                                         | Give --peer-qpn
            qp --peer-qpn 0x1000000                    | --peer-qpn: '0x1000000' is not a number from 0 to 0xffffff
            qp --peer-qpn 17 --qpn 1                   | management QPs
            qp --peer-qpn 17 --peer-mac 02:00:00:00:00 | is not a MAC address
            qp --peer-qpn 17 --write pattern           | Give --peer-rkey
            qp --peer-qpn 17 --send no-such-file       | --send: there is no file no-such-file
            qp --peer-qpn 17 --load pom.xml --size 8   | and --size only 8
            qp --peer-qpn 17 --send pom.xml --save pom.xml | must be different files
            qp --peer-qpn 17 --size 2G                 | --size must be from 1
            qp -c UC --peer-qpn 17 --read pattern      | --read needs RC
            qp --peer-qpn 17 --slow=soon               | --slow:
            check --peer-shell sh --slow               | --slow needs --peer-setup
            check --peer-setup true --peer-shell sh    | does not go with --peer-setup
            check --peer-setup true --supports writes  | 'writes' is not known
            """)
    void badFlagsAreRefused(String words, String message) {
        assertThat(refusalOf((words + " -d no-such-port 198.18.0.2").split(" ")))
                .contains(message);
    }
}
