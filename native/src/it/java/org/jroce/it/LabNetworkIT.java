package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.jroce.verbs.AsyncEvent;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.PathOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Networks as labs have them, and as they change while a connection lives. */
class LabNetworkIT {
    private static final DeviceOptions PLAIN = DeviceOptions.defaults();

    @RegisterExtension
    final Lan lan = new Lan();

    @TempDir
    Path directory;

    @Test
    void twoPortsOfOneHostTalkOverTheirCable() throws InterruptedException {
        Namespace host = lan.client;
        host.cable("wire1", host, "wire2", 9000);
        for (int end = 1; end <= 2; end++) {
            host.ip("address add 198.18.5." + end + "/24 dev wire" + end);
            host.ip("address add 2001:db8:5::" + end + "/64 nodad dev wire" + end);
        }
        Program server = Jroce.server(host, "-d wire2 -n 20 -s 4096" + Jroce.LONG_TIMEOUTS);
        Report.of(Jroce.writeBw(host, "-d wire1 -n 20 -s 4096" + Jroce.LONG_TIMEOUTS + "198.18.5.2"));
        assertThat(Report.of(server).servedBytes()).isEqualTo(20 * 4096);
        assertThat(Long.parseLong(host.run("cat", "/sys/class/net/wire2/statistics/rx_bytes")
                        .out()
                        .strip()))
                .isGreaterThan(20 * 4096);

        try (CmPair pair = new CmPair(host, "wire1", host, "wire2", PLAIN)) {
            for (String address : List.of("198.18.5.2", "2001:db8:5::2")) {
                pair.connect(address, PathOptions.builder());
                pair.assertBothCanWrite();
            }
            assertThat(pair.server.counters())
                    .containsEntry("rx_write_requests", 2L)
                    .containsEntry("rx_wrong_address", 0L);
            assertThat(pair.client.warnings()).isEmpty();
        }
    }

    @Test
    void framesThatAnotherPortDrewByAnsweringArpAreTakenAndNamed() throws InterruptedException {
        lan.server.cable("wire1", lan.middle, "port3", 9000);
        lan.middle.ip("link set port3 master bridge0");
        lan.server.ip("address add 198.18.0.3/24 dev wire1");
        lan.client.ip("neighbour replace " + Lan.SERVER + " lladdr " + lan.server.macOf("wire1") + " dev wire0");
        Recorder recorder = lan.bridge.record(Lan.CLIENT_PORT, directory.resolve("flux.pcap"));
        try (CmPair pair = new CmPair(lan, PLAIN)) {
            pair.connect(Lan.SERVER, PathOptions.builder());
            pair.assertBothCanWrite();
            assertThat(pair.server.warnings()).singleElement().asString().contains("come in by wire1", "arp_ignore=1");
        }
        assertThat(recorder.finish(lan.client, Lan.SERVER)
                        .distinct(Pcap.ROCE + " && ip.src == " + Lan.SERVER, "eth.src"))
                .containsExactly(lan.server.macOf("wire0"));
    }

    @Test
    void theSourceAddressAndTheTtlAreThoseOfTheRoute() throws InterruptedException {
        lan.routeBetweenTheHosts();
        lan.client.ip("address add 198.18.0.77/24 dev wire0");
        lan.client.ip("route replace 198.18.1.0/24 via " + Lan.GATEWAY + " src 198.18.0.77 hoplimit 9");
        lan.server.sysctl("ipv4.ip_default_ttl=33");
        try (CmPair pair = new CmPair(lan, PLAIN)) {
            assertThat(pair.connect(Lan.ROUTED_SERVER, PathOptions.builder())
                            .localAddress()
                            .getHostAddress())
                    .isEqualTo("198.18.0.77");
            awaitTtls(pair, 9, 33);
            lan.client.ip("route replace 198.18.1.0/24 via " + Lan.GATEWAY + " hoplimit 20");
            awaitTtls(pair, 20, 33);
        }
    }

    /** A change reaches the engine a moment after the command that made it has ended. */
    private void awaitTtls(CmPair pair, int clients, int servers) {
        lan.middle
                .run(
                        "nft",
                        "add table bridge ttls; delete table bridge ttls; add table bridge ttls;"
                                + " add chain bridge ttls in { type filter hook prerouting priority 0; };"
                                + " add rule bridge ttls in iifname port1 udp dport 4791 ip ttl " + clients
                                + " counter;" + " add rule bridge ttls in iifname port2 udp dport 4791 ip ttl "
                                + servers + " counter")
                .succeeded();
        Wait.until(() -> "TTLs of " + clients + " and " + servers, () -> {
            lan.client.call(() -> {
                pair.assertBothCanWrite();
                return true;
            });
            return !lan.middle
                    .run("nft", "list table bridge ttls")
                    .succeeded()
                    .out()
                    .contains("packets 0 ");
        });
    }

    /** The peer does not announce its new address. The kernel finds the address only because jroce makes it probe. */
    @Test
    void aConnectionFollowsAPeerWhoseMacAddressChanges() throws InterruptedException {
        lan.client.sysctl(
                "ipv4.neigh.wire0.base_reachable_time_ms=200",
                "ipv4.neigh.wire0.delay_first_probe_time=0",
                "ipv4.neigh.wire0.retrans_time_ms=100");
        lan.server.ip("neighbour replace " + Lan.CLIENT + " lladdr " + lan.client.macOf("wire0") + " dev wire0");
        try (CmPair pair = new CmPair(lan, PLAIN)) {
            pair.connect(Lan.SERVER, PathOptions.builder());
            lan.server.ip("link set wire0 address 02:00:00:00:00:99");
            lan.server.ip("neighbour replace " + Lan.CLIENT + " lladdr " + lan.client.macOf("wire0") + " dev wire0");
            pair.assertBothCanWrite();
        }
    }

    @Test
    void aConnectionFollowsItsRouteToAnotherGateway() throws InterruptedException {
        lan.routeBetweenTheHosts();
        try (CmPair pair = new CmPair(lan, PLAIN)) {
            pair.connect(Lan.ROUTED_SERVER, PathOptions.builder());
            lan.client.ip("neighbour replace 198.18.0.253 lladdr " + lan.server.macOf("wire0") + " dev wire0");
            lan.client.ip("route replace 198.18.1.0/24 via 198.18.0.253");
            lan.middle.ip("route add blackhole " + Lan.ROUTED_SERVER);
            pair.assertBothCanWrite();
        }
    }

    @Test
    void aDeviceFollowsItsLinkAndItsAddressesAndSaysSo() throws InterruptedException {
        try (CmPair pair = new CmPair(lan, PLAIN)) {
            lan.client.ip("address add 198.18.7.1/24 dev wire0");
            lan.server.ip("address add 198.18.7.2/24 dev wire0");
            for (Device device : List.of(pair.client, pair.server)) {
                while (!device.addresses().toString().contains("198.18.7.")) {
                    CmPair.awaitEvent(device, AsyncEvent.Kind.ADDRESSES_CHANGED);
                }
            }
            pair.connect("198.18.7.2", PathOptions.builder());

            lan.middle.ip("link set " + Lan.SERVER_PORT.device() + " down");
            CmPair.awaitEvent(pair.server, AsyncEvent.Kind.PORT_ERROR);
            lan.middle.ip("link set " + Lan.SERVER_PORT.device() + " up");
            CmPair.awaitEvent(pair.server, AsyncEvent.Kind.PORT_ACTIVE);
            lan.server.awaitCarrier("wire0");
            pair.assertBothCanWrite();
            assertThat(pair.server.counters()).containsEntry("link_downed", 1L);
        }
    }

    /** The datagrams are for QP 1 with a wrong Q_Key, which is looked at only once the ICRC has passed. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void packetsThatReceiveOffloadHasMergedKeepTheirIcrc(int idStep) {
        Needs.scapy();
        Needs.programs("ethtool");
        // A veth does GRO only if its peer has segmentation offload off, and only during its flush timeout.
        lan.middle
                .run(Program.words("ethtool -K " + Lan.SERVER_PORT.device() + " tso off tx-udp-segmentation off"))
                .succeeded();
        lan.server.run(Program.words("ethtool -K wire0 gro on")).succeeded();
        lan.server
                .run("sh", "-c", "echo 200000000 >/sys/class/net/wire0/gro_flush_timeout")
                .succeeded();
        String script = """
                import socket, sys
                from scapy.contrib.roce import BTH
                from scapy.layers.inet import IP, UDP, Ether
                mac, source, host, step = sys.argv[1:]
                frames = [bytes(Ether(src="02:00:00:00:00:01", dst=mac)
                                / IP(src=source, dst=host, id=7 + int(step) * n, flags="DF") / UDP(sport=50000)
                                / BTH(opcode=100, dqpn=1, psn=n) / bytes(1000)) for n in range(32)]
                with socket.socket(socket.AF_PACKET, socket.SOCK_RAW) as wire:
                    for frame in frames:
                        wire.sendto(frame, ("wire0", 0))
                """;
        try (JroceEnd jroce = new JroceEnd(lan.server)) {
            lan.client
                    .run(Needs.PYTHON, "-c", script, lan.server.macOf("wire0"), Lan.CLIENT, Lan.SERVER, idStep)
                    .succeeded();
            Wait.until(
                    () -> "32 packets",
                    () -> jroce.counter("rx_bad_qkey") + jroce.counter("rx_icrc_encapsulated") == 32);
            assertThat(jroce.counter("offload_rx_trains")).as("GRO batches").isPositive();
            assertThat(jroce.counter("rx_icrc_encapsulated")).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5})
    void aConnectionLivesThroughItsInterfaceBeingMadeAnew(int vlanId) throws InterruptedException {
        // The server's kernel would otherwise ignore a MAC address that changes again so soon.
        lan.server.sysctl("ipv4.neigh.wire0.locktime=0");
        try (CmPair pair = new CmPair(lan, DeviceOptions.builder().vlan(vlanId).build())) {
            pair.connect(Lan.SERVER, PathOptions.builder().vlan(vlanId, 0));
            lan.client.ip("link delete wire0");
            CmPair.awaitEvent(pair.client, AsyncEvent.Kind.PORT_ERROR);
            lan.plugIn(lan.client, Lan.CLIENT, Lan.CLIENT_PORT);
            pair.assertBothCanWrite();
        }
    }

    @Test
    void twoDevicesFindEachOtherOnAVlanThatNeitherKernelKnows() throws InterruptedException {
        lan.addIpv6();
        lan.addRule("ether type != vlan drop");
        try (CmPair pair = new CmPair(lan, DeviceOptions.builder().vlan(5).build())) {
            for (Subnet subnet : List.of(Subnet.IPV4, Subnet.IPV6)) {
                pair.connect(subnet.text(2), PathOptions.builder().vlan(5, 3));
                pair.assertBothCanWrite();
            }
        }
    }
}
