package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.jroce.core.wire.Psn;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** {@code check} against Soft-RoCE, with tshark to confirm each deviation from the check's own capture. */
@ExtendWith(SoftRoce.Shared.class)
class CheckInteropIT {
    private static Program check(SoftRoce guest, Object... flags) {
        guest.setMtu(9000);
        return Jroce.start(
                guest.host,
                "check -d wire0 --json --patience 10 " + SoftRoce.GUEST,
                "--peer-shell",
                guest.shell(),
                List.of(flags));
    }

    @Test
    void softRoceKeepsItsAckTimeoutAndIgnoresCnps(SoftRoce guest) {
        TimedChecks.repeatUntil(TimedChecks.ACK_TIMEOUT, "pass", flag -> check(guest, flag));
        TimedChecks.repeatUntil(TimedChecks.RATE_AFTER_CNP, "unsupported", flag -> check(guest, flag));
    }

    @Test
    void softRoceHasTwoDeviationsAndNoCongestionControl(SoftRoce guest, @TempDir Path folder) {
        ProgramResult result =
                check(guest, TimedChecks.onlyTheOthers(), "--pcaps", folder).await();

        assertThat(result.status()).as("%s", result).isOne();
        assertThat(JsonOutput.of(result.out()).get("checks"))
                .as("%s", result)
                .hasSize(47)
                .filteredOn(each -> !each.get("verdict").asText().equals("pass"))
                .map(each ->
                        each.get("name").asText() + " " + each.get("verdict").asText())
                .containsExactlyInAnyOrder(
                        "ack-of-unsent-psn fail",
                        "retry-count fail",
                        "cnp-format unsupported",
                        "cnp-interval unsupported",
                        "cnp-scope unsupported");
        assertThat(result.err()).contains("it has no congestion control");

        String fromPeer = "ip.src == " + SoftRoce.GUEST;
        Pcap retries = new Pcap(folder.resolve("retry-count.pcap"));
        assertThat(retries.count(fromPeer)).isGreaterThan(8);
        assertThat(retries.distinct(fromPeer, "infiniband.bth.psn")).hasSize(1);

        List<List<String>> packets = new Pcap(folder.resolve("ack-of-unsent-psn.pcap"))
                .fields("infiniband", "infiniband.bth.opcode", "infiniband.bth.psn");
        int first = Integer.parseInt(packets.get(0).get(1));
        assertThat(packets.subList(7, 10))
                .map(row -> row.get(0) + " " + Psn.distance(first, Integer.parseInt(row.get(1))))
                .containsExactly("8 7", "17 100", "6 8");
    }
}
