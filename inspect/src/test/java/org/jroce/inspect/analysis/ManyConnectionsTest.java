package org.jroce.inspect.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import org.jroce.core.wire.Psn;
import org.jroce.inspect.Captures;
import org.jroce.inspect.capture.CaptureReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Large captures are paired rightly, and with work that is in proportion to their size. */
class ManyConnectionsTest {
    private static final int QPS = 19_000;
    private static final int RESPONDERS = 0x10_0000;
    private static final int REQUESTERS = 0x20_0000;
    private static final long MOST_VISITS_PER_PACKET = 40;

    private static Analysis analyseWithLittleWork(Exchange exchange) throws InterruptedException {
        Analyser analyser = new Analyser((record, timeNs, packet, icrc, place) -> {}, null);
        Analysis analysis =
                analyser.finish(new CaptureReader("it", new ByteArrayInputStream(Captures.pcap(exchange.frames)))
                        .read(analyser, records -> true));
        assertThat(analyser.pairingVisits()).isLessThan(MOST_VISITS_PER_PACKET * exchange.frames.size());
        return analysis;
    }

    @Test
    void directionsThatNeverPair() throws InterruptedException {
        Exchange exchange = new Exchange();
        for (int i = 0; i < QPS / 2; i++) {
            exchange.send(RESPONDERS + i, i, i).ack(REQUESTERS + i, 0x80_0000 + i);
        }
        assertThat(analyseWithLittleWork(exchange).connections()).hasSize(QPS);
    }

    /** With the same PSNs only their order tells connections apart, so those are answered in order. */
    @ParameterizedTest
    @CsvSource({"800,7919", "2,7919", "0,1"})
    void allRequestsComeBeforeAnyAck(int psnsApart, int ackStride) throws InterruptedException {
        Exchange exchange = new Exchange();
        int firstPsn = Psn.MAX - 1000;
        for (int i = 0; i < QPS; i++) {
            exchange.send(RESPONDERS + i, firstPsn + i * psnsApart, firstPsn + i * psnsApart + 1);
        }
        for (int turn = 0; turn < QPS; turn++) {
            int i = turn * ackStride % QPS;
            exchange.ack(REQUESTERS + i, firstPsn + i * psnsApart + 1);
        }
        assertThat(analyseWithLittleWork(exchange).connections())
                .hasSize(QPS)
                .allMatch(each ->
                        each.requester().qp() - REQUESTERS == each.responder().qp() - RESPONDERS);
    }

    @Test
    void aFirstAckMayComeFarFromTheFirstRequest() {
        Exchange exchange = new Exchange().send(RESPONDERS, 0, 20_000);
        for (int i = 1; i < 100; i++) {
            exchange.send(RESPONDERS + i, 20_000 + i, 20_000 + i);
        }
        assertThat(exchange.ack(REQUESTERS, 19_990)
                        .analyse()
                        .connections()
                        .get(0)
                        .requester()
                        .qp())
                .isEqualTo(REQUESTERS);
    }

    @Test
    void theLimitOnConnectionsDoesNotKeepThoseWithinItFromTheirAcks() {
        Exchange exchange = new Exchange();
        for (int i = 0; i <= Connections.MAX_CONNECTIONS; i++) {
            exchange.send(RESPONDERS + i, i, i);
        }
        Analysis analysis = exchange.ack(REQUESTERS, 0).analyse();
        assertThat(analysis.connections().get(0).requester().qp()).isEqualTo(REQUESTERS);
        assertThat(analysis.findings()).map(Finding::packets).containsExactly(1L);
    }
}
