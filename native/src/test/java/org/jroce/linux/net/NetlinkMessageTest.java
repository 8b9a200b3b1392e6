package org.jroce.linux.net;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The layout is that of netlink(7): each attribute has a length, a type and a value, padded to four bytes. */
class NetlinkMessageTest {
    private static final int NLA_F_NESTED = 0x8000;

    private static ByteBuffer buffer(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.nativeOrder());
    }

    private static ByteBuffer attribute(ByteBuffer into, int length, int type) {
        return into.putShort((short) length).putShort((short) type);
    }

    @Test
    void anAttributesLengthLeavesOutItsPadding() {
        ByteBuffer expected = buffer(24).putInt(7);
        attribute(expected, 10, 3).put(new byte[] {'w', 'i', 'r', 'e', '0', 0, 0, 0});
        attribute(expected, 8, 4).putInt(1500);

        assertThat(new NetlinkMessage(4)
                        .u32(0, 7)
                        .with(3, "wire0")
                        .with(4, 1500)
                        .toBytes())
                .isEqualTo(expected.array());
    }

    @Test
    void attributesAreFoundBehindPaddingAndInsideNestedOnes() {
        ByteBuffer bytes = buffer(28).putInt(-1);
        attribute(bytes, 5, 1).put(new byte[] {(byte) 200, 0, 0, 0});
        attribute(bytes, 16, NLA_F_NESTED | 18);
        attribute(bytes, 9, 2).put(new byte[] {'v', 'e', 't', 'h', 0});
        NetlinkMessage message = new NetlinkMessage(bytes.clear(), 4);

        assertThat(message.u16(0)).isEqualTo(0xFFFF);
        assertThat(message.attribute(1).map(value -> value.u8(0))).hasValue(200);
        assertThat(message.attribute(18).flatMap(nested -> nested.attribute(2)).map(NetlinkMessage::toText))
                .hasValue("veth");
        assertThat(message.attribute(2))
                .as("a nested attribute, at the top level")
                .isEmpty();
    }

    @Test
    @Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void anAttributeOfLengthZeroEndsTheSearch() {
        ByteBuffer bytes = attribute(attribute(buffer(8), 0, 1), 4, 2);

        assertThat(new NetlinkMessage(bytes.clear(), 0).attribute(2)).isEmpty();
    }
}
