package org.jroce.inspect;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.TrafficClass;
import org.jroce.inspect.analysis.Analysis;
import org.jroce.inspect.analysis.ConnectionResult;
import org.jroce.inspect.analysis.Finding;
import org.jroce.inspect.report.InspectSummary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** RoCE inside tunnels. {@code TunnelsIT} holds the same against tshark, on frames that others made. */
class TunnelsTest {
    private static final List<byte[]> FRAMES = Captures.framesOf(Captures.of(false, "drop,psn=13"));
    private static final Analysis PLAIN = Captures.analyse(Captures.pcap(FRAMES));

    private static final int OUTER_TOS = Ethernet.LENGTH + 1;
    private static final int OUTER_LENGTH = Ethernet.LENGTH + 2;
    private static final int OUTER_FRAGMENT = Ethernet.LENGTH + 6;
    private static final int SOURCE_ADDRESS_LOW_BYTE = Ethernet.LENGTH + 15;
    private static final int VNI_LOW_BYTE = 48;
    private static final int ERSPAN_FLAGS = 44;

    private static Analysis analyse(Stream<byte[]> frames) {
        return Captures.analyse(Captures.pcap(frames.toList()));
    }

    private static byte[] with(byte[] frame, int at, int value) {
        frame[at] = (byte) value;
        return frame;
    }

    @ParameterizedTest
    @EnumSource
    void aTunnelChangesNothingButTheId(Tunnel tunnel) {
        Analysis analysis = analyse(FRAMES.stream().map(tunnel::around));
        assertThat(analysis)
                .usingRecursiveComparison()
                .ignoringFields("connections.tunnelId")
                .isEqualTo(PLAIN);
        assertThat(analysis.connections().get(0).tunnelId()).isEqualTo(tunnel.hasId ? Long.valueOf(42) : null);
    }

    @ParameterizedTest
    @EnumSource
    void noSnapLengthMakesAPacketOutOfHeadersThatAreNotThere(Tunnel tunnel) {
        byte[] frame = tunnel.around(FRAMES.get(0));
        int bthEnd = frame.length - FRAMES.get(0).length + 54;
        for (int snapBytes = 1; snapBytes < bthEnd + 8; snapBytes++) {
            assertThat(Captures.analyse(Captures.pcap(LITTLE_ENDIAN, 1, snapBytes, List.of(frame)))
                            .packets())
                    .as("with %d bytes", snapBytes)
                    .isEqualTo(snapBytes < bthEnd ? 0 : 1);
        }
    }

    @Test
    void roceFromATunnelsPortIsNoTunnel() {
        Packet packet = new Packet();
        packet.parse(Frame.of(FRAMES.get(0)));
        packet.udpSourcePort(4789);
        packet.seal(0, new Icrc());
        assertThat(analyse(Stream.of(packet.frame().toBytes())).icrc()).containsEntry("ok", 1L);
    }

    @Test
    void aMarkOnATunnelCountsAndOneOnAMirrorsCopyDoesNot() {
        byte[] frame = FRAMES.get(0);
        Analysis tunnelled = analyse(Stream.of(with(Tunnel.VXLAN.around(frame), OUTER_TOS, TrafficClass.CE)));
        Analysis mirrored = analyse(Stream.of(with(Tunnel.TZSP.around(frame), OUTER_TOS, TrafficClass.CE)));

        assertThat(tunnelled.connections().get(0).marks()).isOne();
        assertThat(tunnelled.icrc()).containsEntry("ok", 1L);
        assertThat(mirrored.connections().get(0).marks()).isZero();
    }

    @Test
    void aPacketSeenInItsTunnelAndOutOfItCountsOnce() {
        Analysis analysis = analyse(FRAMES.stream().flatMap(frame -> Stream.of(frame, Tunnel.VXLAN.around(frame))));
        assertThat(analysis.findings()).map(Finding::kind).containsExactly("copies", "lost");
        assertThat(analysis.connections()).map(ConnectionResult::packets).containsExactly((long) FRAMES.size());
    }

    @Test
    void tenantsWithTheSameAddressesAndQpsAreKeptApart() {
        Analysis analysis = analyse(IntStream.range(0, 2 * FRAMES.size())
                .mapToObj(i -> with(Tunnel.VXLAN.around(FRAMES.get(i / 2)), VNI_LOW_BYTE, 7 + i % 2)));
        assertThat(analysis.findings()).map(Finding::kind).containsExactly("lost", "lost");
        assertThat(analysis.connections()).map(ConnectionResult::tunnelId).containsExactly(7L, 8L);
        assertThat(InspectSummary.of(analysis)).containsPattern("responder +tunnel +messages");
    }

    @Test
    void theTwoDirectionsMayHaveDifferentVnis() {
        Analysis analysis = analyse(FRAMES.stream()
                .map(frame -> with(Tunnel.VXLAN.around(frame), VNI_LOW_BYTE, frame.length > 100 ? 7 : 8)));
        assertThat(analysis.findings()).isEqualTo(PLAIN.findings());
        assertThat(analysis.connections()).hasSize(1);
    }

    @Test
    void soMayThoseOfAConnectionThatRdmaCmHasMade() {
        List<byte[]> frames = Captures.framesOf(Captures.overCm("drop,psn=13"));
        Analysis analysis = analyse(frames.stream()
                .map(frame -> with(Tunnel.VXLAN.around(frame), VNI_LOW_BYTE, frame[SOURCE_ADDRESS_LOW_BYTE])));
        assertThat(analysis.findings()).map(Finding::kind).containsExactly("lost");
        assertThat(analysis.connections())
                .hasSameSizeAs(analyse(frames.stream()).connections());
    }

    @Test
    void aFirstFragmentStandsForItsPacket() {
        int firstBytes = Ethernet.LENGTH + 20 + 512;
        Analysis analysis = analyse(FRAMES.stream().map(Tunnel.VXLAN::around).flatMap(whole -> {
            if (whole.length <= firstBytes) {
                return Stream.of(whole);
            }
            ByteBuffer first = ByteBuffer.wrap(Arrays.copyOf(whole, firstBytes));
            first.putShort(OUTER_LENGTH, (short) (firstBytes - Ethernet.LENGTH));
            // The later fragment starts with the same bytes, which must not be taken for headers.
            return Stream.of(with(first.array(), OUTER_FRAGMENT, 0x20), with(whole, OUTER_FRAGMENT + 1, 512 / 8));
        }));
        assertCutButFollowed(analysis);
    }

    @Test
    void aMirrorMayTruncate() {
        assertCutButFollowed(analyse(FRAMES.stream()
                .map(Tunnel.ERSPAN_OF_VXLAN::around)
                .map(whole -> whole.length <= 256 ? whole : with(Arrays.copyOf(whole, 256), ERSPAN_FLAGS, 0x04))));
    }

    private static void assertCutButFollowed(Analysis analysis) {
        assertThat(analysis.packets()).isEqualTo(FRAMES.size());
        assertThat(analysis.icrc())
                .containsEntry("bad", 0L)
                .containsEntry(
                        "truncated",
                        FRAMES.stream().filter(frame -> frame.length > 1000).count());
        assertThat(analysis.findings()).map(Finding::kind).containsExactly("lost");
        assertThat(analysis.connections().get(0).payloadBytes())
                .isEqualTo(PLAIN.connections().get(0).payloadBytes());
    }
}
