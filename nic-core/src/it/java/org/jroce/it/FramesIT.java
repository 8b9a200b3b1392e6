package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.jroce.it.End.Operation;
import org.jroce.it.End.Range;
import org.jroce.it.End.Remote;
import org.jroce.verbs.CompletionStatus;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** tshark and scapy check one recording of every kind of frame that jroce sends. */
class FramesIT {
    private static final int PATH_MTU_BYTES = 1024;
    private static final int FIRST_PSN = 0xFF_FFFE;
    private static final String REQUESTS = "infiniband.bth.opcode < 17";

    @RegisterExtension
    final Lan lan = new Lan();

    private JroceEnd requester;
    private JroceEnd responder;
    private Pcap pcap;

    @BeforeEach
    void record(@TempDir Path directory) {
        Recorder recorder = lan.bridge.record(Lan.CLIENT_PORT, directory.resolve("frames.pcap"));
        requester = new JroceEnd(lan.client);
        responder = new JroceEnd(lan.server);
        End.join(requester, responder, new QpSettings().firstPsn(FIRST_PSN).pathMtu(PATH_MTU_BYTES));
        requester.fill(new Range(0, 4096), 1);
        sendEveryOpcode();
        drawEveryAnswer();
        pcap = recorder.finish(lan.client, Lan.SERVER);
    }

    @AfterEach
    void close() {
        CloseHelper.closeAll(requester, responder);
    }

    private void sendEveryOpcode() {
        for (int bytes = 0; bytes <= 4; bytes++) {
            deliver(Operation.WRITE, bytes);
        }
        deliver(Operation.WRITE, 2501);
        for (Operation operation : List.of(Operation.WRITE_IMMEDIATE, Operation.SEND, Operation.SEND_IMMEDIATE)) {
            deliver(operation, 102);
            deliver(operation, 2501);
        }
    }

    private void drawEveryAnswer() {
        lan.bridge.markCongestion(Lan.CLIENT_PORT);
        deliver(Operation.WRITE, 8);
        Wait.until(() -> "a CNP", () -> requester.counter("rp_cnp_handled") > 0);
        lan.bridge.heal();

        lan.bridge.dropOnce(Lan.CLIENT_PORT, 0);
        deliver(Operation.WRITE, 2048);

        requester.post(Operation.SEND, 0, new Range(0, 100), responder.memory(), 0);
        Wait.until(() -> "an RNR NAK", () -> requester.counter("rnr_nak_retry_err") > 0);
        responder.postReceive(0, new Range(0, 100));
        assertThat(requester.awaitCompletion().status()).isEqualTo(CompletionStatus.SUCCESS);

        Remote good = responder.memory();
        requester.post(Operation.WRITE, 0, new Range(0, 8), new Remote(good.address(), good.key() ^ 1), 0);
        assertThat(requester.awaitCompletion().status()).isEqualTo(CompletionStatus.REMOTE_ACCESS_ERROR);
    }

    private void deliver(Operation operation, int bytes) {
        if (operation.needsReceive()) {
            responder.postReceive(0, new Range(0, bytes));
        }
        requester.post(operation, 0, new Range(0, bytes), responder.memory(), 0x0102_0304);
        assertThat(requester.awaitCompletion().status()).isEqualTo(CompletionStatus.SUCCESS);
    }

    @Test
    void tsharkReadsTheRequestsAsPosted() {
        assertThat(distinct(REQUESTS, "bth.psn", "bth.opcode", "bth.padcnt", "reth.dmalen", "immdt"))
                .containsExactly(
                        "16777214 10 0 0", // WRITE Only, with each pad count
                        "16777215 10 3 1",
                        "0 10 2 2",
                        "1 10 1 3",
                        "2 10 0 4",
                        "3 6 0 2501", // WRITE First, Middle, Last
                        "4 7 0",
                        "5 8 3",
                        "6 11 2 102 01020304", // WRITE with immediate data
                        "7 6 0 2501",
                        "8 7 0",
                        "9 9 3 01020304",
                        "10 4 2", // SEND
                        "11 0 0",
                        "12 1 0",
                        "13 2 3",
                        "14 5 2 01020304", // SEND with immediate data
                        "15 0 0",
                        "16 1 0",
                        "17 3 3 01020304",
                        "18 10 0 8", // marked
                        "19 6 0 2048", // lost
                        "20 8 0",
                        "21 4 0", // without a receive
                        "22 10 0 8"); // with a bad key
    }

    @Test
    void tsharkReadsTheAnswers() {
        assertThat(distinct("infiniband.aeth.syndrome < 32", "bth.opcode", "bth.psn", "aeth.msn"))
                .contains("17 16777214 1", "17 0 3", "17 5 6", "17 21 15");
        assertThat(distinct("infiniband.aeth.syndrome >= 32", "bth.opcode", "bth.psn", "aeth.syndrome"))
                .containsExactly("17 19 " + 0x60, "17 21 " + (0x20 + 12), "17 22 " + 0x62);
    }

    @Test
    void tsharkAndScapyFindNoFault() {
        int frames = pcap.count(Pcap.ROCE);
        String sound = "infiniband.bth.p_key == 0xffff && infiniband.bth.tver == 0 && ip.checksum.status == 1"
                + " && ip.flags.df == 1 && !_ws.malformed && !(_ws.expert.severity >= warning)";

        assertThat(pcap.count(Pcap.CNP)).isPositive();
        assertThat(pcap.count(Pcap.ROCE + " && " + sound)).isEqualTo(frames);
        pcap.assertScapyAgreesWithEveryIcrc();
    }

    /** Resends are left out. */
    private List<String> distinct(String filter, String... fields) {
        String[] names = Stream.of(fields).map(field -> "infiniband." + field).toArray(String[]::new);
        return pcap.distinct(filter, names);
    }
}
