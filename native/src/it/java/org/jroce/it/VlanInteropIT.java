package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.jroce.verbs.DeviceOptions;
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

    /**
     * This side's kernel knows nothing of the VLAN, so jroce asks and answers ARP on it. The guest answers ARP only on
     * the interface that has the address.
     */
    private void addVlan() {
        guest.host.ip("address add " + HOST + "/24 dev wire0");
        guest.host.ip("address add " + Subnet.TAGGED_IPV6.text(1) + "/64 dev wire0 nodad");
        // The guest asks for neighbours from its link-local address, which it could otherwise not use for a second.
        inGuest("sysctl -w net.ipv4.conf.guest0.arp_ignore=1 net.ipv6.conf.default.accept_dad=0");
        ipInGuest(
                "link add link guest0 name tagged0 up type vlan id %d egress-qos-map 0:%d"
                        .formatted(VLAN_ID, RXE_PRIORITY),
                "address add " + GUEST + "/24 dev tagged0",
                "address add " + Subnet.TAGGED_IPV6.text(2) + "/64 dev tagged0 nodad");
        jroce.close();
        jroce = new JroceEnd(guest.host, DeviceOptions.builder().vlan(VLAN_ID).build());
    }

    private void removeVlan() {
        inGuest("sysctl -w net.ipv4.conf.guest0.arp_ignore=0");
        guest.host.ip("address delete " + Subnet.TAGGED_IPV6.text(1) + "/64 dev wire0");
        guest.host.ip("address delete " + HOST + "/24 dev wire0");
        ipInGuest("link delete tagged0");
    }

    @Test
    void taggedMessagesArriveIntactInBothRoles(@TempDir Path directory) {
        Recorder recorder = guest.bridge.record(RXE_PORT, directory.resolve("tagged.pcap"));
        QpSettings tagged = new QpSettings()
                .subnet(Subnet.TAGGED)
                .path(PathOptions.builder().vlan(VLAN_ID, JROCE_PRIORITY));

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

    /** The guest's kernel also validates jroce's neighbour discovery messages. */
    @Test
    void taggedMessagesArriveIntactOverIpv6() {
        addVlan();
        try {
            for (Direction direction : List.of(Direction.RXE_TO_JROCE, Direction.JROCE_TO_RXE)) {
                connect(
                        direction,
                        new QpSettings()
                                .subnet(Subnet.TAGGED_IPV6)
                                .path(PathOptions.builder().vlan(VLAN_ID, JROCE_PRIORITY)));
                ipInGuest("neighbour flush dev tagged0");
                transfer(Transfer.WRITES_AND_SENDS, 2502).run();
            }
        } finally {
            removeVlan();
        }
    }

    /** Not every kernel that runs the tests has VLAN interfaces, so here jroce runs in the guest. */
    @Test
    void aPriorityReachesTheTagOfAKernelsVlanInterface(@TempDir Path directory) {
        String flags = " -n 5 -s 5000 -u 20 --peer-timeout 200 --warm_up 0 ";
        Recorder recorder = guest.bridge.record(RXE_PORT, directory.resolve("priority.pcap"));
        addVlan();
        try {
            Program server = Jroce.start(
                            guest.host, "write_bw -d wire0 --vlan " + VLAN_ID + " --source_ip " + HOST + flags)
                    .awaitOutput("listening");
            inGuest("JROCE_JAVA_OPTS='-XX:TieredStopAtLevel=1 -Xshare:auto -Djava.io.tmpdir=/run' JROCE_JAR="
                    + SoftRoce.pathInGuest(Jroce.ROOT.resolve("cli/target/jroce.jar")) + " "
                    + SoftRoce.pathInGuest(Jroce.ROOT.resolve("cli/src/main/dist/bin/jroce"))
                    + " write_bw -d tagged0 -S " + JROCE_PRIORITY + flags + SoftRoce.HOST);
            assertThat(Report.of(server).servedBytes()).isEqualTo(5 * 5000);
        } finally {
            removeVlan();
        }
        assertThat(recorder.finish(guest.host, SoftRoce.GUEST)
                        .distinct(Pcap.ROCE + " && ip.src == " + GUEST, "vlan.id", "vlan.priority"))
                .containsExactly(VLAN_ID + " " + JROCE_PRIORITY);
    }

    private void ipInGuest(String... commands) {
        inGuest("ip -batch - <<<'" + String.join("\n", commands) + "'");
    }

    private void inGuest(String command) {
        try (Program program = guest.start(command)) {
            program.hangUp().await().succeeded();
        }
    }
}
