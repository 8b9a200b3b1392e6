package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Commands without {@code -d}. */
class InterfaceChoiceIT {
    private static final String RUN = "-n 5 -s 3000 --verify" + Jroce.LONG_TIMEOUTS;

    @RegisterExtension
    final Lan lan = new Lan();

    @Test
    void aServerFollowsEachClientAndEachClientItsRoute() {
        addSecondCable();
        lan.client.ip("address add fd00:1::1/64 dev wire1 nodad");
        lan.server.ip("address add fd00:1::2/64 dev wire1 nodad");
        Program server = Jroce.server(lan.server, RUN + "--stay_up");

        assertThat(deviceOfClient(lan.client, Lan.SERVER)).isEqualTo("wire0");
        assertThat(deviceOfClient(lan.client, "fd00:1::2")).isEqualTo("wire1");
        assertThat(deviceOfClient(lan.server, Lan.SERVER)).isEqualTo("lo");

        assertThat(devicesIn(server.signal("INT").await())).containsExactly("wire0", "wire1", "lo");
    }

    /** The client arrives on wire1, although the server's address and its route back belong to wire0. */
    @Test
    void aServerTakesTheInterfaceThatItsClientReallyCameBy() {
        addSecondCable();
        lan.client.ip("route add " + Lan.SERVER + " via 198.18.1.2 src " + Lan.CLIENT);
        for (Namespace host : List.of(lan.client, lan.server)) {
            host.run("sh", "-c", "echo 0 | tee /proc/sys/net/ipv4/conf/*/rp_filter")
                    .succeeded();
        }
        Program server = Jroce.server(lan.server, RUN);

        assertThat(deviceOfClient(lan.client, Lan.SERVER)).isEqualTo("wire1");

        assertThat(Report.of(server).setting("Device")).isEqualTo("wire1");
    }

    @Test
    void aServerOfRdmaCmTakesTheOnlyCandidateOrListsThem() {
        lan.server.cable("wire9", lan.client, "wire9", 1500); // It has only a link-local address.
        Program server = Jroce.server(lan.server, RUN + "-R");
        assertThat(deviceOfClient(lan.client, "-R " + Lan.SERVER)).isEqualTo("wire0");
        assertThat(Report.of(server).setting("Device")).isEqualTo("wire0");

        addSecondCable();

        for (String line : List.of("write_bw -z", "rping -s")) {
            assertThat(Failure.of(Jroce.start(lan.server, line), 2))
                    .contains("Give -d", "wire0 (" + Lan.SERVER + ")", "wire1 (198.18.1.2)")
                    .doesNotContain("wire9");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"localhost", "-R 198.18.1.2"})
    void twoPortsOfOneHostEachUseAnAddressOfTheirOwn(String server) {
        lan.client.cable("wire1", lan.client, "wire2", 1500);
        lan.client.ip("address add 198.18.1.1/24 dev wire1");
        lan.client.ip("address add 198.18.1.2/24 dev wire2");
        Program second = Jroce.server(lan.client, RUN + "-d wire2" + (server.startsWith("-R") ? " -R" : ""));

        Report first = Report.of(Jroce.writeBw(lan.client, RUN + "-d wire1 " + server));

        assertThat(first.result().out()).containsPattern("local address.*\n GID: .*:198:18:01:01\n");
        assertThat(Report.of(second).result().out()).containsPattern("local address.*\n GID: .*:198:18:01:02\n");
    }

    @Test
    void rpingFindsItsInterfaceByTheAddress() {
        addSecondCable();
        Program server = Jroce.start(lan.server, "rping -s -a 198.18.1.2").awaitOutput("RoCE on wire1");

        assertThat(Jroce.start(lan.client, "rping -c -a 198.18.1.2 -C 2 -V")
                        .await()
                        .succeeded()
                        .err())
                .contains("2 pings");
        server.await().succeeded();
    }

    @Test
    void whatCannotWorkIsSaidBeforeAnyWait(@TempDir Path directory) throws IOException {
        assertThat(Failure.of(Jroce.writeBw(lan.server, "-d mlx5_0"), 2))
                .contains("no interface 'mlx5_0'", "wire0", "not an RDMA device", "Leave it out");
        assertThat(Failure.of(Jroce.writeBw(lan.server, "-R " + Lan.SERVER), 2)).contains("this host", "-d lo");
        assertThat(Failure.of(Jroce.writeBw(lan.client, "198.19.0.1"), 1)).contains("route to 198.19.0.1");
        assertThat(Failure.of(lan.server.start(Nobody.SWITCH_USER, Nobody.install(directory), "write_bw"), 1))
                .contains("CAP_NET_RAW", "setpriv");
    }

    private void addSecondCable() {
        lan.client.cable("wire1", lan.server, "wire1", 1500);
        lan.client.ip("address add 198.18.1.1/24 dev wire1");
        lan.server.ip("address add 198.18.1.2/24 dev wire1");
    }

    private static String deviceOfClient(Namespace host, String flags) {
        return Report.of(Jroce.writeBw(host, RUN + flags)).setting("Device");
    }

    private static List<String> devicesIn(ProgramResult server) {
        return server.out()
                .lines()
                .filter(line -> line.contains("Device "))
                .map(line -> line.replaceAll(".*: ", ""))
                .toList();
    }
}
