package org.jroce.core.wire;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FieldsTest {
    @Test
    void rnrTimerCodesAreTheSpecificationsTable() {
        double[] milliseconds = {
            655.36, 0.01, 0.02, 0.03, 0.04, 0.06, 0.08, 0.12, 0.16, 0.24, 0.32, 0.48, 0.64, 0.96, 1.28, 1.92, 2.56,
            3.84, 5.12, 7.68, 10.24, 15.36, 20.48, 30.72, 40.96, 61.44, 81.92, 122.88, 163.84, 245.76, 327.68, 491.52
        };
        for (int code = 0; code < 32; code++) {
            assertThat(Syndrome.rnrDelayNs(Syndrome.rnrNak(code))).isEqualTo(Math.round(milliseconds[code] * 1e6));
        }
    }

    @ParameterizedTest
    @CsvSource({"351,0", "352,256", "1119,512", "1500,1024", "4191,2048", "4192,4096", "65536,4096"})
    void pathMtuIsTheLargestThatTheLinkCarries(int linkMtu, int pathMtu) {
        assertThat(PathMtu.forLinkMtu(linkMtu)).isEqualTo(pathMtu);
    }

    @Test
    void sourcePortsAreThoseThatLinuxChooses() {
        assertThat(Udp.sourcePortFor(0x11, 0x12)).isEqualTo(0xC132);
        assertThat(Udp.sourcePortFor(0x123456, 0xABCDEF)).isEqualTo(0xC3C8);
    }

    @ParameterizedTest
    @CsvSource({
        "0x00,12", "0x03,16", "0x06,28", "0x0B,32", "0x0D,16", "0x0E,12", "0x11,16", "0x12,24", "0x13,40", "0x65,24",
        "0x81,28"
    })
    void headerLengthsFollowFromTheOpcode(int code, int length) {
        assertThat(Opcode.of(code).headersLength()).isEqualTo(length);
    }

    @Test
    void immediateDataTravelsInTheLastPacketOnly() {
        assertThat(Opcode.of(Service.RC, Operation.WRITE, Position.FIRST, Extension.IMMEDIATE))
                .isEqualTo(Opcode.RC_WRITE_FIRST);
        assertThat(Opcode.of(Service.RC, Operation.WRITE, Position.LAST, Extension.IMMEDIATE))
                .isEqualTo(Opcode.RC_WRITE_LAST_IMMEDIATE);
    }
}
