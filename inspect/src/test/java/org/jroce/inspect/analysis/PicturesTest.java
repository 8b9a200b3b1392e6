package org.jroce.inspect.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.jroce.core.address.MacAddress;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.PauseFrame;
import org.jroce.core.wire.Syndrome;
import org.jroce.inspect.Captures;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.junit.jupiter.api.Test;

/** What the HTML page draws of a capture. */
class PicturesTest {
    private static final int RESPONDER = 0x10_0000;
    private static final int REQUESTER = 0x20_0000;

    private final Exchange exchange = new Exchange();

    private Document page() {
        return Captures.page(Captures.pcap(exchange.frames));
    }

    private void pause(int quanta) {
        Frame frame = Frame.of(new byte[PauseFrame.LENGTH]);
        PauseFrame pause = new PauseFrame();
        pause.layOut(frame, new MacAddress(9));
        pause.quanta(3, quanta);
        exchange.frames.add(frame.toBytes());
    }

    private static Element target(Element link) {
        return link.ownerDocument().expectFirst(link.attr("href"));
    }

    private static List<String> keys(Document page, String section) {
        return page.select(section + " .key").eachText();
    }

    @Test
    void everyNakOfALongCaptureIsInThePlotAndInALadder() {
        for (int psn = 5000; psn < 5000 + 22 * 900; psn += 900) {
            exchange.send(RESPONDER, psn, psn + 899).nak(REQUESTER, psn + 890).send(RESPONDER, psn + 890, psn + 899);
        }
        Document page = page();
        assertThat(page.select("circle.nak")).hasSize(22);
        assertThat(page.expectFirst("circle.nak").text()).isEqualTo("NAK in frame 901, relative PSN +890");
        assertThat(keys(page, "#connection-0"))
                .containsExactly("request: 19,800", "response: 22", "resent: 220", "NAK: 22", "start of a resend: 22");
        assertThat(page.select(".findings a[href^=#frame]"))
                .hasSize(44)
                .map(link -> target(link).select(".arrow").text().replaceAll("\\d+", "N") + " "
                        + target(link).className())
                .containsOnly("NAK N msn=N left notable", "SEND_ONLY N NB (resent) right resent");
        assertThat(page.select("#connection-0 text").eachText())
                .contains("Relative PSN, counted from PSN 5000", "+5,000", "+15,000")
                .contains("Time in ms after the first frame", "50", "200");
        assertThat(page.select(".excerpt .note").eachText()).containsOnly("Relative PSNs, counted from PSN 5000.");
        assertThat(page.select("figure:has(table) > figcaption")).hasSameSizeAs(page.select("table"));
    }

    @Test
    void aStormOfEventsIsMergedAndHidesNoLoneOne() {
        exchange.send(RESPONDER, 0, 0).nak(REQUESTER, 0).send(RESPONDER, 0, 30_000);
        IntStream.range(0, 70_000).forEach(i -> exchange.nak(REQUESTER, 30_000));
        Document page = page();
        assertThat(keys(page, "#connection-0")).contains("NAK: 70,001");
        assertThat(page.select("path.events.nak").eachAttr("d")).hasSize(2).allMatch(steps -> steps.startsWith("M0,"));
        assertThat(page.text()).contains("ladders round faults end after 6,000 arrows");
        assertThat(page.outerHtml().length()).isLessThan(2_000_000);
    }

    @Test
    void theFirstMarkAndTheFirstPauseLeadToALadderOfTheirConnection() {
        exchange.send(RESPONDER, 0, 99).ack(REQUESTER, 99).send(RESPONDER + 1, 7000, 7099);
        exchange.add(Exchange.A_TO_B, Opcode.RC_SEND_ONLY, RESPONDER + 1, 7100, Packet::markCongestion);
        exchange.cnps(REQUESTER + 1, 1).send(RESPONDER + 1, 7101, 7199);
        exchange.numbered(Exchange.A_TO_B, Opcode.RC_SEND_ONLY, RESPONDER + 1, 7200, 8, packet -> {});
        pause(100);
        pause(0);
        Document page = Captures.page(Captures.pcap(exchange.ack(REQUESTER + 1, 7200).frames));

        assertThat(page.select(".findings li").eachText())
                .hasSize(2)
                .allMatch(
                        text -> text.endsWith("connection 1, from 198.18.0.1 QP 0x200001 to 198.18.0.2 QP 0x100001."));
        assertThat(page.select(".findings a"))
                .map(link -> target(link)
                        .closest("#connection-1 details[open]")
                        .select(":is(.notable, .congestion, .pause) .arrow")
                        .eachText())
                .containsExactly(
                        List.of("SEND_ONLY 100 0B CE", "CNP"),
                        List.of("PAUSE priority 3 from 00:00:00:00:00:09", "RESUME priority 3 from 00:00:00:00:00:09"));
        assertThat(page.select("li.left:contains(PAUSE)")).hasSize(1);
        assertThat(keys(page, "#events")).containsExactly("CE mark: 1", "CNP: 1", "pause: 1", "resume: 1");
    }

    @Test
    void aCnpLongBeforeTheFirstAckIsDrawnWithItsConnection() {
        exchange.send(RESPONDER, 0, 0).cnps(REQUESTER, 1).send(RESPONDER, 1, RecentFrames.MAX_HELD);
        exchange.ack(REQUESTER, RecentFrames.MAX_HELD);
        assertThat(keys(page(), "#connection-0")).contains("CNP: 1");
    }

    @Test
    void framesOfNoConnectionHaveLaddersToo() {
        pause(100);
        exchange.cnps(REQUESTER, 1);
        Document page = page();
        assertThat(target(page.expectFirst(".findings a")).text()).contains("PAUSE");
        assertThat(page.select("#no-connection .arrow").eachText()).hasSize(2).contains("CNP");
        assertThat(Captures.page(Captures.overCm())
                        .select("#no-connection .arrow")
                        .eachText())
                .startsWith("CM REQ", "CM REP", "CM RTU");
    }

    @Test
    void pastTheLimitConnectionsWithEventsArePreferred() {
        for (int i = 0; i < 130; i++) {
            exchange.send(RESPONDER + i, 1000 * i, 1000 * i + 1).ack(REQUESTER + i, 1000 * i);
        }
        exchange.send(RESPONDER, 2, RecentFrames.MAX_HELD).nak(REQUESTER + 120, 120_001);
        Document page = page();
        assertThat(page.select("section[id^=connection-]:has(.psns):has(.ladder)"))
                .hasSize(100);
        assertThat(page.select("#connection-120 circle.nak")).hasSize(1);
        assertThat(page.select("#connection-120").text()).contains("lack its first 3 packets");
        assertThat(page.select("#pictures").text())
                .contains("leaves out 30: 99 to 119, 121 to 129.", "destqp == 0x200063 or", "destqp == 0x100063");
    }

    @Test
    void aTimeoutAndAnRnrNakAreMarkedAtTheirOwnFrames() {
        exchange.send(RESPONDER, 0, 49).ack(REQUESTER, 47).send(RESPONDER, 48, 99);
        exchange.add(
                Exchange.B_TO_A,
                Opcode.RC_ACKNOWLEDGE,
                REQUESTER,
                99,
                packet -> packet.aeth().write(Syndrome.rnrNak(1), 0));
        assertThat(page().select("circle").eachText())
                .containsExactly("RNR NAK in frame 104, relative PSN +99", "timeout in frame 52, relative PSN +48");
    }

    @Test
    void aTimeoutThatShowsOnlyAtTheEndIsStillInThePlot() {
        exchange.send(RESPONDER, 0, 2).ack(REQUESTER, 0).send(RESPONDER, 1, 1);
        exchange.send(RESPONDER + 1, 90_000, 90_000 + RecentFrames.MAX_HELD);
        assertThat(page().select("#connection-0 circle").eachText())
                .containsExactly("timeout in frame 5, relative PSN +1");
    }

    @Test
    void aLatePacketIsNotDrawnAsResent() {
        Document page = Captures.page(Captures.pcap(exchange.send(RESPONDER, 0, 3)
                .send(RESPONDER, 5, 7)
                .send(RESPONDER, 4, 4)
                .send(RESPONDER, 8, 9)
                .frames));
        assertThat(page.select(".resent")).isEmpty();
        assertThat(page.select(":is(.notable, .congestion, .pause) .arrow").eachText())
                .containsExactly("SEND_ONLY 5 0B (after a gap)", "SEND_ONLY 4 0B (late)");
    }

    @Test
    void resendsOfEveryKindLookResent() {
        assertThat(Captures.page(Captures.of(true, "drop,in,psn=13"))
                        .select("li.resent .arrow")
                        .eachText())
                .anyMatch(text -> text.startsWith("READ 13 "))
                .anyMatch(text -> text.matches("RESPONSE_\\w+ 13 .*"));
        assertThat(Captures.page(Captures.selective(false, "drop,psn=70"))
                        .select("li.resent .arrow")
                        .eachText())
                .isNotEmpty()
                .allMatch(text -> text.contains("attempt="));
        assertThat(Captures.page(Captures.of(false, "corrupt,psn=70")).select("circle.bad_icrc"))
                .hasSize(1);
    }
}
