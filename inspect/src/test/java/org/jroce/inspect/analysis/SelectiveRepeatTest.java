package org.jroce.inspect.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jroce.inspect.analysis.Exchange.A_TO_B;
import static org.jroce.inspect.analysis.Exchange.B_TO_A;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jroce.core.wire.ExtensionOffer;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Syndrome;
import org.jroce.inspect.Captures;
import org.jroce.inspect.report.InspectJson;
import org.jroce.inspect.report.InspectSummary;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Exchanges with jroce's extension, written packet by packet. */
class SelectiveRepeatTest {
    private static final int REQUESTER = 0x11;
    private static final int RESPONDER = 0x22;
    private static final int FIRST_PSN = 500;
    private static final int PAYLOAD_BYTES = 100;

    private final Exchange exchange = new Exchange();

    private void send(int psn, int sequence, int attempt, boolean isTrimmed) {
        exchange.numbered(A_TO_B, Opcode.RC_SEND_ONLY, RESPONDER, FIRST_PSN + psn, PAYLOAD_BYTES, packet -> {
            packet.jeth().number(sequence, attempt, Jeth.SELECTIVE);
            if (isTrimmed) {
                packet.trim(new Icrc());
            }
        });
    }

    private void respond(int psn, int sequence, int attempt, int syndrome) {
        exchange.numbered(B_TO_A, Opcode.RC_ACKNOWLEDGE, REQUESTER, FIRST_PSN + psn, 0, packet -> {
            packet.jeth().number(sequence, attempt, Jeth.SELECTIVE);
            packet.aeth().write(syndrome, 0);
        });
    }

    private void feedback(int sequence, int expected, long... bitmap) {
        exchange.numbered(B_TO_A, Opcode.FEEDBACK, REQUESTER, 0, bitmap.length * Long.BYTES, packet -> {
            packet.jeth().number(sequence, 0, Jeth.SELECTIVE | Jeth.MARKED);
            packet.jeth().hopsPassed(1);
            packet.jeth().hop(0).write(7000, 123_456, 5000, 8.192e9);
            packet.sackEth().write(expected, 9, 4);
            for (int word = 0; word < bitmap.length; word++) {
                packet.sackEth().bitmapWord(word, bitmap[word]);
            }
        });
    }

    private void offer(int psn, int flags) {
        exchange.add(
                B_TO_A, Opcode.RC_ACKNOWLEDGE, REQUESTER, FIRST_PSN + psn, ack -> ExtensionOffer.write(ack, flags));
    }

    private static String kinds(Analysis analysis) {
        return analysis.findings().stream().map(Finding::kind).collect(Collectors.joining(" "));
    }

    /** A number is a SEND, with r after it for a resend and t for a trim. f3 is feedback that expects 3. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0           | 0 1 2 3              | 4 | 0 | 0 | ''
            0           | 3 1 2 0 f4           | 4 | 0 | 3 | ''
            0           | 0 2 3 1r             | 4 | 1 | 0 | selective_resend
            0           | 0 1 2 3 1r           | 4 | 1 | 0 | selective_resend
            0           | 0 1t 2 1rt 3 1rr     | 4 | 2 | 0 | trimmed selective_resend trimmed selective_resend
            0           | 0 2 2 1              | 3 | 0 | 1 | duplicate
            0           | 0 1 2 1              | 3 | 0 | 0 | duplicate
            0           | 0 2 1r 1             | 3 | 1 | 1 | selective_resend
            0           | 0 2 3 f4             | 3 | 0 | 0 | uncaptured
            0           | 0 2 3                | 3 | 0 | 0 | missing
            70000       | 2 3 f1 1 5 4         | 5 | 0 | 2 | ''
            70000       | 2 1 3 0r             | 4 | 1 | 1 | selective_resend
            -2          | 0 f1 3 2 1 4         | 5 | 0 | 2 | ''
            2147483646  | 0 f1 3 2 1 4         | 5 | 0 | 2 | ''
            """)
    void eachPayloadCountsOnce(
            int firstSequence, String packets, int payloads, int resent, int reordered, String kinds) {
        int latest = 0;
        for (String word : packets.split(" ")) {
            int number = Integer.parseInt(word.replaceAll("\\D", ""));
            if (word.startsWith("f")) {
                feedback(latest, firstSequence + number);
            } else {
                latest = firstSequence + number;
                send(number, latest, word.replaceAll("[^r]", "").length(), word.endsWith("t"));
            }
        }
        Analysis analysis = exchange.analyse();
        assertThat(kinds(analysis)).isEqualTo(kinds);
        assertThat(analysis.connections()).singleElement().satisfies(connection -> {
            assertThat(connection.payloadBytes()).isEqualTo((long) payloads * PAYLOAD_BYTES);
            assertThat(connection.operations()).containsOnlyKeys("send").containsValue((long) payloads);
            assertThat(connection.resentPackets()).isEqualTo(resent);
            assertThat(connection.extension().reorderedPackets()).isEqualTo(reordered);
        });
    }

    @Test
    void aResentRnrNakCountsOnceAndSoDoesTheRetryThatItCauses() {
        send(0, 0, 0, false);
        respond(0, 0, 0, Syndrome.rnrNak(1));
        respond(0, 0, 1, Syndrome.rnrNak(1));
        send(0, 1, 0, false);
        respond(0, 1, 0, Syndrome.ACK);
        Analysis analysis = exchange.analyse();
        assertThat(kinds(analysis)).isEqualTo("rnr selective_resend");
        ConnectionResult connection = analysis.connections().get(0);
        assertThat(connection.payloadBytes()).isEqualTo(PAYLOAD_BYTES);
        assertThat(connection.naks()).isOne();
        assertThat(connection.resentPackets()).isOne();
        assertThat(connection.extension().resentAcks()).isOne();
    }

    @Test
    void offersThatAStockPeerIgnoresMakeNoConnectionAndNoFinding() {
        offer(-1, ExtensionOffer.FEEDBACK);
        exchange.send(RESPONDER, FIRST_PSN, FIRST_PSN + 3).ack(REQUESTER, FIRST_PSN + 3);
        offer(-1, ExtensionOffer.FEEDBACK);
        Analysis analysis = exchange.analyse();
        assertThat(analysis.findings()).isEmpty();
        assertThat(analysis.extension().offers())
                .map(Analysis.OfferEntry::frame)
                .containsExactly(1L, 7L);
        assertThat(analysis.connections()).map(ConnectionResult::packets).containsExactly(5L);
    }

    @Test
    void aTrueAckWhoseMsnHasGrownToThatOfAnOfferStaysAnAck() {
        exchange.send(RESPONDER, FIRST_PSN, FIRST_PSN + 3).ack(REQUESTER, FIRST_PSN + 2);
        offer(3, 0);
        Analysis analysis = exchange.analyse();
        assertThat(analysis.extension()).isNull();
        assertThat(analysis.connections()).map(ConnectionResult::packets).containsExactly(6L);
    }

    @Test
    void everyOutputHasTheNewFields() throws IOException {
        send(0, 64, 0, false);
        feedback(64, 65, 0b101100L | 1L << 63, 1);
        respond(0, 0, 0, Syndrome.ACK);
        offer(-1, ExtensionOffer.SELECTIVE | ExtensionOffer.ANSWER);
        StringWriter text = new StringWriter();
        InspectJson json = new InspectJson(text);
        List<String> lines = new ArrayList<>();
        List<String> views = new ArrayList<>();
        Analysis analysis = Captures.analyse(Captures.pcap(exchange.frames), (record, timeNs, packet, icrc, place) -> {
            json.onPacket(record, timeNs, packet, icrc, place);
            lines.add(InspectSummary.lineOf(record, timeNs, packet, icrc));
            views.add(FrameView.of(record.number(), packet, icrc).replaceAll(" +", " "));
        });
        json.finish(analysis);

        assertThat(lines.get(1))
                .endsWith("9 arrived, 4 marked, also has 66-67,69,127-128, hop 1 queue 5 KB at 8.192 Gb/s");
        assertThat(lines.get(3)).endsWith("extension answer, asking for selective repeat");
        assertThat(views.get(1))
                .contains(
                        "sequence 00000040 64", "Hop 1 time 00001b58 7000 ns", "queue 14e2 5000 bytes", "not filled in")
                .contains("SACK expected 00000041 65", "bitmap 800000000000002c.. has 66-67, 69, 127-128");
        assertThat(views.get(3)).contains("MSN ea5e16 extension answer");
        Document page = Captures.page(Captures.pcap(exchange.frames));
        assertThat(page.select(".ladder li"))
                .map(row -> (row.hasClass("right") ? "> " : "< ")
                        + row.select(".arrow").text())
                .containsExactly(
                        "> SEND_ONLY 0 100B sequence=64",
                        "< FEEDBACK sequence=64 marked expects=65 has=66-67,69,127-128",
                        "< ACK 0 msn=0 sequence=0",
                        "< OFFER answer selective");
        assertThat(page.select(".key").eachText()).containsExactly("request: 1", "response: 1");
        assertThat(InspectSummary.of(analysis)).contains("longest queue", "answer");
        assertThat(page.text()).contains("longest queue", "FEEDBACK");

        JsonNode root = new ObjectMapper().readTree(text.toString());
        assertThat(root.at("/frames/1/connection").asInt(-1)).isZero();
        assertThat(root.at("/frames/1/sack/ranges")).hasToString("[[66,67],[69,69],[127,128]]");
        assertThat(root.at("/frames/1/jeth/hops/0/sent_bytes").asInt()).isEqualTo(123_456);
        assertThat(root.at("/frames/3/offer/selective_repeat").asBoolean()).isTrue();
        assertThat(root.at("/connections/0/extension/max_queue_bytes").asInt()).isEqualTo(5000);
        assertThat(root.at("/extension/feedback_packets").asInt()).isOne();
    }
}
