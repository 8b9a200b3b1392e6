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
                "-n 5 -D 5|give -n or -D, not both",
                "-q 16385|-q must be from 1 to 16384",
                "-q 16384 -t 1000|-q times -t must be at most",
                "-q 16 -s 1G|the limit of 8 GiB",
                "-s 1G --verify|at most 512 MiB",
                "-m 1500|-m: a path MTU is 256, 512, 1024, 2048 or 4096",
                "-u 32|-u must be from 0 to 31",
                "-p 70000|-p must be from 1 to 65535",
                "--tclass 256|--tclass must be from 0 to 255",
                "--line-rate 10|--line-rate: '10' is not a rate",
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

    @Test
    void aPresetNeverUndoesASettingThatCameBeforeIt() {
        NicFlags flags = CommandLine.populateCommand(
                new NicFlags(), "-d", "wire0", "--dcqcn", "g=1/2,cnp_dscp=46", "--dcqcn=preset=paper");
        assertThat(flags.dcqcnParameters().parameters())
                .contains(entry("g", "1/2"), entry("cnp_dscp", "46"), entry("rate_timer", "55us"));
    }

    @Test
    void argumentsStayTextInASuggestedCommand() {
        assertThat(Shell.withNetRaw(List.of("--pcap", "it's $(x).pcap"))).endsWith(" --pcap 'it'\\''s $(x).pcap'");
    }
}
