package org.jroce.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetSocketAddress;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MetricsFlagTest {
    @ParameterizedTest
    @CsvSource({"9100,127.0.0.1,9100", "0.0.0.0:1,0.0.0.0,1", "[::1]:9100,::1,9100", "0,127.0.0.1,0"})
    void theAddressIsLoopbackUnlessItIsGiven(String text, String address, int port) {
        assertThat(MetricsFlag.parse(text)).isEqualTo(new InetSocketAddress(address, port));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ":9100", "::1:9100", "[::1]", "[::g]:1", "65536", "-1", "localhost", "99999999999"})
    void aBadValueNamesTheFlag(String text) {
        assertThatThrownBy(() -> MetricsFlag.parse(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("--metrics");
    }
}
