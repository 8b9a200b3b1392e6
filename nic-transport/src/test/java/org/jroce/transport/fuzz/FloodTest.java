package org.jroce.transport.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.Collections;
import java.util.List;
import org.jroce.core.observe.Counter;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Syndrome;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A flood is counted by reason, and costs no memory, no output and no healthy QP. Many aim at that QP itself. */
class FloodTest {
    private static final int ROUNDS = 20;
    private static final int BURST = 1000;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private final Victim victim = new Victim(0, (byte) 0xA5);
    private final PrintStream out = System.out;
    private final PrintStream err = System.err;
    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();

    @BeforeEach
    void endFirstWorkAndCaptureOutput() {
        victim.pass(Time.SECOND_NS);
        for (FuzzedQp lane : FuzzedQp.EXPOSED) {
            victim.reconnect(lane);
        }
        victim.failures.clear();
        System.setOut(new PrintStream(printed));
        System.setErr(System.out);
    }

    @AfterEach
    void restoreOutput() {
        System.setOut(out);
        System.setErr(err);
    }

    /** The frame is a good WRITE until a bit of the byte at this index is flipped. */
    @ParameterizedTest
    @CsvSource({
        "RX_NOT_ROCE,12,false",
        "RX_TRUNCATED,16,false",
        "RX_MALFORMED,39,false",
        "RX_BAD_IP_CHECKSUM,22,false",
        "RX_ICRC_ENCAPSULATED,72,false",
        "RX_WRONG_ADDRESS,29,true",
        "RX_BAD_VERSION,43,true",
        "RX_BAD_PKEY,45,true",
        "RX_UNKNOWN_QP,47,true"
    })
    void ofDamagedFrames(Counter reason, int index, boolean repaired) {
        flood(flip(frame(FuzzedQp.BYSTANDER, Opcode.RC_WRITE_ONLY, 0, Area.BYSTANDERS), index, repaired), reason);
        assertThat(victim.failures).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "RX_WRONG_SERVICE,BYSTANDER,UC_WRITE_ONLY,0,BYSTANDERS",
        "STALE_RESPONSE,BYSTANDER,RC_READ_RESPONSE_ONLY,-100,BYSTANDERS",
        "OUT_OF_SEQUENCE,RC_IPV4,RC_WRITE_ONLY,100,OPEN",
        "DUPLICATE_REQUEST,RC_IPV4,RC_READ_REQUEST,-100,OPEN",
        "RESP_REMOTE_ACCESS_ERRORS,UC_IPV4_VLAN,UC_WRITE_ONLY,0,FOREIGN",
        "OUT_OF_BUFFER,UD_IPV4,UD_SEND_ONLY,0,OPEN"
    })
    void ofUnwelcomePackets(Counter reason, FuzzedQp lane, Opcode opcode, int psn, Area area) {
        flood(frame(lane, opcode, psn, area), reason);
        assertThat(victim.failures).isEmpty();
    }

    @Test
    void ofDatagramsWithAnotherKey() {
        flood(flip(frame(FuzzedQp.UD_IPV4, Opcode.UD_SEND_ONLY, 0, Area.OPEN), 54, true), Counter.RX_BAD_QKEY);
        assertThat(victim.failures).isEmpty();
    }

    @Test
    void ofTrespassesFailsTheirQpAndIsReportedOnce() {
        Frame trespass = frame(FuzzedQp.RC_IPV4, Opcode.RC_WRITE_ONLY, 0, Area.FOREIGN);
        victim.deliver(trespass);
        flood(trespass, Counter.RX_QP_NOT_READY);
        assertThat(victim.engine.counters().get(Counter.RESP_REMOTE_ACCESS_ERRORS))
                .isOne();
        assertThat(victim.failures).hasSize(1);
    }

    private void flood(Frame frame, Counter reason) {
        List<Frame> burst = Collections.nCopies(BURST, frame);
        // The first burst loads classes, and may draw a NAK.
        victim.requireWorkingBystander(burst);
        long countBefore = victim.engine.counters().get(reason);
        int sentBefore = victim.link.sent.size();
        long allocatedBytes = 0;
        for (int round = 0; round < ROUNDS; round++) {
            victim.link.arriving.addAll(burst);
            allocatedBytes -= THREADS.getCurrentThreadAllocatedBytes();
            victim.settle();
            allocatedBytes += THREADS.getCurrentThreadAllocatedBytes();
            victim.requireWorkingBystander(burst);
        }
        assertThat(victim.engine.counters().get(reason) - countBefore).isEqualTo(3L * ROUNDS * BURST);
        assertThat(allocatedBytes).as("bytes allocated, under one a frame").isLessThan(ROUNDS * BURST);
        assertThat(victim.link.sent.size() - sentBefore)
                .as("frames sent: the bystander's READs and ACKs alone")
                .isEqualTo(2 * ROUNDS);
        assertThat(printed.size()).as("bytes printed").isZero();
        victim.memory.requireIntact();
    }

    private Frame frame(FuzzedQp lane, Opcode opcode, int psn, Area area) {
        int payloadBytes = opcode == Opcode.RC_READ_REQUEST ? 0 : 8;
        Victim.Fields fields = new Victim.Fields(opcode, psn, payloadBytes, area, 64, 8, Syndrome.ACK);
        return Frame.of(victim.frame(lane, fields, false, true));
    }

    private static Frame flip(Frame frame, int index, boolean repaired) {
        frame.bytes().putByte(index, (byte) (frame.bytes().getByte(index) ^ 1));
        if (repaired) {
            Repair.checksums(frame);
        }
        return frame;
    }
}
