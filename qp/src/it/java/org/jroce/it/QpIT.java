package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code qp} against a core that has no ARP, no connection manager and no perftest. */
class QpIT {
    /** No multiple of 4, so that the last packet has a pad. */
    private static final int BYTES = 5001;

    private static final String SENDS_DATA = "JROCE_ROLE=requester JROCE_MESSAGE_SIZE=" + BYTES;
    private static final String OWN_NUMBERS = "qp --qpn 0x21 --psn 7 --rkey 0x1234 --va 0x8000 ";

    @TempDir
    Path folder;

    private final byte[] data = new byte[BYTES];
    private Path dataFile;

    @BeforeEach
    void writeData() throws IOException {
        new Random(1).nextBytes(data);
        dataFile = Files.write(folder.resolve("data.bin"), data);
    }

    private ScriptedCore coreWithData(double delaySeconds) throws IOException {
        Files.write(folder.resolve("memory"), Arrays.copyOf(data, 1 << 16));
        return new ScriptedCore(folder, delaySeconds);
    }

    @Test
    void aSlowCoreIsWrittenAndReadWithNumbersGivenByHand() throws IOException {
        Path back = folder.resolve("back.bin");
        // Each packet takes longer than the default ACK timeout and all its retries.
        try (ScriptedCore core = new ScriptedCore(folder, 0.6)) {
            Path small = Files.write(folder.resolve("small.bin"), Arrays.copyOf(data, 1501));
            ProgramResult result = core.jroce(
                            "qp -d wire0 --qpn 0x21 --psn 0xffffff --peer-qpn 17"
                                    + " --peer-psn 100 --peer-mac 02:00:00:00:00:02"
                                    + " --peer-rkey 0x234 --peer-va 0x1000 --json --counters",
                            "--peer-setup",
                            core.setup("", ""),
                            "--write",
                            small,
                            "--read",
                            back,
                            "--slow")
                    .await()
                    .succeeded();

            assertThat(JsonOutput.of(result.out()).get("qpn").asInt()).isEqualTo(0x21);
            assertThat(result.err()).contains("retransmitted_packets: 0");
            assertThat(back).hasSameBinaryContentAs(small);
            assertThat(Files.readAllBytes(core.memory)).startsWith(Files.readAllBytes(small));
        }
    }

    @Test
    void whatTheCoreWritesOrSendsIsCheckedAndSaved() throws IOException {
        Path got = folder.resolve("got.bin");
        try (ScriptedCore core = coreWithData(0)) {
            for (String kind : List.of("RC write", "RC send", "UC write")) {
                String setup = core.setup(SENDS_DATA + " JROCE_OP=" + kind.substring(3), "");
                core.jroce(
                                OWN_NUMBERS + "-c " + kind.substring(0, 2),
                                "--peer-setup",
                                setup,
                                "--expect",
                                dataFile,
                                "--save",
                                got)
                        .await()
                        .succeeded();
                assertThat(got).as(kind).hasBinaryContent(Arrays.copyOf(data, 1 << 16));
            }
        }
    }

    @Test
    void aLostLastAckIsSentAgainBeforeItEnds() throws IOException {
        try (ScriptedCore core = coreWithData(0)) {
            ProgramResult result = core.jroce(
                            "qp -u 19 --fault drop,op=ack,count=1 --counters",
                            "--peer-setup",
                            core.setup(SENDS_DATA + " JROCE_TIMEOUT=14", ""),
                            "--expect",
                            dataFile)
                    .await()
                    .succeeded();
            assertThat(result.out()).contains("fault_drops: 1").doesNotContain("duplicate_request: 0");
        }
    }

    @Test
    void datagramsGoBothWays() throws IOException {
        try (ScriptedCore core = coreWithData(0)) {
            Path first = Files.write(folder.resolve("first.bin"), Arrays.copyOf(data, 101));
            core.jroce(
                            "qp -c UD",
                            "--peer-setup",
                            core.setup("JROCE_ROLE=requester JROCE_MESSAGE_SIZE=101", ""),
                            "--expect",
                            first)
                    .await()
                    .succeeded();
            core.jroce("qp -c UD --send pattern --length 2052", "--peer-setup", core.setup("", ""))
                    .await()
                    .succeeded();
            Wait.until(() -> "the last datagram", () -> lastWordOf(core) == 2048);
        }
    }

    private static int lastWordOf(ScriptedCore core) {
        try {
            return ByteBuffer.wrap(Files.readAllBytes(core.memory))
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .getInt(2048);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Test
    void eachPlantedFaultIsNamedWithWhatCameInstead() throws IOException {
        Map<String, String> faults = new LinkedHashMap<>();
        faults.put("icrc-byte-order", "wrong ICRC: .*least significant must come first");
        faults.put("icrc-unmasked", "wrong ICRC: .*takes the TTL");
        faults.put("ip-checksum", "wrong IP checksum: 0x0000");
        faults.put("udp-port", "wrong UDP destination port: 46866, not 4791");
        faults.put("destination-mac", "wrong destination MAC address: .*reverse order");
        faults.put("destination-ip", "wrong destination IP address: 1.0.18.198, not 198.18.0.1");
        faults.put("own-qpn", "wrong destination QP: 0x000011, not 0x000021");
        faults.put("pkey", "wrong P_Key: 0x0000, not 0xffff");
        faults.put("first-psn", "wrong first PSN: 0x000000, not 0x000064");
        faults.put("rkey", "wrong R_Key: 0x34120000, not 0x00001234");
        faults.put("address", "wrong virtual address: 0x800000000000.*halves are swapped");
        faults.put("no-pad", "wrong pad: the UDP length is 929");
        faults.put("payload", "1 of 5001 bytes differ. From offset 1500");
        try (ScriptedCore core = coreWithData(0)) {
            faults.forEach((fault, words) -> {
                try (Program qp =
                        core.jroce(OWN_NUMBERS, "--peer-setup", core.setup(SENDS_DATA, fault), "--expect", dataFile)) {
                    qp.awaitError(words);
                }
            });

            ProgramResult refused = core.jroce(OWN_NUMBERS, "--peer-setup", core.setup(SENDS_DATA, "rkey"))
                    .await();
            assertThat(refused.status()).isOne();
            assertThat(refused.err()).contains("Nothing of the peer's was accepted. Its frames have a wrong R_Key");

            ProgramResult unanswered = core.jroce(
                            "qp --psn 7 -u 15 --write pattern --length 8",
                            "--peer-setup",
                            core.setup("", "ack-next-psn"))
                    .await();
            assertThat(unanswered.status()).isOne();
            assertThat(unanswered.err()).contains("the last was ACK for PSN 8");
        }
    }
}
