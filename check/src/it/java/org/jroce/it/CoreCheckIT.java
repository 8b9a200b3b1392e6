package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code check} against a core that has no perftest. */
class CoreCheckIT {
    @TempDir
    Path folder;

    private static ProgramResult check(ScriptedCore core, String fault, String flags, Object... more) {
        return core.jroce("check -d wire0 --json " + flags, "--peer-setup", core.setup("", fault), List.of(more))
                .await();
    }

    private static List<String> namesWith(String verdict, ProgramResult result) {
        return JsonOutput.of(result.out())
                .get("checks")
                .valueStream()
                .filter(each -> each.get("verdict").asText().equals(verdict))
                .map(each -> each.get("name").asText())
                .toList();
    }

    @Test
    void aCorrectCorePasses() {
        try (ScriptedCore core = new ScriptedCore(folder, 0.002)) {
            // The next test has that check, which a stall of this machine can spoil.
            ProgramResult result = check(
                            core, "", "--supports all,depth,cnp --patience 20 --slow=2ms --skip ack-timeout")
                    .succeeded();
            assertThat(namesWith("pass", result)).hasSize(45);
            assertThat(namesWith("unsupported", result)).containsExactly("cnp-interval", "cnp-scope", "rate-after-cnp");
        }
    }

    @Test
    void packetsThatComeWhileTheCommandRunsKeepTheirTimes() {
        try (ScriptedCore core = new ScriptedCore(folder, 0)) {
            TimedChecks.repeatUntil(
                    TimedChecks.ACK_TIMEOUT,
                    "pass",
                    flag -> core.jroce(
                            "check -d wire0 --json --patience 20",
                            "--peer-setup",
                            core.setup("", "") + "; sleep 0.5",
                            flag));
        }
    }

    @Test
    void aSlowCoreNeedsItsWaitsStretched() {
        try (ScriptedCore core = new ScriptedCore(folder, 0.4)) {
            String flags = "--patience 0.5 --only nak-on-gap,go-back-n --supports write-responder";
            ProgramResult stretched = check(core, "", flags + " --slow").succeeded();
            assertThat(namesWith("pass", stretched)).containsExactly("nak-on-gap");
            assertThat(namesWith("unsupported", stretched)).containsExactly("go-back-n");

            ProgramResult hurried = check(core, "", flags);
            assertThat(hurried.status()).isOne();
            assertThat(hurried.err()).contains("A simulator needs --slow");
        }
    }

    @Test
    void eachPlantedFaultFailsItsCheck() {
        Map<String, String> checksByFault = Map.of(
                "ack-next-psn", "ack-on-request",
                "no-nak", "bad-pkey",
                "ignores-icrc", "bad-icrc",
                "msn-per-packet", "msn-counts-messages",
                "go-back-zero", "go-back-n",
                "rkey", "request-segments");
        try (ScriptedCore core = new ScriptedCore(folder, 0)) {
            checksByFault.forEach((fault, name) -> {
                ProgramResult result = check(core, fault, "--only " + name);
                assertThat(namesWith("fail", result)).as("%s", result).containsExactly(name);
            });

            ProgramResult unheard = check(core, "own-qpn", "--only ack-on-request");
            assertThat(JsonOutput.of(unheard.out()).get("error").asText()).contains("wrong destination QP: 0x000011");
        }
    }

    @Test
    void aFileSendsAnyOpcodePadQpNumberAndBytes() throws IOException {
        Path file = Files.writeString(folder.resolve("mine.checks"), """
                peer write responder
                check bytes
                rule What is written is read back, but not what goes to another QP.
                > WRITE_ONLY 0 data=c0ffee00 pad=1 length=3
                > WRITE_ONLY 1 data=111111 qpn=0x12 AckReq
                wait 20ms
                > READ 1 length=3
                < RESPONSE_ONLY 1 data=c0ffee
                check other-bytes
                rule This one must fail.
                > READ 0 length=3
                < RESPONSE_ONLY 0 data=c0ffef
                check reserved-opcode
                rule A reserved opcode is an invalid request.
                > SEND_ONLY 0 opcode=0x15 AckReq
                < NAK_INVALID 0
                """);
        try (ScriptedCore core = new ScriptedCore(folder, 0)) {
            ProgramResult result =
                    check(core, "", "--patience 20 --qpn 0x21", "--checks", file, "--pcaps", folder.resolve("pcaps"));
            assertThat(namesWith("pass", result)).as("%s", result).containsExactly("bytes", "reserved-opcode");
            assertThat(result.err()).contains("but saw RESPONSE_ONLY 0 3B msn=1 data=c0ffee");
            assertThat(new Pcap(folder.resolve("pcaps/bytes.pcap"))
                            .fields("ip.src == 198.18.0.1", "infiniband.bth.destqp", "infiniband.bth.padcnt"))
                    .containsExactly(List.of("0x000011", "1"), List.of("0x000012", "1"), List.of("0x000011", "0"));
        }
    }
}
