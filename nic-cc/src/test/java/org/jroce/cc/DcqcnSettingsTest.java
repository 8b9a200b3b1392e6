package org.jroce.cc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DcqcnSettingsTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "gain|1|no parameter 'gain'; it has g,",
                "g|2|g: '2' is not a fraction",
                "rate_timer|55|rate_timer: '55' is not a time",
                "rate_timer|0|is not from 1 ns",
                "cnp_dscp|64|from 0 to 63",
                "min_rate|0|at least 1 kb/s",
                "clamp_target|maybe|neither on nor off"
            })
    void aBadSettingIsNamedWithWhatIsAllowed(String name, String value, String message) {
        assertThatThrownBy(() -> DcqcnSettings.DEFAULT.with(name, value)).hasMessageContaining(message);
    }

    @Test
    void namesAreReadAsPeopleTypeThem() {
        assertThat(DcqcnSettings.preset("ConnectX").with(" AI-Rate ", " 1G ").aiRateBps)
                .isEqualTo(1e9);
    }
}
