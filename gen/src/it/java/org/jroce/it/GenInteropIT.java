package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** {@code gen} with Soft-RoCE and stock perftest as one of its hosts. */
@ExtendWith(SoftRoce.Shared.class)
class GenInteropIT {
    @Test
    void softRoceSendsReceivesReadsAndIsRead(SoftRoce guest, @TempDir Path folder) throws IOException {
        guest.setMtu(9000);
        Path plan = Files.writeString(
                folder.resolve("plan.yaml"), """
                hosts:
                  - {name: here, shell: ip netns exec %s, flags: --warm_up 0}
                  - {name: guest, shell: "%s", runs: perftest, address: %s, device: rxe0}
                nic: {timeout: 4s}
                traffic:
                  - {from: here, to: guest, op: write, size: 10KB, repeat: 20}
                  - {from: here, to: guest, op: send, size: 10KB, repeat: 21, burst: 3, every: 10ms}
                  - {from: guest, to: here, op: read, size: 10KB, repeat: 22}
                  - {from: guest, to: here, op: write, size: 10KB, repeat: 23}
                  - {from: guest, to: here, op: send, size: 10KB, repeat: 24}
                  - {from: here, to: guest, op: read, size: 10KB, repeat: 25}
                """.formatted(guest.host.name(), guest.shell(), SoftRoce.GUEST));

        JsonNode result = JsonOutput.of(Jroce.start(guest.host, "gen --json --peer-timeout 120", plan)
                .await()
                .succeeded()
                .out());

        assertThat(result.get("flows"))
                .map(flow -> flow.get("bytes").asLong())
                .containsExactly(200_000L, 210_000L, 220_000L, 230_000L, 240_000L, 250_000L);
        assertThat(result.get("total").get("completion_us").isNumber()).isTrue();
        Wait.until(
                () -> "the end of the guest's perftests",
                () -> guest.start("grep -las '1870[0-9]' /proc/[0-9]*/cmdline")
                        .await()
                        .out()
                        .isBlank());
    }
}
