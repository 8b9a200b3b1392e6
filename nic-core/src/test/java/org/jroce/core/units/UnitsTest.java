package org.jroce.core.units;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
    @ParameterizedTest
    @CsvSource({"100G,1e11", "100 Gbps,1e11", "100Gb/s,1e11", "2.5g,2.5e9", "40Mbit/s,4e7", "' 800 mbps ',8e8", "0,0"})
    void readsRates(String text, double bitsPerSecond) {
        assertThat(Units.parseRateBps(text)).isEqualTo(bitsPerSecond);
    }

    @ParameterizedTest
    @CsvSource({"400GbE,4e11", "400GE,4e11", "400 GigE,4e11", "1.6TbE,1.6e12", "25gbe,25e9", "100GBE,1e11", "10Gig,1e10"
    })
    void readsTheNamesOfEthernets(String text, double bitsPerSecond) {
        assertThat(Units.parseRateBps(text)).isEqualTo(bitsPerSecond);
    }

    @ParameterizedTest
    @CsvSource({"450GB/s,3.6e12", "450 GBps,3.6e12", "1 GiB/s,8589934592", "450Gb/s,4.5e11", "450gbps,4.5e11"})
    void aCapitalBMeansBytes(String text, double bitsPerSecond) {
        assertThat(Units.parseBitOrByteRateBps(text)).isEqualTo(bitsPerSecond);
    }

    @ParameterizedTest
    @ValueSource(strings = {"400GB", "400GBPS", "400 GB/S"})
    void refusesCapitalsThatMayBeBitsOrBytes(String text) {
        assertThatThrownBy(() -> Units.parseBitOrByteRateBps(text)).hasMessageContaining("A capital B means bytes");
    }

    @ParameterizedTest
    @ValueSource(strings = {"100", "", "fast", "-1G", "10GB/s", "1,5G", "1e9", "10 GiB"})
    void refusesRatesThatCouldMeanSomethingElse(String text) {
        assertThatThrownBy(() -> Units.parseRateBps(text)).hasMessageContaining("'" + text + "' is not a rate");
    }

    @ParameterizedTest
    @CsvSource({
        "65536,65536",
        "64K,65536",
        "64k,65536",
        "64KiB,65536",
        "64 KB,64000",
        "1M,1048576",
        "1.5MB,1500000",
        "8B,8"
    })
    void readsSizes(String text, long bytes) {
        assertThat(Units.parseBytes(text)).isEqualTo(bytes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.5", "0x10", "64Q", "99999999999999999999", "1,000"})
    void refusesSizesThatAreNotWholeBytes(String text) {
        assertThatThrownBy(() -> Units.parseBytes(text)).hasMessageContaining("'" + text + "' is not a");
    }

    @ParameterizedTest
    @CsvSource({"55us,55000", "50µs,50000", "1.5 ms,1500000", "2s,2000000000", "0,0"})
    void readsTimes(String text, long nanoseconds) {
        assertThat(Units.parseTimeNs(text)).isEqualTo(nanoseconds);
    }

    @ParameterizedTest
    @CsvSource({"1/256,0.00390625", "25%,0.25", ".5,0.5", "1,1"})
    void readsFractions(String text, double value) {
        assertThat(Units.parseFraction(text)).isEqualTo(value);
    }

    @ParameterizedTest
    @ValueSource(strings = {"2", "1/0", "0/0", "101%", "1/2/3", "half", "5x"})
    void refusesWhatIsNoFraction(String text) {
        assertThatThrownBy(() -> Units.parseFraction(text)).hasMessageContaining("is not a fraction");
    }
}
