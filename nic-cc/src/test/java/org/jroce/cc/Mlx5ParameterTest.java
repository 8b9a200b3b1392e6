package org.jroce.cc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class Mlx5ParameterTest {
    @ParameterizedTest
    @CsvSource({
        "rpg_time_reset,100,rate_timer,100us",
        "rp_time_reset,0x64,rate_timer,100us",
        "RPG_TIME_RESET_P1,1ms,rate_timer,1ms",
        "rpg_byte_reset,32767,byte_counter,2097088",
        "rpg_ai_rate,50,ai_rate,50Mbps",
        "rpg_gd,12,cut_gain,1/4",
        "rpg_min_dec_fac,95,min_kept,95%",
        "dce_tcp_g,1019,g,5/1024",
        "initial_alpha_value,512,initial_alpha,512/1024",
        "CLAMP_TGT_RATE_P2,False(0),clamp_target,off",
        "np_min_time_between_cnps,0,cnp_interval,0us"
    })
    void aNameOfMlx5HasItsUnit(String name, String value, String ownName, String ownValue) {
        assertThat(DcqcnSettings.DEFAULT.with(name, value).asText()).containsEntry(ownName, ownValue);
    }

    @Test
    void everyValueOfTheConnectxPresetIsOneThatMlx5CanTake() {
        DcqcnSettings connectx = DcqcnSettings.preset("connectx");
        for (Mlx5Parameter each : Mlx5Parameter.values()) {
            DcqcnSettings set = DcqcnSettings.DEFAULT.with(each.label(), String.valueOf(each.nearestTo(connectx)));
            assertThat(set.value(each.parameter())).isEqualTo(connectx.value(each.parameter()));
        }
    }

    @ParameterizedTest
    @CsvSource({"dce_tcp_g,0.5", "dce_tcp_g,1024", "rpg_gd,9", "rpg_time_reset,0"})
    void aValueOutOfRangeIsRefused(String name, String value) {
        assertThatThrownBy(() -> DcqcnSettings.DEFAULT.with(name, value)).hasMessageContaining(name);
    }
}
