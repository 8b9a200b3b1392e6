package org.jroce.perf.control;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HexFormat;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Endpoint;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyFormatTest {
    private static final String RECORD = "0000:0080:000035:f6b572:f0002388:0000560524f52000:"
            + "00:00:00:00:00:00:00:00:00:00:ff:ff:c6:12:00:02:00000000:\0";

    private final KeyRecord keys = KeyFormat.TEXT.parse(RECORD.getBytes(US_ASCII));

    @Test
    void readsAndWritesPerftestsText() throws UnknownHostException {
        assertThat(keys)
                .isEqualTo(new KeyRecord(
                        new Endpoint(InetAddress.getByName("198.18.0.2"), 0x35, 0xF6B572),
                        0xF0002388,
                        0x560524F52000L,
                        128));
        assertThat(KeyFormat.TEXT.write(keys)).hasSize(108).isEqualTo(RECORD.getBytes(US_ASCII));
    }

    @ParameterizedTest
    @CsvSource({"BINARY,''", "LONG_BINARY,0000000000000000"})
    void overRdmaCmItIsAStructureThatGrewIn629(KeyFormat format, String added) {
        byte[] record = HexFormat.of()
                .parseHex("00000000000000800000003500f6b572f000238800000000" + "0000560524f52000" + added
                        + "00000000000000000000ffffc6120002" + "0000000000000000");
        assertThat(format.write(keys)).isEqualTo(record);
        assertThat(format.parse(record)).isEqualTo(keys);
    }

    @Test
    void aGarbledRecordIsShownWithoutItsControlCharacters() {
        assertThatThrownBy(
                        () -> KeyFormat.TEXT.parse(RECORD.replace("f6", "\033[").getBytes(US_ASCII)))
                .isInstanceOf(RunFailure.class)
                .hasMessageContaining("000035:\\x1b[b572");
    }
}
