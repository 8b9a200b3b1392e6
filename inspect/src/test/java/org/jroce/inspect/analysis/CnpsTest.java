package org.jroce.inspect.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jroce.inspect.analysis.Exchange.A_TO_B;
import static org.jroce.inspect.analysis.Exchange.B_TO_A;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jroce.core.wire.Opcode;
import org.jroce.inspect.Captures;
import org.jroce.learn.StudentChoices;
import org.jroce.learn.lessons.Lessons;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A CNP counts at the connection that it slows, whenever that becomes known. */
class CnpsTest {
    private static List<Long> cnpsOf(Exchange exchange) {
        return exchange.analyse().connections().stream()
                .map(ConnectionResult::cnps)
                .toList();
    }

    @Test
    void thoseBeforeTheFirstAckCountWithTheirGaps() {
        Analysis analysis = new Exchange()
                .send(0x21, 0, 3)
                .cnps(0x11, 3)
                .ack(0x11, 3)
                .cnps(0x11, 7)
                .analyse();
        assertThat(analysis.cnps()).isEqualTo(10);
        assertThat(analysis.connections().get(0).cnps()).isEqualTo(10);
        assertThat(analysis.connections().get(0).cnpInterval())
                .isEqualTo(new ConnectionResult.Times(9, 10, 100_000.0 / 9 / 1e3, 20));
    }

    @Test
    void eachGoesToItsOwnConnectionEvenBeforeItsFirstRequest() {
        Exchange exchange = new Exchange().send(0x21, 0, 3).cnps(0x12, 2).cnps(0x11, 5);
        assertThat(cnpsOf(exchange.send(0x22, 900, 903).ack(0x12, 903).ack(0x11, 3)))
                .containsExactly(5L, 2L);
    }

    @Test
    void withoutAnyAckTheOnlyCandidateGetsThemAndOneOfTwoDoesNot() {
        Exchange unreliable = new Exchange().add(A_TO_B, Opcode.UC_SEND_ONLY, 0x21, 0, packet -> {});
        assertThat(cnpsOf(unreliable.cnps(0x11, 4))).containsExactly(4L);
        assertThat(cnpsOf(unreliable.send(0x22, 0, 0))).containsExactly(0L, 0L);
    }

    @Test
    void aDatagramNamesItsSender() {
        Exchange exchange = new Exchange()
                .add(
                        A_TO_B,
                        Opcode.UD_SEND_ONLY,
                        0x21,
                        0,
                        packet -> packet.deth().write(1, 0x11))
                .add(
                        A_TO_B,
                        Opcode.UD_SEND_ONLY,
                        0x22,
                        0,
                        packet -> packet.deth().write(1, 0x12));
        assertThat(cnpsOf(exchange.cnps(0x11, 1).cnps(0x12, 2))).containsExactly(1L, 2L);
    }

    @Test
    void rdmaCmNamesItToo(@TempDir Path folder) throws IOException, InterruptedException {
        Path file = folder.resolve("cm.pcap");
        Lessons.named("cm").capture(file, StudentChoices.NONE);
        ConnectionResult connected =
                Captures.analyse(Files.readAllBytes(file)).connections().get(0);
        Exchange exchange = new Exchange();
        exchange.frames.addAll(Captures.framesOf(Files.readAllBytes(file)).subList(0, 3));

        exchange.send(0x99, 0, 0).send(connected.responder().qp(), 0, 0);

        assertThat(cnpsOf(exchange.cnps(connected.requester().qp(), 3))).containsExactly(0L, 3L);
    }

    @Test
    void withTrafficBothWaysTheyGoToTheDirectionThatCarriesTheQpsData() {
        Exchange sends = new Exchange().send(0x21, 0, 3).add(B_TO_A, Opcode.RC_SEND_ONLY, 0x11, 700, packet -> {});
        assertThat(cnpsOf(sends.cnps(0x11, 2).ack(0x11, 3))).containsExactly(2L, 0L);

        Exchange reads = new Exchange()
                .add(A_TO_B, Opcode.RC_READ_REQUEST, 0x21, 0, packet -> {})
                .add(B_TO_A, Opcode.RC_READ_REQUEST, 0x11, 700, packet -> {})
                .add(B_TO_A, Opcode.RC_READ_RESPONSE_ONLY, 0x11, 0, packet -> {});
        assertThat(cnpsOf(reads.cnps(0x11, 2))).containsExactly(0L, 2L);
    }
}
