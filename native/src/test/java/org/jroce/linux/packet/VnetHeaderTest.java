package org.jroce.linux.packet;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.agrona.concurrent.UnsafeBuffer;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.wire.Envelope;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.GsoBatch;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Route;
import org.junit.jupiter.api.Test;

/** The expected bytes follow {@code struct virtio_net_hdr} in Linux's {@code virtio_net.h}. */
class VnetHeaderTest {
    private static final int AT = 3;

    private final UnsafeBuffer memory = new UnsafeBuffer(new byte[AT + VnetHeader.LENGTH]);

    @Test
    void aGsoBatchAsksForUdpSegmentationAndChecksums() {
        Frame frame = Frame.of(new byte[Frame.MAX_BYTES]);
        Route route =
                Route.roceV2(new MacAddress(1), new MacAddress(2), Gid.ofIpv4(0xC612_0001), Gid.ofIpv4(0xC612_0002));
        new Packet()
                .layOut(frame, new Envelope(route, 0, 50_000), Opcode.RC_WRITE_MIDDLE, 0x12, 0, 1024)
                .seal(0, new Icrc());
        GsoBatch batch = new GsoBatch(new UnsafeBuffer(frame.toBytes()));
        batch.begin(0, frame.storedLength());

        VnetHeader.write(memory, AT, batch);

        // All in one piece: 42 bytes of headers, then a segment of BTH, payload and ICRC. UDP starts at byte 34.
        assertThat(fields()).containsExactly(1, 5, 42 + 1040, 12 + 1024 + 4, 34, 6);
        assertThat(VnetHeader.segmentBytes(memory, AT)).isEqualTo(1040);
    }

    @Test
    void aSinglePacketAsksOnlyToStayInOnePiece() {
        memory.setMemory(0, memory.capacity(), (byte) -1);

        VnetHeader.writePlain(memory, AT, 4154);

        assertThat(fields()).containsExactly(0, 0, 4154, 0, 0, 0);
        assertThat(VnetHeader.segmentBytes(memory, AT)).isZero();
        assertThat(VnetHeader.unfinishedWork(memory, AT, 4)).isZero();
    }

    @Test
    void aForwardedTcpFrameKeepsItsOffloadsAndARestoredTagMovesItsChecksum() {
        header().put((byte) 1)
                .put((byte) 1)
                .putChar((char) 66)
                .putChar((char) 40_000)
                .putChar((char) 34)
                .putChar((char) 16);
        assertThat(VnetHeader.segmentBytes(memory, AT)).as("UDP segments").isZero();

        long work = VnetHeader.unfinishedWork(memory, AT, Ethernet.VLAN_TAG_LENGTH);
        VnetHeader.writePlain(memory, AT, 60_000);
        VnetHeader.writeUnfinishedWork(memory, AT, work);

        assertThat(fields()).containsExactly(1, 1, 0, 40_000, 38, 16);
    }

    private ByteBuffer header() {
        return ByteBuffer.wrap(memory.byteArray(), AT, VnetHeader.LENGTH).order(ByteOrder.nativeOrder());
    }

    /** flags, gso_type, hdr_len, gso_size, csum_start and csum_offset. */
    private int[] fields() {
        ByteBuffer header = header();
        return new int[] {
            header.get(), header.get(), header.getChar(), header.getChar(), header.getChar(), header.getChar()
        };
    }
}
