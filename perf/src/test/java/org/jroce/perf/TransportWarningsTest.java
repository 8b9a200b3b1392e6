package org.jroce.perf;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransportWarningsTest {
    @ParameterizedTest
    @CsvSource({"ext_agreed,0,did not agree", "rp_acks_without_telemetry,9,no switch added", "rp_acks_slow,9,--base-rtt"
    })
    void eachLackIsNamedAlone(String counter, long value, String warning) {
        Map<String, Long> counters = new HashMap<>(
                Map.of("ext_wanted", 1L, "ext_agreed", 1L, "rx_packets", 9L, "rp_acks", 9L, "rp_acks_slow", 8L));
        assertThat(TransportWarnings.of(counters)).isEmpty();
        counters.put(counter, value);
        assertThat(TransportWarnings.of(counters)).singleElement().asString().contains(warning);
    }
}
