package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import org.jroce.doctor.Doctor;
import org.jroce.verbs.DeviceOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** {@code jroce doctor}. Most tests call it in this JVM, on a thread inside the client's namespace. */
class DoctorIT {
    @RegisterExtension
    final Lan lan = new Lan();

    @TempDir
    Path directory;

    @Test
    void aHealthyHostPassesEveryCheck() {
        ProgramResult result =
                lan.client.run(Jroce.LAUNCHER, "doctor", Lan.SERVER).succeeded();

        assertThat(result.err()).isEmpty();
        assertThat(result.out().lines())
                .extracting(line -> line.substring(0, 17).strip().replaceAll(" +", " "))
                .containsExactly(
                        "ok privilege",
                        "ok link",
                        "ok MTU",
                        "ok port 4791",
                        "ok RNIC",
                        "ok offload",
                        "ok XDP",
                        "ok threads",
                        "ok route",
                        "ok neighbour",
                        "ok path MTU");
        String serversMac = lan.server.macOf("wire0");
        assertThat(result.out()).contains("frames for it go to " + serversMac, "packets of 4096 bytes reach");
    }

    @Test
    void withoutThePrivilegeItFailsAndChecksWhatItCan() {
        ProgramResult result = lan.client.run(Nobody.SWITCH_USER, Nobody.install(directory), "doctor", Lan.SERVER);

        assertThat(result.status()).as("the status of %s", result).isEqualTo(1);
        assertThat(result.err()).isEmpty();
        assertThat(result.out())
                .containsSubsequence("FAIL  privilege", "CAP_NET_RAW", "fix:", "setpriv", "ok    link", "ok    neigh")
                .containsPattern("note  XDP .*CAP_BPF");
    }

    @Test
    void aLinkThatIsDownOrHasNoAddressIsCuredByItsFix() {
        lan.client.ip("link set wire0 down");
        assertThat(examine("wire0", null)).contains("FAIL link wire0 is down fix: ip link set wire0 up");
        assertThat(examine(null, null)).contains("FAIL link no Ethernet interface is up");

        lan.client.ip("link set wire0 addrgenmode none");
        lan.client.ip("address flush dev wire0");
        lan.client.ip("link set wire0 up");
        assertThat(examine("wire0", null))
                .contains("FAIL link wire0 has no IP address fix: ip address add ADDRESS/PREFIX dev wire0");

        lan.client.ip("address add " + Lan.CLIENT + "/24 dev wire0");
        assertThat(examine(null, null)).contains("ok link wire0 is up").doesNotContain("FAIL");
    }

    @Test
    void itSaysWhatKeepsAnInterfaceFromTheFasterPaths() {
        assertThat(examine("wire0", null)).contains("--xdp can run in native mode; the driver has no zero-copy");

        lan.client.ip("link add wire1 link wire0 up type macvlan");
        lan.client.ip("address add 198.18.1.1/24 dev wire1");
        assertThat(examine("wire1", null)).contains("--xdp can run only in generic mode");

        try (JroceEnd other =
                new JroceEnd(lan.client, DeviceOptions.builder().xdp().build())) {
            assertThat(examine("wire0", null)).contains("note XDP --xdp cannot run: wire0 has an XDP program already");
        }

        String oldKernel = "JROCE_JAVA_OPTS=-Dos.version=5.15.0 -XX:ActiveProcessorCount=1";
        assertThat(lan.client
                        .run("env", oldKernel, Jroce.LAUNCHER, "doctor", "-d", "wire0")
                        .succeeded()
                        .out())
                .containsPattern("note  offload .*from 6.2 on")
                .containsPattern("note  threads .*only one core");
    }

    @Test
    void aLinkWithoutACarrier() {
        lan.middle.ip("link set " + Lan.CLIENT_PORT.device() + " down");

        assertThat(examine("wire0", null)).containsSubsequence("FAIL link wire0 has no carrier", "fix:", "cable");
    }

    @Test
    void anMtuThatCarriesLittleOrNothing() {
        lan.setMtu(1500);
        assertThat(examine("wire0", Lan.SERVER))
                .contains("ok MTU its MTU of 1500 carries a path MTU of 1024", "ok path MTU packets of 1024 bytes");

        lan.setMtu(200);
        assertThat(examine("wire0", null))
                .contains("FAIL MTU its MTU of 200 carries no RoCE packet fix: ip link set wire0 mtu 1500");
    }

    @Test
    void aPeerWithoutARoute() {
        assertThat(examine(null, "198.19.0.1")).containsSubsequence("FAIL route", "fix: ip route add 198.19.0.1 via");
        assertThat(examine("wire0", "198.19.0.1")).containsSubsequence("FAIL route", "via GATEWAY dev wire0");

        lan.server.ip("address add 198.19.0.1/32 dev lo");
        lan.client.ip("route add 198.19.0.1 via " + Lan.SERVER + " dev wire0");
        assertThat(examine(null, "198.19.0.1")).contains("ok route", "ok neighbour", "ok path MTU");
    }

    @Test
    void aPeerBehindAnotherInterface() {
        lan.client.cable("wire1", lan.server, "wire1", 9000);
        lan.client.ip("address add 198.18.1.1/24 dev wire1");

        assertThat(examine("wire1", Lan.SERVER))
                .contains("warn route the kernel reaches " + Lan.SERVER + " through wire0 fix: use -d wire0");
    }

    /** The only route is chosen by source address and UDP port, so a route lookup without those two fails. */
    @Test
    void aPeerThatOnlyAPolicyRouteLeadsTo() {
        lan.routeBetweenTheHosts();
        lan.client.ip("route delete 198.18.1.0/24");
        lan.client.ip("route add 198.18.1.0/24 via " + Lan.GATEWAY + " hoplimit 5 table 100");
        lan.client.ip("rule add from " + Lan.CLIENT + " ipproto udp dport 4791 table 100");
        assertThat(examine("wire0", Lan.ROUTED_SERVER))
                .contains(
                        "through the gateway " + Lan.GATEWAY + ", from " + Lan.CLIENT + " with a TTL of 5",
                        "ok neighbour")
                .doesNotContain("FAIL");
    }

    @Test
    void anotherPortOfThisHostInTheSameSubnet() {
        lan.client.cable("wire1", lan.middle, "port3", 9000);
        lan.client.ip("address add 198.18.0.3/24 dev wire1");
        lan.client.sysctl("ipv4.conf.all.arp_ignore=0", "ipv4.conf.wire1.arp_ignore=0");
        assertThat(examine("wire0", "198.18.0.3"))
                .contains(
                        "warn ARP wire1 in the same subnet",
                        "which is this host's wire1",
                        "frames for it go to " + lan.client.macOf("wire1"))
                .doesNotContain("FAIL");
        lan.client.sysctl("ipv4.conf.all.arp_ignore=1");
        assertThat(examine("wire0", null)).doesNotContain("warn ARP");
    }

    @Test
    void aPeerThatAnswersOnlyWithoutTheTag() {
        String[] command = {"doctor", "--vlan", "5", Lan.SERVER};
        assertThat(lan.client.run(Jroce.LAUNCHER, List.of(command)).out()).contains("has not answered on VLAN 5");
        try (JroceEnd peer =
                new JroceEnd(lan.server, DeviceOptions.builder().vlan(5).build())) {
            assertThat(lan.client.run(Jroce.LAUNCHER, List.of(command)).out()).contains("ok    neighbour");
        }
    }

    @Test
    void aNeighbourThatDoesNotAnswer() {
        assertThat(examine(null, "198.18.0.99"))
                .containsSubsequence("ok route", "FAIL neighbour 198.18.0.99 does not answer ARP", "fix:")
                .doesNotContain("ok path MTU");
    }

    @Test
    void aSwitchWithASmallerMtu() {
        lan.middle.ip("link set " + Lan.SERVER_PORT.device() + " mtu 1500");

        assertThat(examine(null, Lan.SERVER))
                .containsSubsequence(
                        "ok MTU",
                        "FAIL path MTU packets of 4096 bytes do not reach " + Lan.SERVER + "; the path carries 1024",
                        "fix: run the tests with -m 1024");
    }

    @Test
    void aPeerThatIgnoresPingsLeavesThePathUntested() {
        lan.addRule("ip protocol icmp drop");

        assertThat(examine(null, Lan.SERVER)).contains("warn path MTU").doesNotContain("FAIL");
    }

    @Test
    void port4791MayBeSharedWithJroceButNotWithAnotherProgram() throws IOException {
        try (JroceEnd jroce = new JroceEnd(lan.client)) {
            assertThat(examine("wire0", null)).contains("ok port 4791");
        }
        try (DatagramSocket other = lan.client.call(() -> new DatagramSocket(4791))) {
            assertThat(examine("wire0", null)).containsSubsequence("warn port 4791 another program", "fix:", "ss ");
        }
    }

    /** All findings on one line, with single spaces. */
    private String examine(String device, String peer) {
        return lan.client.call(() -> {
            StringJoiner findings = new StringJoiner(" ");
            new Doctor(directory, "", finding -> findings.add(finding.toString()))
                    .examine(device, peer == null ? null : InetAddress.getByName(peer), 0);
            return findings.toString().replaceAll("\\s+", " ");
        });
    }
}
