package org.jroce.cli.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.jroce.verbs.PathOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** jroce's own tags against a VLAN interface of the guest's kernel, which takes no frame without them. */
class VlanInteropIT extends AgainstSoftRoce {
    private static final int VLAN_ID = 100;
    private static final int JROCE_PRIORITY = 3;
    private static final int RXE_PRIORITY = 5;
    private static final String HOST = Subnet.TAGGED.text(1);
    private static final String GUEST = Subnet.TAGGED.text(2);

    /** This side's kernel knows nothing of the VLAN and cannot answer ARP on it, so both neighbours are static. */
    private void addVlan() {
        guest.host.ip("address add " + HOST + "/24 dev wire0");
        String hostMac = Program.words(guest.host.ip("-brief link show wire0")).get(2);
        ipInGuest(
                "link add link guest0 name tagged0 up type vlan id %d egress-qos-map 0:%d"
                        .formatted(VLAN_ID, RXE_PRIORITY),
                "address add " + GUEST + "/24 dev tagged0",
                "neighbour replace " + HOST + " lladdr " + hostMac + " dev tagged0");
        guest.host.ip("neighbour replace " + GUEST + " lladdr " + SoftRoce.GUEST_MAC + " dev wire0");
        // A device reads its addresses when it opens.
        jroce.close();
        jroce = new JroceEnd(guest.host);
    }

    private void removeVlan() {
        guest.host.ip("neighbour delete " + GUEST + " dev wire0");
        guest.host.ip("address delete " + HOST + "/24 dev wire0");
        ipInGuest("link delete tagged0");
    }

    @Test
    void taggedMessagesArriveIntactInBothRoles(@TempDir Path directory) {
        Recorder recorder = guest.bridge.record(RXE_PORT, directory.resolve("tagged.pcap"));
        Terms tagged =
                new Terms().subnet(Subnet.TAGGED).path(PathOptions.builder().vlan(VLAN_ID, JROCE_PRIORITY));

        addVlan();
        try {
            for (Direction direction : Direction.values()) {
                connect(direction, tagged);
                transfer(Transfer.WRITES_AND_SENDS, 1, 2502).run();
                transfer(Transfer.READS, 1, 2502).run();
            }
        } finally {
            removeVlan();
        }

        Pcap pcap = recorder.finish(guest.host, SoftRoce.GUEST);
        assertThat(pcap.distinct(Pcap.ROCE, "ip.src", "vlan.id", "vlan.priority"))
                .containsExactlyInAnyOrder(
                        HOST + " " + VLAN_ID + " " + JROCE_PRIORITY, GUEST + " " + VLAN_ID + " " + RXE_PRIORITY);
        pcap.assertScapyAgreesWithEveryIcrc();
    }

    private void ipInGuest(String... commands) {
        try (Program program = guest.start("ip -batch - <<<'" + String.join("\n", commands) + "'")) {
            program.hangUp().await().succeeded();
        }
    }
}
