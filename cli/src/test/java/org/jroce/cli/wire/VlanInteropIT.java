package org.jroce.cli.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.jroce.verbs.PathOptions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** jroce's own tags against a VLAN interface of the guest's kernel, which takes no frame without them. */
class VlanInteropIT extends AgainstSoftRoce {
    private static final int VLAN_ID = 100;
    private static final int JROCE_PRIORITY = 3;
    private static final String HOST = Subnet.TAGGED.text(1);
    private static final String GUEST = Subnet.TAGGED.text(2);

    /** This side's kernel knows nothing of the VLAN and cannot answer ARP on it, so both neighbours are static. */
    @BeforeEach
    void addVlan() {
        guest.host.ip("address add " + HOST + "/24 dev wire0");
        guest.host.ip("neighbour replace " + GUEST + " lladdr " + inGuest("cat /sys/class/net/guest0/address")
                + " dev wire0");
        String hostMac = Program.words(guest.host.ip("-brief link show wire0")).get(2);
        inGuest(String.join(
                " && ",
                "ip link add link guest0 name tagged0 up type vlan id " + VLAN_ID,
                "ip address add " + GUEST + "/24 dev tagged0",
                "ip neighbour replace " + HOST + " lladdr " + hostMac + " dev tagged0"));
        // A device reads its addresses when it opens.
        jroce.close();
        jroce = new JroceEnd(guest.host);
    }

    @AfterEach
    void removeVlan() {
        guest.host.ip("address delete " + HOST + "/24 dev wire0");
        guest.host.ip("neighbour delete " + GUEST + " dev wire0");
        inGuest("ip link delete tagged0");
    }

    @ParameterizedTest
    @EnumSource
    void taggedMessagesArriveIntact(Direction direction, @TempDir Path directory) {
        Recorder recorder = guest.bridge.record(RXE_PORT, directory.resolve("tagged.pcap"));
        connect(
                direction,
                new Terms().subnet(Subnet.TAGGED).path(PathOptions.builder().vlan(VLAN_ID, JROCE_PRIORITY)));

        transfer(Transfer.WRITES_AND_SENDS, 1, 2502).run();
        transfer(Transfer.READS, 1, 2502).run();

        assertThat(recorder.finish(guest.host, SoftRoce.GUEST)
                        .distinct(Pcap.ROCE, "ip.src", "vlan.id", "vlan.priority"))
                .containsExactlyInAnyOrder(HOST + " " + VLAN_ID + " " + JROCE_PRIORITY, GUEST + " " + VLAN_ID + " 0");
    }

    private String inGuest(String command) {
        try (Program program = guest.start(command)) {
            return program.hangUp().await().succeeded().out().strip();
        }
    }
}
