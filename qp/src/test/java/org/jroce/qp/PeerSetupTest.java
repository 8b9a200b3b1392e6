package org.jroce.qp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Map;
import org.jroce.core.address.MacAddress;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PeerSetupTest {
    private static QpNumbers run(String command, Duration timeout) throws InterruptedException {
        try (PeerSetup setup = new PeerSetup(command, Map.of("JROCE_QPN", "0x11"), timeout)) {
            return setup.await();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "echo qpn=$JROCE_QPN psn=7 rkey=0xffffffff va=0xffff000000001000 mac=02:00:00:00:00:0a",
                "printf 'Reset done, remote_qpn=5\\r\\nQPN: 17\\r\\nPSN = 007\\r\\nR_Key:"
                        + " 0XFFFFFFFF\\r\\nVA: 0xffff_0000_0000_1000\\r\\nMAC: 02-00-00-00-00-0A'",
                "echo '{\"qpn\": 17, \"psn\": 7, \"rkey\": 4294967295, \"va\":"
                        + " \"0xffff000000001000\", \"mac\": \"0200.0000.000a\"}'",
                "echo \"qpn=24'h11, psn=7, rkey=32'hffff_ffff, va='hffff000000001000, mac=0x02000000000a\""
            })
    void theNumbersAreFoundHoweverTheyArePrinted(String command) throws InterruptedException {
        assertThat(run(command, Duration.ofMinutes(2)))
                .isEqualTo(new QpNumbers(17, 7, -1, 0xffff_0000_0000_1000L, null, new MacAddress(0x0200_0000_000AL)));
    }

    @Test
    void aCommandThatFailsIsQuoted() {
        assertThatThrownBy(() -> run("echo no board; exit 3", Duration.ofMinutes(2)))
                .hasMessageContainingAll("status 3", "no board");
        assertThatThrownBy(() -> run("echo qpn=ff", Duration.ofMinutes(2))).hasMessageContaining("bad qpn: 'ff'");
        assertThatThrownBy(() -> run("exec sleep 600", Duration.ofMillis(1)))
                .hasMessageContaining("did not end within 1 ms");
    }
}
