package org.jroce.exercise.parts;

import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.zip.CRC32;
import org.jroce.core.fault.Action;
import org.jroce.core.link.ForwardingLink;
import org.jroce.core.link.Link;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Packet;
import org.jroce.exercise.Exercise;
import org.jroce.exercise.Exercise.GradedTest;
import org.jroce.exercise.TestBench;
import org.jroce.exercise.api.IcrcCalculator;
import org.jroce.learn.room.SwitchSetup;
import org.jroce.report.Field;
import org.jroce.report.Fields;
import org.jroce.report.PacketLine;
import org.jroce.verbs.Dcqcn;

/** The student's ICRC goes into each packet that A sends, and decides which packets A takes. */
final class IcrcExercise extends ForwardingLink {
    private static final String COVERS =
            "The ICRC covers every byte from the IP header to the pad, but for the fields that may change in flight.";
    private static final String MASKS =
            "Fields that may change in flight count as all ones: IPv4's traffic class, TTL and"
                    + " checksum; IPv6's traffic class,"
                    + " flow label and hop limit; UDP's checksum; and the fifth byte of the BTH, which has"
                    + " FECN and BECN.";
    private static final String PREFIX =
            "Eight bytes of ones come before the packet, in place of InfiniBand's local route header.";
    private static final String CRC =
            "The sum is Ethernet's CRC-32, with its final inversion, and with its bytes not swapped.";

    static final Exercise EXERCISE = new Exercise(
            "icrc",
            "The invariant CRC",
            "MyIcrc",
            IcrcCalculator.class,
            List.of(COVERS, MASKS, PREFIX, CRC, TestBench.DELIVERY_RULE),
            List.of(
                    new GradedTest("write", "A WRITE and its ACK, over IPv4", bench -> write(bench, 8)),
                    new GradedTest(
                            "sizes",
                            "Payloads from none to a full packet, with each length of pad",
                            bench -> write(bench, 0, 1, 2, 3, 2500)),
                    new GradedTest(
                            "router",
                            "A router lowers the TTL and marks packets, and a CNP comes back",
                            IcrcExercise::throughRouter),
                    new GradedTest("damage", "A bit of an ACK is flipped on the way", IcrcExercise::damage),
                    new GradedTest("ipv6", "A WRITE and its ACK, over IPv6", bench -> write(overIpv6(bench), 8, 2501)),
                    new GradedTest(
                            "ipv6-router", "The same router, over IPv6", bench -> throughRouter(overIpv6(bench)))),
            null);

    private static final int LRH_BYTES = 8;
    private static final Set<String> VARIANT_FIELDS =
            Set.of("traffic class", "TTL", "hop limit", "checksum", "congestion");

    private final TestBench bench;
    private final IcrcCalculator student;

    private IcrcExercise(Link port, TestBench bench) {
        super(port);
        this.bench = bench;
        this.student = bench.submission.newInstance(IcrcCalculator.class);
    }

    private static TestBench overIpv6(TestBench bench) {
        bench.setup.isIpv6 = true;
        return bench;
    }

    private static void open(TestBench bench) {
        bench.setup.linkOfA = port -> new IcrcExercise(port, bench);
        bench.open();
    }

    private static void write(TestBench bench, int... sizes) {
        open(bench);
        bench.write(sizes);
        bench.finish();
    }

    private static void throughRouter(TestBench bench) {
        bench.setup.device.congestionControl(Dcqcn.preset("paper"));
        bench.setup.switches = new SwitchSetup(1, 2.5e9, 0, SwitchSetup.markingAbove(1000), null);
        write(bench, 5000);
    }

    private static void damage(TestBench bench) {
        open(bench);
        bench.planForAck(Action.CORRUPT);
        bench.write(1500);
        bench.finish();
    }

    @Override
    public void commit(Frame frame) {
        Packet packet = parse(frame);
        frame.bytes().putInt(icrcOffsetOf(packet), judgedIcrcOf(packet), ByteOrder.LITTLE_ENDIAN);
        super.commit(frame);
    }

    @Override
    public int receive(Consumer<Frame> handler, int maxFrames) {
        return super.receive(
                frame -> {
                    Packet packet = parse(frame);
                    if (judgedIcrcOf(packet) == packet.icrc()) {
                        handler.accept(frame);
                    }
                },
                maxFrames);
    }

    private static Packet parse(Frame frame) {
        Packet packet = new Packet();
        packet.parse(frame);
        return packet;
    }

    private static int icrcOffsetOf(Packet packet) {
        return packet.payloadOffset() + packet.payloadLength() + packet.bth().padCount();
    }

    private static byte[] coveredBytesOf(Packet packet) {
        return Arrays.copyOfRange(packet.frame().toBytes(), Ethernet.LENGTH, icrcOffsetOf(packet));
    }

    private int judgedIcrcOf(Packet packet) {
        int given = student.icrc(coveredBytesOf(packet));
        int right = new Icrc().compute(packet);
        if (given != right) {
            String seen = String.format(
                    "For %s you gave 0x%08x, and not 0x%08x.", PacketLine.describe(packet, packet.psn()), given, right);
            List<Field> fields = Fields.of(packet, "").stream()
                    .filter(field -> !Set.of("Ethernet", "ICRC").contains(field.header()))
                    .toList();
            blameSum(packet, fields, given, right, seen);
            fields.forEach(field -> blameField(packet, field, given, seen));
            bench.require(false, CRC, seen + " It depends on the right bytes.");
        }
        return given;
    }

    /** Tries the usual mistakes. */
    private void blameSum(Packet packet, List<Field> fields, int given, int right, String seen) {
        bench.require(given != Integer.reverseBytes(right), CRC, seen + " Its bytes are swapped.");
        bench.require(given != ~right, CRC, seen + " Each of its bits is inverted.");
        byte[] ones = new byte[LRH_BYTES];
        Arrays.fill(ones, (byte) 0xFF);
        byte[] masked = masked(packet, fields, 0xFF);
        bench.require(given != crcOf(new byte[0], masked), PREFIX, seen + " Yours has nothing before the packet.");
        bench.require(
                given != crcOf(new byte[LRH_BYTES], masked), PREFIX, seen + " Yours has zeros before the packet.");
        bench.require(
                given != crcOf(ones, masked(packet, fields, 0)), MASKS, seen + " Yours counts those fields as zeros.");
    }

    private static byte[] masked(Packet packet, List<Field> fields, int filling) {
        byte[] bytes = coveredBytesOf(packet);
        int version = bytes[0] & 0xF0;
        for (Field field : fields) {
            if (VARIANT_FIELDS.contains(field.name())) {
                int start = field.offset() - Ethernet.LENGTH;
                Arrays.fill(bytes, start, start + field.lengthBytes(), (byte) filling);
            }
        }
        bytes[0] = (byte) (version | (bytes[0] & 0x0F));
        return bytes;
    }

    private static int crcOf(byte[] prefix, byte[] packet) {
        CRC32 crc = new CRC32();
        crc.update(prefix);
        crc.update(packet);
        return (int) crc.getValue();
    }

    /** Flips a bit in each byte of a field, to see whether the student's ICRC depends on it. */
    private void blameField(Packet packet, Field field, int given, String seen) {
        boolean isVariant = VARIANT_FIELDS.contains(field.name());
        // A student may read these to find the other fields.
        boolean givesLayout = field.name().equals("version") || field.name().endsWith("length");
        for (int at = field.offset();
                at < field.offset() + field.lengthBytes() && !givesLayout && bench.broken() == null;
                at++) {
            byte[] changed = coveredBytesOf(packet);
            changed[at - Ethernet.LENGTH] ^= 1;
            bench.require(
                    (student.icrc(changed) == given) == isVariant,
                    isVariant ? MASKS : COVERS,
                    seen + " Yours " + (isVariant ? "depends on" : "ignores") + " byte " + (at - Ethernet.LENGTH)
                            + ", which is in the field '" + field.name() + "' of " + field.header() + ".");
        }
    }
}
