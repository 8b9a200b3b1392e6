package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.jroce.it.End.Operation;
import org.jroce.it.End.Range;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.PathOptions;
import org.jroce.verbs.RoceVersion;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** VLAN tags and RoCEv1 between two jroce devices on veth pairs. */
class FramingIT {
    @RegisterExtension
    final Lan lan = new Lan();

    @TempDir
    Path directory;

    private JroceEnd requester;
    private JroceEnd responder;
    private Pcap responderPcap;

    @BeforeEach
    void open() {
        lan.addIpv6();
        responderPcap = new Pcap(directory.resolve("responder.pcap"));
        requester = new JroceEnd(lan.client);
        responder = new JroceEnd(
                lan.server, DeviceOptions.builder().pcap(responderPcap.file()).build());
    }

    @AfterEach
    void close() {
        CloseHelper.closeAll(requester, responder);
    }

    /** The kernel takes the tag off before a packet socket sees the frame, so jroce has to put it back. */
    @ParameterizedTest
    @EnumSource(names = {"IPV4", "IPV6"})
    void taggedMessagesArriveAndTheCaptureHoldsTheirTags(Subnet subnet) {
        connect(tagged(0xABC, 5).subnet(subnet), tagged(0xABC, 2).subnet(subnet));

        new Transfer(requester, responder, Transfer.WRITES_AND_SENDS, 0, 1, 2502).run();
        new Transfer(requester, responder, Transfer.READS, 2502).run();
        responder.close();

        assertThat(responderPcap.distinct("infiniband", "ip.src", "ipv6.src", "vlan.id", "vlan.priority"))
                .containsExactly(subnet.text(1) + " 2748 5", subnet.text(2) + " 2748 2");
    }

    static Stream<Arguments> mismatches() {
        return Stream.of(
                arguments("another VLAN", tagged(101, 5), tagged(100, 5)),
                arguments("a missing tag", new QpSettings(), tagged(100, 5)),
                arguments("an unexpected tag", tagged(100, 5), new QpSettings()),
                arguments("another RoCE version", versionOne(), new QpSettings()));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("mismatches")
    void aFrameOfAnotherPathIsDropped(String name, QpSettings ofRequester, QpSettings ofResponder) {
        connect(ofRequester, ofResponder);
        Range range = new Range(0, 100);
        requester.fill(range, 1);

        requester.post(Operation.WRITE, 1, range, responder.memory(), 0);

        Wait.until(() -> "a frame to be dropped", () -> responder.counter("rx_wrong_address") > 0);
        assertThat(responder.read(range)).containsOnly(0);
        assertThat(responder.counter("tx_packets")).isZero();
    }

    @Test
    void bothRoceVersionsRunSideBySide() {
        Recorder recorder = lan.bridge.record(Lan.CLIENT_PORT, directory.resolve("versions.pcap"));
        JroceEnd oldRequester = requester.sibling();
        JroceEnd oldResponder = responder.sibling();
        End.join(oldRequester, oldResponder, versionOne().firstPsn(100));
        End.join(requester, responder, new QpSettings().firstPsn(200));
        List<Operation> operations = List.of(Operation.WRITE, Operation.SEND_IMMEDIATE, Operation.READ);
        List<Transfer> transfers = List.of(
                new Transfer(oldRequester, oldResponder, operations, 1025),
                new Transfer(requester, responder, operations, 1025));

        transfers.forEach(Transfer::postReceives);
        transfers.forEach(Transfer::post);
        transfers.forEach(Transfer::assertDelivered);

        Pcap pcap = recorder.finish(lan.client, Lan.SERVER);
        String there = "0x8915 ::ffff:198.18.0.1 ::ffff:198.18.0.2 27 ";
        String back = "0x8915 ::ffff:198.18.0.2 ::ffff:198.18.0.1 27 ";
        assertThat(pcap.distinct(
                        "infiniband.bth.opcode != 17 && !_ws.malformed",
                        "eth.type",
                        "infiniband.grh.sgid",
                        "infiniband.grh.dgid",
                        "infiniband.grh.nxthdr",
                        "infiniband.grh.paylen",
                        "udp.dstport",
                        "infiniband.bth.psn",
                        "infiniband.bth.opcode"))
                .containsExactlyInAnyOrder(
                        there + "1056 100 6", // WRITE
                        there + "20 101 8",
                        there + "1040 102 0", // SEND with immediate data
                        there + "24 103 3",
                        there + "32 104 12", // READ
                        back + "1044 104 13",
                        back + "24 105 15",
                        "0x0800 4791 200 6",
                        "0x0800 4791 201 8",
                        "0x0800 4791 202 0",
                        "0x0800 4791 203 3",
                        "0x0800 4791 204 12",
                        "0x0800 4791 204 13",
                        "0x0800 4791 205 15");
        assertThat(pcap.versionOneByScapy())
                .allMatch(frame -> frame.endsWith(" True"), "has the right ICRC")
                .contains("100 6 True", "103 3 True", "104 12 True", "104 13 True", "105 15 True");
    }

    private void connect(QpSettings ofRequester, QpSettings ofResponder) {
        requester.createQueuePair(ofRequester);
        responder.createQueuePair(ofResponder);
        requester.connect(responder.endpoint(), ofRequester);
        responder.connect(requester.endpoint(), ofResponder);
    }

    private static QpSettings tagged(int id, int priority) {
        return new QpSettings().path(PathOptions.builder().vlan(id, priority));
    }

    private static QpSettings versionOne() {
        return new QpSettings().path(PathOptions.builder().roceVersion(RoceVersion.V1));
    }
}
