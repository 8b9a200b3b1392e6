package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** RDMA CM between jroce processes, with tshark to decode its messages. */
class ConnectionManagerIT {
    private static final String SHORT_RUN = "-s 10001 -n 100 --verify --counters" + Jroce.LONG_TIMEOUTS;
    private static final long SHORT_RUN_BYTES = 10_001 * 100;
    private static final int UNUSED_PORT = 20_999;

    private static final String CM = "infiniband.mad.mgmtclass == 7";
    private static final String REQ = "infiniband.mad.attributeid == 0x10";
    private static final String REJ = "infiniband.mad.attributeid == 0x12";
    private static final String REP = "infiniband.mad.attributeid == 0x13";
    private static final String RTU = "infiniband.mad.attributeid == 0x14";
    private static final String DREQ = "infiniband.mad.attributeid == 0x15";
    private static final String DREP = "infiniband.mad.attributeid == 0x16";

    @RegisterExtension
    final Lan lan = new Lan();

    @TempDir
    Path directory;

    @Test
    void fourPairsShareTwoInterfacesAndOnlyAPortThatNobodyHasIsRefused() {
        Recorder recorder = lan.bridge.record(Lan.SERVER_PORT, directory.resolve("pairs.pcap"));
        List<String> flags = Stream.of("-p 20000", "-p 20001", "-R -p 20002", "-R -p 20003")
                .map(pair -> SHORT_RUN + pair)
                .toList();
        List<Program> servers = flags.stream()
                .map(pair -> Jroce.writeBw(lan.server, "-d wire0 " + pair))
                .toList();
        servers.forEach(server -> server.awaitOutput("listening"));

        Program astray = lan.startClient("-R -p " + UNUSED_PORT);
        Program rival = Jroce.writeBw(lan.server, "-d wire0 -R -p 20002");
        assertThat(Failure.of(astray, 1)).contains("nobody listens on that port", "Start the server first");
        assertThat(Failure.of(rival, 1)).contains("port 20002", "in use", "-p");

        // No pair may finish before the last has begun. The handshakes of -R are SENDs, and pass.
        lan.addRule("udp dport 4791 @th,64,8 6-11 drop");
        List<Program> clients = flags.stream().map(lan::startClient).toList();
        clients.forEach(client -> client.awaitOutput("#bytes"));
        lan.removeRules();

        for (Program program : Stream.concat(clients.stream(), servers.stream()).toList()) {
            Report report = Report.of(program);
            assertThat(report.verifiedBytes()).isEqualTo(SHORT_RUN_BYTES);
            assertThat(report.result().err()).doesNotContain("warning");
            if (!report.result().command().contains(" -R ")) {
                // Under -R an ACK may still be on its way to a QP that has been closed.
                assertThat(report.counter("rx_unknown_qp")).isZero();
            }
        }
        Pcap pcap = recorder.finish(lan.client, Lan.SERVER);
        List<String> strayIds =
                distinct(pcap, REQ + " && infiniband.cm.req.serviceid.dport == " + UNUSED_PORT, "cm.req");
        assertThat(strayIds).hasSize(1);
        assertThat(distinct(pcap, REJ, "cm.rej.remotecommid", "cm.rej.msgrej", "cm.rej.reason"))
                .containsExactly(strayIds.get(0) + " 0x00 0x0008");
    }

    @Test
    void loopbackCarriesBothEnds() {
        Program server = Jroce.server(lan.client, "-d lo -R " + SHORT_RUN);

        Report client = Report.of(Jroce.writeBw(lan.client, "-d lo -R 127.0.0.1 " + SHORT_RUN));

        assertThat(client.verifiedBytes()).isEqualTo(SHORT_RUN_BYTES);
        assertThat(Report.of(server).verifiedBytes()).isEqualTo(SHORT_RUN_BYTES);
    }

    @Test
    void tsharkReadsAConnectionFromItsRequestToItsEnd() {
        Recorder recorder = lan.bridge.record(Lan.CLIENT_PORT, directory.resolve("cm.pcap"));
        String flags = "-R -p 20000 -s 100 -n 5 -m 2048 --tclass 104 --retry_count 6" + Jroce.LONG_TIMEOUTS;
        Program serving = lan.startServer(flags);
        List<String> client = qpnAndPsn(Report.of(lan.startClient(flags)));
        List<String> server = qpnAndPsn(Report.of(serving));
        Pcap pcap = recorder.finish(lan.client, Lan.SERVER);

        List<String> request = Program.words(only(distinct(
                pcap,
                REQ + " && infiniband.cm.req.localqpn == " + client.get(0),
                "cm.req",
                "cm.req.startpsn",
                "cm.req.serviceid.protocol",
                "cm.req.serviceid.dport",
                "cm.req.transpsvctype",
                "cm.req.pppmtu",
                "cm.req.retrcount",
                "cm.req.prim_localacktout",
                "cm.req.prim_tfcclass",
                "cm.req.prim_localgid_ipv4",
                "cm.req.prim_remotegid_ipv4",
                "cm.req.ip_cm.sip4",
                "cm.req.ip_cm.dip4")));
        String clientId = request.get(0);
        assertThat(request.subList(1, request.size()))
                .containsExactly(
                        server.get(1), // each end announces the PSN that it expects
                        "0x06", // the port space of TCP
                        "0x4e20", // port 20000
                        "0x00", // RC
                        "0x04", // 2048 bytes
                        "0x06",
                        "0x14", // the ACK timeout
                        "0x68",
                        Lan.CLIENT,
                        Lan.SERVER,
                        Lan.CLIENT,
                        Lan.SERVER);

        List<String> reply = Program.words(only(distinct(
                pcap,
                REP + " && infiniband.cm.rep.remotecommid == " + clientId,
                "cm.rep",
                "cm.rep.localqpn",
                "cm.rep.startpsn")));
        String serverId = reply.get(0);
        assertThat(reply.subList(1, 3)).containsExactly(server.get(0), client.get(1));
        assertThat(distinct(pcap, RTU, "cm.rtu.localcommid", "cm.rtu.remotecommid"))
                .contains(clientId + " " + serverId);

        // Either end may be the first to disconnect.
        String[] eitherWay = {clientId + " " + serverId, serverId + " " + clientId};
        assertThat(distinct(pcap, DREQ, "cm.dreq.localcommid", "cm.dreq.remotecommid"))
                .containsAnyOf(eitherWay);
        assertThat(distinct(pcap, DREP, "cm.drsp.localcommid", "cm.drsp.remotecommid"))
                .containsAnyOf(eitherWay);

        String sound = "infiniband.bth.opcode == 100 && infiniband.deth.q_key == 0x80010000"
                + " && infiniband.deth.srcqp == 1 && udp.length == 288 && infiniband.mad.baseversion == 1"
                + " && infiniband.mad.classversion == 2 && infiniband.mad.method == 3 && !_ws.malformed";
        assertThat(pcap.count("infiniband.bth.destqp == 1 && !icmp && !(" + CM + " && " + sound + ")"))
                .isZero();
    }

    private static List<String> qpnAndPsn(Report report) {
        return Pattern.compile("local address.* QPN (\\w+) PSN (\\w+)")
                .matcher(report.result().out())
                .results()
                .flatMap(match -> Stream.of(match.group(1), match.group(2)))
                .map(number -> "0x%06x".formatted(Integer.decode(number)))
                .toList();
    }

    private static String only(List<String> rows) {
        assertThat(rows).hasSize(1);
        return rows.get(0);
    }

    private static List<String> distinct(Pcap pcap, String filter, String... fields) {
        return pcap.distinct(
                filter, Stream.of(fields).map(field -> "infiniband." + field).toArray(String[]::new));
    }
}
