package org.jroce.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Packet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The XRCETH, FETH and IETH, which Wireshark 4.0 does not all know. */
class NewerHeadersTest {
    /** As Soft-RoCE in Linux 6.12 sent it. */
    private static final String FLUSH =
            "3e60ace17fe40200000000020800" + "4500004047ec400040116699c6120002c6120001" + "d87d12b7002c0000"
                    + "1c00ffff005f616e80000003" + "00000001" + "000055a0c71f5000009bbda0000009c4" + "6fcb8ad8";

    @Test
    void softRocesFlushHasTheUsualHeadersAndAWrongIcrc() {
        Packet packet = parse(FLUSH);

        assertThat(packet.toString())
                .endsWith("FETH global visibility of the range,"
                        + " RETH address 0x55a0c71f5000 R_Key 0x009bbda0 length 2500");
        assertThat(new Icrc().isValid(packet)).isFalse();
        assertThat(new Icrc().computeWithHeadersTwice(packet)).isEqualTo(packet.icrc());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1c | 00000012 | FETH   | persistence of the whole region | FLUSH 3 length=2500 AckReq
            17 | 0a0b0c0d | IETH   | 0a0b0c0d                        | SEND_ONLY_INVALIDATE 3 16B AckReq
            a4 | 00010203 | XRCETH | 66051                           | XRC_SEND_ONLY 3 16B srq=66051 AckReq
            ac | 00000009 | XRCETH | 2500 in the whole message       | XRC_READ 3 srq=9 length=2500 AckReq
            """)
    void eachIsNamedWhereItLies(String opcode, String word, String header, String meaning, String line) {
        Packet packet =
                parse(FLUSH.replace("1c00ffff", opcode + "00ffff").replace("8000000300000001", "80000003" + word));

        assertThat(Fields.asText(Fields.of(packet, ""))).contains(header, meaning);
        assertThat(PacketLine.describe(packet, 3)).isEqualTo(line);
    }

    private static Packet parse(String hex) {
        Packet packet = new Packet();
        assertThat(packet.parse(Frame.of(HexFormat.of().parseHex(hex)))).isEqualTo(Packet.Shape.ROCE);
        return packet;
    }
}
