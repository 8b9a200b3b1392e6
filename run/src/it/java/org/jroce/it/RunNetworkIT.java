package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** {@code jroce run} on a network that is slow to answer, changes, or has a router in it. */
class RunNetworkIT {
    @RegisterExtension
    final Lan lan = new Lan();

    @Test
    void noWaitForTheNetworkHoldsUpAnythingElse(@TempDir Path folder) {
        Needs.programs("tc");
        Path cases = RunVerbsIT.compile(folder);
        try (RunningService run = new RunningService(lan.client, "-d", "wire0")) {
            run.start(cases, "absent_hosts_hold_up_no_other_address").await().succeeded();
            run.start(cases, "a_wait_for_arp_holds_up_no_other_call").await().succeeded();

            lan.client.ip("neighbour replace " + Lan.SERVER + " lladdr 02:00:00:00:00:02 dev wire0");
            lan.client
                    .run(Program.words("tc qdisc add dev wire0 root tbf rate 8bit burst 2000 limit 200mb"))
                    .succeeded();
            run.start(cases, "a_held_port_fails_its_qps_and_spares_the_loopback")
                    .await()
                    .succeeded();
            run.supervisor().awaitOutput("Likely cause: the port holds our frames");
        }
    }

    @Test
    void aProgramHearsOfItsPortAndItsAddresses() {
        Needs.programs("ibv_asyncwatch", "ibv_devinfo");
        try (RunningService run = new RunningService(lan.client, "-d", "wire0")) {
            Program watcher = run.start("ibv_asyncwatch").awaitOutput("async event FD");
            lan.middle.ip("link set " + Lan.CLIENT_PORT.device() + " down");
            watcher.awaitOutput("IBV_EVENT_PORT_ERR (10), port 1");
            assertThat(run.start("ibv_devinfo").await().succeeded().out()).contains("PORT_DOWN");

            lan.middle.ip("link set " + Lan.CLIENT_PORT.device() + " up");
            watcher.awaitOutput("IBV_EVENT_PORT_ACTIVE (9), port 1");
            lan.client.ip("address add 198.18.7.1/24 dev wire0");
            watcher.awaitOutput("IBV_EVENT_GID_CHANGE (18), port 1");
            lan.client.ip("link set wire0 mtu 1500");
            Wait.until(
                    () -> "the new address and MTU",
                    () -> run.start("ibv_devinfo", "-v")
                            .await()
                            .succeeded()
                            .out()
                            .matches("(?s).*PORT_ACTIVE.*active_mtu:\\s+1024.*::ffff:198.18.7.1,.*"));
        }
    }

    /** It asks for a hop limit of 1, which Linux replaces with the route's. */
    @Test
    void aPingpongCrossesARouter() {
        Needs.programs("ibv_rc_pingpong");
        lan.routeBetweenTheHosts();
        try (RunningService client = new RunningService(lan.client, "-d", "wire0");
                RunningService server = new RunningService(lan.server, "-d", "wire0")) {
            Unmodified pingpong = new Unmodified("ibv_rc_pingpong");
            Program serving = server.server(pingpong.server("jroce0", 7000), 7000);
            pingpong.assertWentWell(
                    client.start(Program.words(pingpong.client("jroce0", 7000, Lan.ROUTED_SERVER))), serving);
        }
    }
}
