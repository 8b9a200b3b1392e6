package org.jroce.perf.control;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.UnknownHostException;
import org.jroce.perf.RunFailure;
import org.jroce.verbs.Endpoint;
import org.junit.jupiter.api.Test;

class KeyRecordTest {
    private static final String RECORD = "0000:0000:000035:f6b572:f0002388:0000560524f52000:"
            + "00:00:00:00:00:00:00:00:00:00:ff:ff:c6:12:00:02:00000000:\0";

    @Test
    void readsAndWritesPerftestsText() throws UnknownHostException {
        KeyRecord record = KeyRecord.parse(RECORD.getBytes(US_ASCII));
        assertThat(record)
                .isEqualTo(new KeyRecord(
                        new Endpoint(InetAddress.getByName("198.18.0.2"), 0x35, 0xF6B572),
                        0xF0002388,
                        0x560524F52000L));
        assertThat(record.toBytes()).hasSize(108).isEqualTo(RECORD.getBytes(US_ASCII));
    }

    @Test
    void aGarbledRecordIsShownWithoutItsControlCharacters() {
        assertThatThrownBy(() -> KeyRecord.parse(RECORD.replace("f6", "\033[").getBytes(US_ASCII)))
                .isInstanceOf(RunFailure.class)
                .hasMessageContaining("000035:\\x1b[b572");
    }
}
