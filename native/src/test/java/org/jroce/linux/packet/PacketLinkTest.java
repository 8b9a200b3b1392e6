package org.jroce.linux.packet;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.agrona.CloseHelper;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.cm.Mad;
import org.jroce.core.observe.Counters;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Envelope;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Framing;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Ipv4;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.PauseFrame;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Vlan;
import org.jroce.linux.Prerequisites;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.net.PrivateHost;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Two links on a veth pair between two private network namespaces. The kernel runs the receiver's socket filter. */
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PacketLinkTest {
    private static final Gid SENDER = Gid.ofIpv4(0xC612_0001);
    private static final Gid RECEIVER = Gid.ofIpv4(0xC612_0002);
    private static final int PAYLOAD_BYTES = 1024;
    private static final int END_PSN = 0xFF_FFFF;
    private static final int PROBE_PSN = 0xFF_FFFE;

    private final PrivateHost near = new PrivateHost();
    private final PrivateHost far = new PrivateHost();
    private final Packet packet = new Packet();
    private PacketLink sender;
    private PacketLink receiver;
    private Route route;
    private int qpn;

    @BeforeAll
    static void requireNamespaces() {
        Prerequisites.requireNamespaces();
    }

    @BeforeEach
    @Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void connect() {
        near.cableTo(far, SENDER, RECEIVER, 1500);
        route = Route.roceV2(interfaceOf(near).mac(), interfaceOf(far).mac(), SENDER, RECEIVER);
        sender = open(near, false);
        receiver = open(far, false);
        qpn = receiver.qpns().firstQpn();
        // A new veth drops frames until the kernel has noticed its carrier.
        byte[] probe = write(route, qpn, PROBE_PSN);
        while (receiver.receive(frame -> {}, 1) == 0) {
            send(List.of(probe));
            receiver.await(10 * Time.MILLISECOND_NS);
        }
    }

    @AfterEach
    void close() {
        CloseHelper.closeAll(sender, receiver, near, far);
    }

    @ParameterizedTest
    @EnumSource
    void eachFramingArrivesUnchanged(Framing framing) {
        Gid from = framing == Framing.ROCE_V2_IPV4 ? SENDER : new Gid(0x2001_0DB8L << 32, 1);
        Gid to = framing == Framing.ROCE_V2_IPV4 ? RECEIVER : new Gid(0x2001_0DB8L << 32, 2);
        Route framed =
                Route.roceV2(route.localMac(), route.nextHopMac(), from, to).framedAs(framing, 0, null);
        byte[] ours = write(framed, qpn, 1);

        assertThat(transmit(ours, write(framed, qpn + QpnBlock.SIZE, 2))).containsExactly(ours);
    }

    /** The kernel removes the tag before a packet socket sees the frame, so the link has to restore the tag. */
    @Test
    void aVlanTagArrivesWithItsIdAndPriority() {
        byte[] tagged = write(route.onVlan(new Vlan(0xABC, 5)), qpn, 1);
        byte[] untagged = write(route, qpn, 2);
        assertThat(HexFormat.of().formatHex(tagged, 12, 18)).isEqualTo("8100" + "aabc" + "0800");

        assertThat(transmit(tagged, untagged)).containsExactly(tagged, untagged);
    }

    @Test
    void theFilterPassesOnlyTheLinksOwnQpsAndTheConnectionManager() {
        byte[] first = write(route, qpn, 1);
        byte[] last = write(route, qpn + QpnBlock.SIZE - 1, 2);
        byte[] manager = write(route, Mad.QPN, 3);

        assertThat(transmit(write(route, qpn - 1, 4), first, last, write(route, qpn + QpnBlock.SIZE, 5), manager))
                .containsExactly(first, last, manager);
    }

    @Test
    void theFilterDropsFramesForAnotherHostOrAnotherUdpPort() {
        Route toAnotherHost = Route.roceV2(route.localMac(), new MacAddress(0x0200_0000_0099L), SENDER, RECEIVER);
        byte[] toAnotherPort = write(route, qpn, 1);
        ByteBuffer.wrap(toAnotherPort).putShort(Ethernet.LENGTH + Ipv4.LENGTH + 2, (short) 4792);

        assertThat(transmit(write(toAnotherHost, qpn, 2), toAnotherPort)).isEmpty();
    }

    @Test
    void theFilterPassesPauseFrames() {
        Frame frame = Frame.of(new byte[PauseFrame.LENGTH]);
        new PauseFrame().layOut(frame, route.localMac());

        assertThat(transmit(frame.toBytes())).containsExactly(frame.toBytes());
    }

    @Test
    void onAVlanInterfaceTheFilterPassesOnlyThatVlan() {
        HostInterface parent = interfaceOf(far);
        HostInterface vlan = new HostInterface(
                parent.name(), parent.index(), parent.mac(), 1500, false, true, List.of(RECEIVER), parent.index(), 7);
        far.call(() -> {
            receiver.listenOn(vlan, List.of());
            return receiver;
        });
        byte[] untagged = write(route, qpn, 1);
        byte[] onAnotherVlan = write(route.onVlan(new Vlan(8, 0)), qpn, 2);
        route = route.onVlan(new Vlan(7, 3));
        byte[] ours = write(route, qpn, 3);

        assertThat(transmit(untagged, onAnotherVlan, ours)).containsExactly(ours);
    }

    @Test
    void aGsoBatchCrossesAsOneFrameAndArrivesAsItsPackets() {
        sender.close();
        sender = open(near, true);
        Prerequisites.require(sender.usesGso(), "needs Linux 6.2 or later, for GSO on packet sockets");
        byte[][] frames =
                IntStream.range(0, 10).mapToObj(psn -> write(route, qpn, psn)).toArray(byte[][]::new);

        List<byte[]> received = transmit(frames);

        assertThat(received).map(this::psnOf).containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
        assertThat(received).allSatisfy(frame -> {
            packet.parse(Frame.of(frame));
            assertThat(new Icrc().isValid(packet)).isTrue();
        });
        assertThat(countersOf(sender)).containsEntry("offload_tx_trains", 1L);
        assertThat(countersOf(receiver)).containsEntry("offload_rx_trains", 1L);
    }

    @Test
    void aFrameAboveTheMtuIsCountedAndDoesNotHoldUpTheNext() {
        byte[] next = write(route, qpn, 2);

        assertThat(transmit(Arrays.copyOf(write(route, qpn, 1), 2000), next)).containsExactly(next);
        assertThat(countersOf(sender)).containsEntry("tx_oversize_discards", 1L);
    }

    private static HostInterface interfaceOf(PrivateHost host) {
        return host.call(() -> HostInterface.usable(PrivateHost.INTERFACE));
    }

    private static PacketLink open(PrivateHost host, boolean offload) {
        HostInterface wire = interfaceOf(host);
        return host.call(() ->
                new PacketLink(wire, PacketLink.RECEIVE_ROOM_BYTES, PAYLOAD_BYTES, offload, new SplittableRandom(1)));
    }

    private static Map<String, Long> countersOf(PacketLink link) {
        Counters counters = new Counters();
        link.collectLosses(counters);
        return counters.snapshot();
    }

    /** A WRITE Middle packet. Its IP ID is its PSN, because packets in a GSO batch must have consecutive IDs. */
    private byte[] write(Route path, int destinationQpn, int psn) {
        Frame frame = Frame.of(new byte[Frame.MAX_BYTES]);
        packet.layOut(frame, new Envelope(path, 0, 50_000), Opcode.RC_WRITE_MIDDLE, destinationQpn, psn, PAYLOAD_BYTES);
        frame.bytes().setMemory(packet.payloadOffset(), PAYLOAD_BYTES, (byte) psn);
        packet.seal(psn & 0xFFFF, new Icrc());
        return frame.toBytes();
    }

    private int psnOf(byte[] frame) {
        return packet.parse(Frame.of(frame)) == Packet.Shape.ROCE ? packet.psn() : -1;
    }

    private void send(List<byte[]> frames) {
        for (byte[] bytes : frames) {
            Frame frame = sender.claim();
            frame.bytes().putBytes(0, bytes);
            frame.length(bytes.length);
            sender.commit(frame);
        }
        assertThat(sender.flush(0)).isTrue();
    }

    /** Returns the frames that arrive. One more frame is sent after them, and its arrival shows that no other will. */
    private List<byte[]> transmit(byte[]... frames) {
        send(List.of(frames));
        send(List.of(write(route, qpn, END_PSN)));
        List<byte[]> received = new ArrayList<>();
        while (!received.removeIf(frame -> psnOf(frame) == END_PSN)) {
            if (receiver.receive(frame -> received.add(frame.toBytes()), 64) == 0) {
                receiver.await(10 * Time.MILLISECOND_NS);
            }
        }
        received.removeIf(frame -> psnOf(frame) == PROBE_PSN);
        return received;
    }
}
