package org.jroce.core.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.observe.Counter;
import org.jroce.core.wire.Envelope;
import org.jroce.core.wire.ExtensionOffer;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.PauseFrame;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.TrafficClass;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Packets are written as their PSNs, counted from a first one just below the wrap. */
class FaultTest {
    private static final int FIRST_PSN = Psn.MAX - 2;
    private static final Route ROUTE =
            Route.roceV2(new MacAddress(1), new MacAddress(2), Gid.ofIpv4(0xC612_0001), Gid.ofIpv4(0xC612_0002));

    private final List<String> passed = new ArrayList<>();
    private FaultInjector injector;
    private long nowNs;

    private void plant(String... faults) {
        injector = new FaultInjector(Stream.of(faults).map(Fault::parse).toList(), () -> nowNs);
    }

    private static Frame packet(Hop hop, Opcode opcode, int qpn, int psn) {
        Frame frame = Frame.of(new byte[Frame.MAX_BYTES]);
        Envelope envelope =
                new Envelope(hop == Hop.SENT ? ROUTE : ROUTE.reversed(), TrafficClass.of(26, TrafficClass.ECT_0), 1);
        new Packet()
                .layOut(frame, envelope, opcode, qpn, Psn.add(FIRST_PSN, psn), 0)
                .seal(0, new Icrc());
        return frame;
    }

    private void pass(Hop hop, Opcode opcode, int qpn, int psn) {
        Frame frame = packet(hop, opcode, qpn, psn);
        note(frame, injector.admit(frame, hop));
    }

    private void note(Frame frame, boolean goesOn) {
        if (goesOn) {
            passed.add(describe(frame));
        }
        injector.release(nowNs, pending -> passed.add((pending.goesBack() ? "back:" : "") + describe(pending.frame())));
        nowNs += 1000;
    }

    private static String describe(Frame frame) {
        PauseFrame pause = new PauseFrame();
        Packet packet = new Packet();
        if (packet.parse(frame) != Packet.Shape.ROCE) {
            return pause.parse(frame) ? pause.toString() : "junk";
        }
        String name = packet.opcode() == Opcode.CNP
                ? "CNP to " + packet.destination() + " QP " + packet.bth().destinationQp()
                : (packet.opcode() == Opcode.RC_ACKNOWLEDGE ? "A" : "") + Psn.distance(FIRST_PSN, packet.psn());
        return name + (new Icrc().isValid(packet) ? "" : "!") + (packet.isCongestionMarked() ? "CE" : "");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            drop,psn=3                   | 0 1 2 4 5 3 4 5
            Drop: PSN = 3                | 0 1 2 4 5 3 4 5
            drop,psn=3,round=2           | 0 1 2 3 4 5 4 5
            drop,psn=3-4,round=all       | 0 1 2 5 5
            drop,round=2                 | 0 1 2 3 4 5
            drop,every=4                 | 0 1 2 4 5 3 5
            drop,every=2,count=2         | 0 2 4 5 3 4 5
            drop,in                      | 0 1 2 3 4 5 3 4 5
            drop,op=send                 | 0 1 2 3 4 5 3 4 5
            drop,op=write_only,psn=1-    | 0 3 4 5
            drop,op=0x0a,qp=1            | 0 1 2 3 4 5 3 4 5
            drop,qp=0x20,psn=0           | 1 2 3 4 5 3 4 5
            duplicate,psn=1              | 0 1 1 2 3 4 5 3 4 5
            reorder,psn=1                | 0 2 1 3 4 5 3 4 5
            reorder=3,psn=1              | 0 2 3 4 1 5 3 4 5
            delay=2 us,psn=0             | 1 2 0 3 4 5 3 4 5
            corrupt,psn=5                | 0 1 2 3 4 5! 3 4 5
            mark,psn=2                   | 0 1 2CE 3 4 5 3 4 5
            """)
    void aFaultStrikesExactlyItsPackets(String fault, String expected) {
        plant(fault);
        IntStream.of(0, 1, 2, 3, 4, 5, 3, 4, 5).forEach(psn -> pass(Hop.SENT, Opcode.RC_WRITE_ONLY, 0x20, psn));
        assertThat(String.join(" ", passed)).isEqualTo(expected);
    }

    @Test
    void anAckHasTheConnectionAndThePsnsOfItsRequests() {
        plant("drop,in,op=ack,qp=1,psn=2");
        IntStream.of(0, 1, 2).forEach(psn -> pass(Hop.SENT, Opcode.RC_WRITE_ONLY, 0x20, psn));
        IntStream.of(500, 501, 502).forEach(psn -> pass(Hop.SENT, Opcode.RC_WRITE_ONLY, 0x21, psn));
        passed.clear();
        pass(Hop.RECEIVED, Opcode.RC_ACKNOWLEDGE, 0x11, 502);
        pass(Hop.RECEIVED, Opcode.RC_ACKNOWLEDGE, 0x10, 2);
        pass(Hop.RECEIVED, Opcode.RC_ACKNOWLEDGE, 0x11, 502);
        assertThat(passed).containsExactly("A2", "A502");
    }

    @Test
    void aCnpAndAPauseGoBackToTheSender() {
        plant("cnp,op=write,count=1", "pause=100,psn=1");
        pass(Hop.SENT, Opcode.RC_WRITE_ONLY, 0x20, 0);
        pass(Hop.RECEIVED, Opcode.RC_ACKNOWLEDGE, 0x10, 0);
        pass(Hop.SENT, Opcode.RC_WRITE_ONLY, 0x20, 1);
        assertThat(passed)
                .containsExactly(
                        "0", "A0", "1", "back:CNP to 198.18.0.1 QP 16", "back:PFC pause priority 3 for 100 quanta");
    }

    @Test
    void newFaultsReplaceTheOldOnesAndADelayedPacketStillGoes() {
        plant("delay=2us");
        pass(Hop.SENT, Opcode.RC_WRITE_ONLY, 0x20, 0);
        injector.setFaults(List.of(Fault.parse("mark")));
        pass(Hop.SENT, Opcode.RC_WRITE_ONLY, 0x20, 1);
        injector.setFaults(List.of());
        pass(Hop.SENT, Opcode.RC_WRITE_ONLY, 0x20, 2);
        assertThat(passed).containsExactly("1CE", "2", "0");
    }

    @ParameterizedTest
    @CsvSource({"NONE,1", "DROP,0", "DUPLICATE,2", "MARK,1", "CORRUPT,1", "REORDER,1"})
    void aPauseFrameCanBeDroppedOrDuplicatedButNotChanged(Action action, int copies) {
        plant();
        Frame frame = Frame.of(new byte[PauseFrame.LENGTH]);
        new PauseFrame().layOut(frame, new MacAddress(1));
        byte[] before = frame.toBytes();
        note(frame, injector.apply(action, 0, frame, Hop.SENT));
        assertThat(passed).hasSize(copies);
        assertThat(frame.toBytes()).isEqualTo(before);
    }

    @Test
    void randomDropsAndMarksMakeNoGarbage() {
        plant("mark,p=10%", "drop,op=write,p=10%,seed=2");
        Frame frame = packet(Hop.SENT, Opcode.RC_WRITE_ONLY, 0x20, 0);
        injector.admit(frame, Hop.SENT);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        int packets = 100_000;
        long bytesBefore = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < packets; i++) {
            injector.admit(frame, Hop.SENT);
        }
        assertThat(threads.getCurrentThreadAllocatedBytes() - bytesBefore)
                .as("bytes allocated, under one a packet")
                .isLessThan(packets);
        assertThat(injector.counters().get(Counter.FAULT_DROPS)).isBetween(9_500L, 10_500L);
    }

    /** PSN 1 is overtaken by 2 and then resent, and the first sending of 3 never gets here. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            drop,psn=0             | write0
            drop,psn=1             | write1
            drop,psn=1,round=2     | write1again
            drop,psn=3             | ''
            drop,psn=3,round=2     | write3again
            drop,qp=1              | ''
            drop,op=data           | write0 write2 write1 write1again write3again
            drop,op=0x0a,psn=2     | write2
            drop,op=feedback       | feedback
            drop,op=offer          | offer
            drop,op=ack            | ''
            """)
    void theExtensionsPacketsAreToldApart(String fault, String expected) {
        plant(fault);
        Map<String, Frame> frames = new LinkedHashMap<>();
        frames.put("offer", extended(Opcode.RC_ACKNOWLEDGE, 5000, offer -> ExtensionOffer.write(offer, 0)));
        frames.put("feedback", extended(Opcode.FEEDBACK, 9000, feedback -> feedback.extend(0, true)));
        for (String name : List.of("write0", "write2", "write1", "write1again", "write3again")) {
            int psn = name.charAt("write".length()) - '0';
            int attempt = name.endsWith("again") ? 1 : 0;
            frames.put(
                    name,
                    extended(
                            Opcode.RC_WRITE_ONLY,
                            psn,
                            write -> write.extend(0, true).number(psn, attempt, Jeth.SELECTIVE)));
        }
        frames.values().removeIf(frame -> injector.admit(frame, Hop.SENT));
        assertThat(String.join(" ", frames.keySet())).isEqualTo(expected);
    }

    private static Frame extended(Opcode opcode, int psn, Consumer<Packet> change) {
        Frame frame = Frame.of(new byte[Frame.ROOM_BYTES]);
        Envelope envelope = new Envelope(ROUTE, TrafficClass.ECT_0, 1);
        Packet packet = new Packet().layOut(frame, envelope, opcode, 0x20, Psn.add(FIRST_PSN, psn), 0);
        change.accept(packet);
        packet.seal(0, new Icrc());
        return frame;
    }

    @Test
    void anOfferDoesNotMatchItsQpToAnotherConnection() {
        plant("drop,in,op=ack,qp=1");
        pass(Hop.SENT, Opcode.RC_WRITE_ONLY, 0x20, 0);
        Frame offer = packet(Hop.RECEIVED, Opcode.RC_ACKNOWLEDGE, 0x31, 999);
        Packet packet = new Packet();
        packet.parse(offer);
        ExtensionOffer.write(packet, ExtensionOffer.SELECTIVE);
        assertThat(injector.admit(offer, Hop.RECEIVED)).isTrue();
        pass(Hop.SENT, Opcode.RC_WRITE_ONLY, 0x21, 1000);
        pass(Hop.RECEIVED, Opcode.RC_ACKNOWLEDGE, 0x31, 1000);
        pass(Hop.RECEIVED, Opcode.RC_ACKNOWLEDGE, 0x30, 0);
        assertThat(passed).containsExactly("0", "1000", "A0");
    }

    @Test
    void aSeedRepeatsItsChoice() {
        List<List<String>> runs = Stream.of(7, 7, 8)
                .map(seed -> {
                    plant("drop,p=10%,seed=" + seed);
                    passed.clear();
                    IntStream.range(0, 2000).forEach(psn -> pass(Hop.SENT, Opcode.RC_WRITE_ONLY, 0x20, psn));
                    return List.copyOf(passed);
                })
                .toList();
        assertThat(runs.get(0))
                .hasSizeBetween(1750, 1850)
                .isEqualTo(runs.get(1))
                .isNotEqualTo(runs.get(2));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            none             | unknown word 'none'
            psn=5            | needs exactly one of drop,
            drop,mark        | needs exactly one
            dorp             | unknown word 'dorp'
            drop=5           | takes no value
            delay            | is not a time
            delay=2          | is not a time
            drop,p=5         | bad 'p'
            drop,p=1         | write 1% or 100%
            drop,psn=9-5     | bad 'psn'
            drop,round=0     | from 1 up
            drop,op=writ     | is not one of data, send
            drop,in,out      | two faults
            drop,psn=1,psn=2 | twice
            """)
    void aMistakeIsNamed(String fault, String message) {
        assertThatThrownBy(() -> Fault.parse(fault)).hasMessageContaining(message);
    }
}
