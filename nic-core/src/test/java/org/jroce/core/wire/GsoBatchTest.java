package org.jroce.core.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.agrona.concurrent.UnsafeBuffer;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.junit.jupiter.api.Test;

class GsoBatchTest {
    private static final Route V4 =
            Route.roceV2(new MacAddress(1), new MacAddress(2), Gid.ofIpv4(0xC612_0001), Gid.ofIpv4(0xC612_0002));
    private static final Route V6 = Route.roceV2(
            new MacAddress(1), new MacAddress(2), new Gid(0x2001_0DB8L << 32, 1), new Gid(0x2001_0DB8L << 32, 2));

    private final ByteBuffer storage = ByteBuffer.allocateDirect(1 << 17);
    private final UnsafeBuffer memory = new UnsafeBuffer(storage);
    private final GsoBatch batch = new GsoBatch(memory);
    private final Envelope plain = new Envelope(V4, 2, 50_000);
    private final List<String> joined = new ArrayList<>();
    private int nextId = 0xFFFE;

    @Property(seed = "1", tries = 200)
    void cuttingGivesBackThePacketsThatJoined(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Route route = random.nextBoolean() ? V4 : V6;
        Envelope envelope =
                new Envelope(route.framedAs(route.framing(), 9, random.nextBoolean() ? new Vlan(5, 3) : null), 106, 7);
        int payloadBytes = 4 * random.nextInt(2, 1 << random.nextInt(2, 11));
        joined.clear();
        while (offer(envelope, 1, random.nextInt(20) == 0 && !joined.isEmpty() ? payloadBytes - 5 : payloadBytes)) {
            assertThat(batch.length()).isLessThanOrEqualTo(GsoBatch.MAX_BYTES);
        }
        assertThat(joined).hasSizeBetween(2, GsoBatch.MAX_PACKETS);
        assertThat(batch.close()).isTrue();

        List<String> cut = new ArrayList<>();
        Frame whole = new Frame(storage).moveTo(0, batch.length(), batch.length());
        new GsoSegmenter().cut(whole, batch.segmentBytes(), frame -> cut.add(frame.toString()));
        assertThat(cut).isEqualTo(joined);
    }

    /** Receive offload joins packets whatever their IP IDs are, and keeps only the first. */
    @Property(seed = "1", tries = 200)
    void cuttingFindsIpIdsThatDoNotCountUp(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int payloadBytes = 4 * random.nextInt(2, 500);
        int longestStep = random.nextBoolean() ? 0 : 1 << random.nextInt(16);
        int headersLength = Ethernet.LENGTH + Ipv4.LENGTH + Udp.LENGTH;
        int segmentBytes = Bth.LENGTH + payloadBytes + Icrc.LENGTH;
        List<String> sent = new ArrayList<>();
        int length = 0;
        for (int i = 0, id = 0xFFF0; i < 32; i++, id += longestStep == 0 ? 0 : 1 + random.nextInt(longestStep)) {
            Frame frame = Frame.of(new byte[Frame.MAX_BYTES]);
            new Packet()
                    .layOut(frame, plain, Opcode.RC_SEND_ONLY, 1, i, i == 31 ? 5 : payloadBytes)
                    .seal(id, new Icrc());
            sent.add(frame.toString());
            int skipped = i == 0 ? 0 : headersLength;
            memory.putBytes(length, frame.bytes(), skipped, frame.storedLength() - skipped);
            length += frame.storedLength() - skipped;
        }
        memory.putByte(headersLength + 7 * segmentBytes + Bth.LENGTH, (byte) 1);

        List<String> cut = new ArrayList<>();
        List<Boolean> valid = new ArrayList<>();
        new GsoSegmenter().cut(new Frame(storage).moveTo(0, length, length), segmentBytes, frame -> {
            Packet packet = new Packet();
            packet.parse(frame);
            cut.add(frame.toString());
            valid.add(new Icrc().isValid(packet));
        });
        assertThat(valid.get(7)).as("the ICRC of the damaged packet is valid").isFalse();
        cut.remove(7);
        sent.remove(7);
        assertThat(cut).isEqualTo(sent);
    }

    @Test
    void onlyAPacketThatCuttingWouldRestoreCanJoin() {
        assertThat(followsOnePacket(plain, 1, 100, 0)).isTrue();
        assertThat(followsOnePacket(plain, 1, 104, 0)).as("a longer one").isFalse();
        assertThat(followsOnePacket(plain, 1, 100, 1))
                .as("after a gap in the IP IDs")
                .isFalse();
        assertThat(followsOnePacket(plain, 2, 100, 0)).as("for another QP").isFalse();
        assertThat(followsOnePacket(new Envelope(V4, 3, 50_000), 1, 100, 0))
                .as("with a CE mark")
                .isFalse();
        assertThat(followsOnePacket(new Envelope(V4, 2, 50_001), 1, 100, 0))
                .as("from another port")
                .isFalse();
        assertThat(followsOnePacket(new Envelope(V4.reversed(), 2, 50_000), 1, 100, 0))
                .as("to another host")
                .isFalse();
        assertThat(followsOnePacket(new Envelope(V6, 2, 50_000), 1, 40, 0))
                .as("over IPv6")
                .isFalse();
    }

    @Test
    void roceV1FormsNoBatches() {
        Envelope v1 = new Envelope(V4.framedAs(Framing.ROCE_V1, 64, null), 0, 0);
        offer(v1, 1, 100);
        assertThat(offer(v1, 1, 100)).isFalse();
        assertThat(batch.close()).isFalse();
    }

    /** 0xC612 + 1 + 0xC612 + 2 + 17 + 40 is 0x18C60, which folds to 0x8C61. */
    @Test
    void theChecksumFieldHoldsThePseudoHeadersSum() {
        offer(plain, 1, 0);
        offer(plain, 1, 0);
        batch.close();
        assertThat(memory.getShort(40, ByteOrder.BIG_ENDIAN)).isEqualTo((short) 0x8C61);
    }

    @Test
    void aBatchThatIsCutShortOrHasAnAbsurdSegmentSizeIsHandedOverWhole() {
        offer(plain, 1, 100);
        offer(plain, 1, 100);
        batch.close();
        Frame frame = new Frame(storage);
        assertThat(new GsoSegmenter().cut(frame.moveTo(0, 200, batch.length()), batch.segmentBytes(), part -> {}))
                .isOne();
        assertThat(new GsoSegmenter().cut(frame.moveTo(0, batch.length(), batch.length()), 1, part -> {}))
                .isOne();
    }

    private boolean followsOnePacket(Envelope envelope, int qpn, int payloadBytes, int idGap) {
        joined.clear();
        offer(plain, 1, 100);
        nextId += idGap;
        return offer(envelope, qpn, payloadBytes);
    }

    private boolean offer(Envelope envelope, int qpn, int payloadBytes) {
        int offset = joined.isEmpty() ? 0 : batch.roomForNext(batch.length() + 10);
        Frame frame = new Frame(storage).moveToRoom(offset, Frame.MAX_BYTES);
        Packet packet = new Packet().layOut(frame, envelope, Opcode.RC_SEND_ONLY, qpn, nextId, payloadBytes);
        frame.bytes().setMemory(packet.payloadOffset(), payloadBytes, (byte) nextId);
        packet.seal(nextId++, new Icrc());
        String bytes = frame.toString();
        if (joined.isEmpty()) {
            batch.begin(offset, frame.storedLength());
        } else if (!batch.tryAppend(offset, frame.storedLength())) {
            return false;
        }
        return joined.add(bytes);
    }
}
