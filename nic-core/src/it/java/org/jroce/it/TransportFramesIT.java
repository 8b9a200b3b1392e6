package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.jroce.it.End.Operation;
import org.jroce.it.End.Range;
import org.jroce.it.End.Remote;
import org.jroce.verbs.PathOptions;
import org.jroce.verbs.Transport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** tshark reads the fields of jroce's READ, atomic, UC, UD and IPv6 frames, and scapy checks ICRCs over IPv4. */
class TransportFramesIT {
    private static final int IMMEDIATE = 0x0102_0304;

    @RegisterExtension
    final Lan lan = new Lan();

    private JroceEnd requester;
    private JroceEnd responder;
    private Recorder recorder;

    @BeforeEach
    void open(@TempDir Path directory) {
        lan.addIpv6();
        recorder = lan.bridge.record(Lan.CLIENT_PORT, directory.resolve("frames.pcap"));
        requester = new JroceEnd(lan.client);
        responder = new JroceEnd(lan.server);
        requester.fill(new Range(0, 4096), 1);
    }

    @AfterEach
    void close() {
        CloseHelper.closeAll(requester, responder);
    }

    @Test
    void reads() {
        End.join(requester, responder, new QpSettings().firstPsn(0xFF_FFFE));
        Remote source = responder.memory().plus(13);
        responder.fill(new Range(0, 4096), 2);

        for (int bytes : new int[] {2501, 102}) {
            requester.perform(List.of(new Work(Operation.READ, 0, new Range(0, bytes), source)));
        }

        assertThat(decode("bth.psn", "bth.opcode", "bth.padcnt", "reth.va", "reth.r_key", "reth.dmalen", "aeth.msn"))
                .containsExactly(
                        "16777214 12 0 " + hex(source) + " 2501",
                        "16777214 13 0 1", // First, Middle, Last
                        "16777215 14 0",
                        "0 15 3 1",
                        "1 12 0 " + hex(source) + " 102",
                        "1 16 2 2"); // Only
    }

    @Test
    void atomics() {
        End.join(requester, responder, new QpSettings().firstPsn(7));
        Remote word = responder.memory().plus(8);
        long addend = 0x0102_0304_0506_0708L;
        long swap = 0x1112_1314_1516_1718L;

        requester.perform(List.of(Work.fetchAndAdd(0, 0, word, addend)));
        requester.perform(List.of(Work.compareAndSwap(1, 0, word, addend, swap)));

        // tshark files an atomic's address and key under the RETH.
        assertThat(decode(
                        "bth.psn",
                        "bth.opcode",
                        "reth.va",
                        "reth.r_key",
                        "atomiceth.swapdt",
                        "atomiceth.cmpdt",
                        "aeth.msn",
                        "atomicacketh.origremdt"))
                .containsExactly(
                        "7 20 " + hex(word) + " " + addend + " 0",
                        "7 18 1 0",
                        "8 19 " + hex(word) + " " + swap + " " + addend,
                        "8 18 2 " + addend);
    }

    @Test
    void unreliableConnections() {
        End.join(requester, responder, new QpSettings().transport(Transport.UC).firstPsn(0));

        new Transfer(requester, responder, Transfer.WRITES_AND_SENDS, 102, 2501).run();

        assertThat(decode("bth.psn", "bth.opcode", "bth.a", "bth.padcnt", "reth.dmalen", "immdt"))
                .containsExactly(
                        "0 42 0 2 102", // WRITE Only, and with immediate data
                        "1 43 0 2 102 f1e2d301",
                        "2 36 0 2", // SEND Only, and with immediate data
                        "3 37 0 2 f1e2d303",
                        "4 38 0 0 2501", // the same four as First, Middle, Last
                        "5 39 0 0",
                        "6 40 0 3",
                        "7 38 0 0 2501",
                        "8 39 0 0",
                        "9 41 0 3 f1e2d305",
                        "10 32 0 0",
                        "11 33 0 0",
                        "12 34 0 3",
                        "13 32 0 0",
                        "14 33 0 0",
                        "15 35 0 3 f1e2d307");
    }

    @Test
    void datagrams() {
        End.join(requester, responder, new QpSettings().transport(Transport.UD).firstPsn(0));
        Range range = new Range(0, 101);

        requester.perform(List.of(
                Work.datagram(Operation.SEND, 0, range, QpSettings.QKEY),
                Work.datagram(Operation.SEND_IMMEDIATE, 1, range, QpSettings.QKEY)
                        .with(IMMEDIATE)
                        .soliciting()));
        lan.bridge.awaitPassed(Lan.CLIENT_PORT, 2);

        String addressing = "0x%06x 0x%016x 0x%08x"
                .formatted(
                        responder.endpoint().queuePairNumber(),
                        QpSettings.QKEY,
                        requester.endpoint().queuePairNumber());
        assertThat(decode(
                        "bth.psn",
                        "bth.opcode",
                        "bth.se",
                        "bth.padcnt",
                        "bth.destqp",
                        "deth.q_key",
                        "deth.srcqp",
                        "immdt"))
                .containsExactly("0 100 0 3 " + addressing, "1 101 1 3 " + addressing + " 01020304");
    }

    @Test
    void ipv6() {
        PathOptions.Builder path = PathOptions.builder().trafficClass(26 << 2).hopLimit(9);
        End.join(requester, responder, new QpSettings().subnet(Subnet.IPV6).path(path));

        new Transfer(requester, responder, List.of(Operation.WRITE), 101).run();

        assertThat(finish().distinct(
                                Pcap.ROCE,
                                "ipv6.src",
                                "ipv6.dst",
                                "ipv6.tclass.dscp",
                                "ipv6.hlim",
                                "ipv6.plen",
                                "udp.length",
                                "infiniband.bth.opcode",
                                "infiniband.reth.dmalen"))
                .containsExactly(
                        "2001:db8::1 2001:db8::2 26 9 144 144 10 101", "2001:db8::2 2001:db8::1 26 9 28 28 17");
    }

    private Pcap finish() {
        return recorder.finish(lan.client, Lan.SERVER);
    }

    /** A frame that tshark finds fault with is left out, and so fails the comparison. */
    private List<String> decode(String... fields) {
        String[] names = Stream.of(fields).map(field -> "infiniband." + field).toArray(String[]::new);
        Pcap pcap = finish();
        pcap.assertScapyAgreesWithEveryIcrc();
        return pcap.distinct(Pcap.ROCE + " && !_ws.malformed && !(_ws.expert.severity >= warning)", names);
    }

    private static String hex(Remote place) {
        return "0x%016x 0x%08x".formatted(place.address(), place.key());
    }
}
