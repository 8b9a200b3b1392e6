package org.jroce.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

/** Bad usage is refused before any device is opened. */
class FlagsTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "-s 0|-s must be from 1 to 1073741824",
                "-s big|-s: 'big' is not a size",
                "-n 0|-n must be from 1",
                "-D 4 -f 2|-f must be less than half of -D",
                "-a -D 5|-a cannot be combined",
                "-c UD|-c UD carries only SENDs",
                "-c XRC|-c XRC is not supported, because it needs a card with that transport",
                "-c RD|-c RD is not supported; it takes RC, UC, UD",
                "-c UC -R|-R cannot connect UC",
                "-A CMP_AND_SWAP|-A is for atomic_bw",
                "-l 200|-l must be at most -t",
                "-l 10 -Q 3|-l must be a multiple of -Q",
                "-I 2K|-I must be from 0 to 1024",
                "-H|-H and -U are for latency",
                "--hlog x|--hlog is for the latency",
                "--rate_limit fast|--rate_limit: 'fast' is not a rate",
                "--rate_limit 0|--rate_limit must be from 1",
                "--rate_limit 1 --rate_units k|--rate_units must be g, M or p",
                "--rate_limit 5Mbps --rate_units g|takes a plain number",
                "--udp_sport 9-3|--udp_sport must be from 9",
                "--out_json_file /absent/x.json|there is no folder /absent",
                "--stay_up host|--stay_up is for a server",
                "--max_clients 2|--max_clients needs --stay_up",
                "--stay_up --max_clients 129|--max_clients must be from 1 to 128",
                "--max_memory 1G host|--max_memory is for a server",
                "--timeline x --out_json_file x|must be different files",
                "--metrics :9100|--metrics takes [ADDRESS:]PORT",
                "--announce new|--announce takes a version",
                "--use_cuda=0|perftest's --use_cuda is not supported",
                "-O|perftest's -O or --dualport is not supported",
                "--data_validation -c UC|--data_validation needs RC",
                "--data_validation -a|--data_validation cannot be combined with -a",
                "--data_validation --verify|cannot be combined",
                "--data_validation --use-null-mr|give only one of",
                "--send_with_imm|--send_with_imm is for send_bw",
                "--latency_gap 5|--latency_gap is for the latency tests",
                "--congest_type=LDCP|it needs a HiSilicon card",
                "--pin_cores 3-1|--pin_cores: '3-1' is not a list",
                "--pin_cores 0 --numa_node 0|cannot be combined",
                "--flow_label 0x100000|--flow_label must be from 0",
                "--payload_file_path pom.xml|must hold words such as",
                "--payload_file_path /absent|cannot read /absent",
                "--mmap /absent|is not a file that may be written",
                "-w -1|must not be negative",
                "-q many|'many' is not a whole number",
                "-q 0x100000000|is too large",
                "-q 16385|-q must be from 1 to 16384",
                "-q 16384 -t 1000 host|-q times -t must be at most",
                "-q 16 -s 512M --verify|the limit of 8 GiB",
                "-s 1G --verify|at most 512 MiB",
                "-m 1500|-m: a path MTU is 256, 512, 1024, 2048 or 4096",
                "-u 32|-u must be from 0 to 31",
                "-p 70000|-p must be from 1 to 65535",
                "--tclass 256|--tclass must be from 0 to 255",
                "--line-rate 10|--line-rate: '10' is not a rate",
                "--dscp-map 64=3|--dscp-map: a DSCP must be from 0 to 63",
                "--dscp-map 3=8|--dscp-map: a priority must be from 0 to 7",
                "--dscp-map 3|--dscp-map",
                "--weights 3=first|--weights: a weight is a whole number or strict",
                "--weights 3=0|--weights: a weight must be from 1 to 9999",
                "--weights 8=strict|--weights: a priority must be from 0 to 7",
                "--window -1|--window: the send window must be from 0",
                "--cc reno|--cc",
                "--cc none --dcqcn g=1|--dcqcn has no effect",
                "--dcqcn paper|'paper' is not NAME=VALUE",
                "--dcqcn preset=fast|it has software, paper, connectx",
                "--fast|Unknown option"
            })
    void isRefusedByName(String flags, String message) {
        StringWriter err = new StringWriter();
        int status = Main.commandLine()
                .setErr(new PrintWriter(err, true))
                .execute(("write_bw -d absent0 " + flags).split(" "));
        assertThat(err.toString()).startsWith("jroce: ").contains(message);
        assertThat(status).isEqualTo(Main.BAD_USAGE);
    }

    @ParameterizedTest
    @CsvSource({
        "-s8,8",
        "--size=8,8",
        "--size 64K,65536",
        "-s 1M,1048576",
        "-Fs65536,65536",
        "-s 64KB,64000",
        "-s 0x1000,4096"
    })
    void sizesAreReadAsPeopleTypeThem(String flags, int bytes) {
        assertThat(TwoEnds.planOf("ib_send_bw " + flags).test().messageBytes()).isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource({
        "--rate_limit=2,250000",
        "--rate_limit 0.01,1250",
        "--rate_limit 1 --rate_units M,1048.576",
        "--rate_limit=500 --rate_units=p --rate_limit_type=SW,500",
        "--rate_limit 80Mbps,10000"
    })
    void ratesHavePerftestsUnits(String flags, double messagesPerSecond) {
        assertThat(TwoEnds.planOf("write_bw " + flags).tuning().rateLimit().messagesPerSecond(1000))
                .isEqualTo(messagesPerSecond);
    }

    @ParameterizedTest
    @CsvSource({
        "write_bw -F -x 3 -i 1,write_bw -s 65536 -n 5000",
        "read_bw -n 9 -D 8,read_bw -s 65536 -D 8",
        "ib_atomic_bw -b,atomic_bw -s 8 -n 1000 -b",
        "write_bw -a --run_infinitely,write_bw -s 65536 --run_infinitely",
        "ib_send_lat -c ud -aR,send_lat -a -n 1000 -c UD -R"
    })
    void eachTestHasPerftestsDefaults(String line, String expected) {
        assertThat(TwoEnds.planOf(line).test()).hasToString(expected);
    }

    @Test
    void aPresetNeverUndoesASettingThatCameBeforeIt() {
        NicFlags flags = CommandLine.populateCommand(
                new NicFlags(), "-d", "wire0", "--dcqcn", "g=1/2,cnp_dscp=46", "--dcqcn=preset=paper");
        assertThat(flags.engine.congestion.dcqcnParameters().parameters())
                .contains(entry("g", "1/2"), entry("cnp_dscp", "46"), entry("rate_timer", "55us"));
    }

    @Test
    void argumentsStayTextInASuggestedCommand() {
        assertThat(Main.withNetRaw(List.of("--pcap", "it's $(x).pcap"))).endsWith(" --pcap 'it'\\''s $(x).pcap'");
    }
}
