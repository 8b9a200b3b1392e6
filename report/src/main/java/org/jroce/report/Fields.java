package org.jroce.report;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.commons.text.WordUtils;
import org.jroce.core.address.Gid;
import org.jroce.core.cm.Mad;
import org.jroce.core.units.Units;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.ExtensionOffer;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Framing;
import org.jroce.core.wire.HopRecord;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Ipv4;
import org.jroce.core.wire.Ipv6;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.PauseFrame;
import org.jroce.core.wire.SackEth;
import org.jroce.core.wire.Syndrome;
import org.jroce.core.wire.TrafficClass;
import org.jroce.core.wire.TransitHeaders;
import org.jroce.core.wire.Udp;

/** Walks through a frame from its first byte to its last, and names each field. */
public final class Fields {
    public static final int DUMP_LINE_BYTES = 16;

    private static final int SHOWN_BYTES = 8;
    private static final int WIDTH = 80;

    private final Frame frame;
    private final List<Field> fields = new ArrayList<>();
    private String header = "";
    private int at;

    private Fields(Frame frame) {
        this.frame = frame;
    }

    /** @param icrc what is to be said of the ICRC */
    public static List<Field> of(Packet packet, String icrc) {
        Fields fields = new Fields(packet.frame());
        fields.addEthernet();
        fields.addNetwork(packet);
        fields.addBth(packet);
        if (packet.isExtended()) {
            fields.addJeth(packet.jeth());
        }
        fields.addExtensions(packet);
        fields.addRest(packet, icrc);
        return fields.fields;
    }

    public static List<Field> of(Frame frame, PauseFrame pause) {
        Fields fields = new Fields(frame);
        fields.addEthernet();
        fields.header("PFC").add("opcode", 2, "pause by priority").add("priorities", 2, "a bit for each");
        for (int priority = 0; priority < TrafficClass.PRIORITIES; priority++) {
            boolean isNamed = (pause.priorities() >> priority & 1) != 0;
            fields.add("time " + priority, 2, isNamed ? pause.quanta(priority) + " times 512 bit times" : "");
        }
        return fields.fields;
    }

    /** In 80 columns. */
    public static String asText(List<Field> fields) {
        return asText(fields, field -> "");
    }

    /** In 80 columns, with each field's offset in the first. */
    public static String asTextWithOffsets(List<Field> fields) {
        return asText(fields, field -> String.format("%4d  ", field.offset()));
    }

    private static String asText(List<Field> fields, Function<Field, String> margin) {
        StringJoiner text = new StringJoiner("\n");
        String last = "";
        for (Field field : fields) {
            String header = field.header().equals(last) ? "" : field.header();
            String start =
                    String.format("  %s%-9s %-15s %-18s ", margin.apply(field), header, field.name(), field.hex());
            String newLine = "\n" + " ".repeat(start.length());
            text.add((start + WordUtils.wrap(field.meaning(), WIDTH - start.length(), newLine, true)).stripTrailing());
            last = field.header();
        }
        return text.toString();
    }

    /** Every byte of the frame, 16 to a line, behind its offset. */
    public static String asHexDump(Frame frame) {
        byte[] bytes = frame.toBytes();
        StringJoiner text = new StringJoiner("\n");
        for (int offset = 0; offset < bytes.length; offset += DUMP_LINE_BYTES) {
            int end = Math.min(bytes.length, offset + DUMP_LINE_BYTES);
            text.add(String.format("  %4d  ", offset)
                    + HexFormat.ofDelimiter(" ").formatHex(bytes, offset, end));
        }
        return text.toString();
    }

    private void addEthernet() {
        Ethernet ethernet = new TransitHeaders().locate(frame).ethernet();
        header("Ethernet").add("destination", 6, ethernet.destination()).add("source", 6, ethernet.source());
        if (ethernet.isTagged()) {
            add("tag", 4, "VLAN " + ethernet.vlanId() + ", priority " + ethernet.vlanPriority());
        }
        String type = switch (ethernet.type()) {
            case Ethernet.TYPE_IPV4 -> "IPv4";
            case Ethernet.TYPE_IPV6 -> "IPv6";
            case Ethernet.TYPE_ROCE_V1 -> "RoCEv1";
            default -> "MAC control";
        };
        add("type", 2, type);
    }

    private void addNetwork(Packet packet) {
        boolean isVersionOne = packet.framing() == Framing.ROCE_V1;
        String trafficClass = TrafficClass.describe(packet.trafficClass());
        if (packet.isIpv4()) {
            Ipv4 ip = packet.ipv4();
            header("IPv4").add("version", 1, "4, with no options").add("traffic class", 1, trafficClass);
            add("total length", 2, ip.totalLength())
                    .add("ID", 2, ip.id())
                    .add("flags", 2, "")
                    .add("TTL", 1, ip.ttl());
            add("protocol", 1, "UDP").add("checksum", 2, ip.hasValidChecksum() ? "right" : "wrong");
        } else {
            Ipv6 ip = packet.ipv6();
            header(isVersionOne ? "GRH" : "IPv6")
                    .add("traffic class", 4, trafficClass + ", flow label " + ip.flowLabel());
            add("payload length", 2, ip.payloadLength())
                    .add("next header", 1, isVersionOne ? "BTH" : "UDP")
                    .add("hop limit", 1, ip.hopLimit());
        }
        int addressBytes = packet.isIpv4() ? Integer.BYTES : Gid.LENGTH;
        add("source", addressBytes, packet.source()).add("destination", addressBytes, packet.destination());
        if (!isVersionOne) {
            Udp udp = packet.udp();
            header("UDP")
                    .add("source port", 2, udp.sourcePort())
                    .add("destination", 2, udp.destinationPort() + ", which is RoCEv2");
            add("length", 2, udp.datagramLength()).add("checksum", 2, udp.checksum() == 0 ? "none" : "");
        }
    }

    private void addBth(Packet packet) {
        Bth bth = packet.bth();
        String flags = (bth.solicited() ? "solicited, " : "") + (bth.migReq() ? "MigReq, " : "") + "pad "
                + bth.padCount() + ", version " + bth.version();
        String hops = packet.isExtended() ? "hops passed: " + packet.jeth().hopsPassed() : "";
        header("BTH")
                .add("opcode", 1, packet.isExtended() ? "jroce's own: a JETH follows" : packet.opcode())
                .add("flags", 1, flags);
        add("P_Key", 2, bth.isInDefaultPartition() ? "the default partition" : "")
                .add("congestion", 1, bth.becn() ? ("BECN " + hops).strip() : hops);
        add("destination QP", 3, bth.destinationQp())
                .add("AckReq", 1, bth.ackRequest() ? "yes" : "no")
                .add("PSN", 3, bth.psn());
    }

    private void addJeth(Jeth jeth) {
        boolean isFeedback = jeth.opcode() == Opcode.FEEDBACK;
        header("JETH").add("opcode", 1, jeth.opcode()).add("flags", 1, ExtensionText.flags(jeth));
        add("attempt", 1, jeth.attempt() + (jeth.attempt() == 0 ? ", the first sending" : ", a resend"));
        add("hop records", 1, jeth.hopRecords());
        add("sequence", 4, Integer.toUnsignedString(jeth.sequence()) + (isFeedback ? ", of the packet answered" : ""));
        for (int index = 0; index < jeth.hopRecords(); index++) {
            header("Hop " + (index + 1));
            if (index < jeth.filledHops()) {
                HopRecord hop = jeth.hop(index);
                add("time", 4, Integer.toUnsignedString(hop.timeNs()) + " ns");
                add("sent", 4, Integer.toUnsignedString(hop.sentBytes()) + " bytes");
                add("queue", 2, hop.queueBytes() + " bytes").add("rate", 2, Units.formatRate(hop.rateBps()));
            } else {
                add("record", HopRecord.LENGTH, "not filled in");
            }
        }
    }

    private void addSack(Packet packet) {
        SackEth sack = packet.sackEth();
        header("SACK").add("expected", 4, Integer.toUnsignedString(sack.expectedSequence()));
        add("arrived", 2, sack.arrivedPackets() + " packets").add("marked", 2, sack.markedPackets() + " of them");
        String ranges = SackRange.of(packet).stream().map(SackRange::toString).collect(Collectors.joining(", "));
        boolean isCut = frame.storedLength() < packet.payloadOffset() + packet.payloadLength();
        add(
                "bitmap",
                packet.payloadLength(),
                "has " + (ranges.isEmpty() ? "none" : ranges) + (isCut ? ", as far as it was captured" : ""));
    }

    private void addExtensions(Packet packet) {
        Opcode opcode = packet.opcode();
        if (opcode.has(Extension.DETH)) {
            header("DETH")
                    .add("Q_Key", 4, "")
                    .add("reserved", 1, "")
                    .add("source QP", 3, packet.deth().sourceQp());
        }
        if (opcode.has(Extension.XRCETH)) {
            header("XRCETH").add("reserved", 1, "").add("SRQ", 3, packet.srqNumber());
        }
        if (opcode.has(Extension.FETH)) {
            header("FETH")
                    .add("reserved", 3, "")
                    .add("flush type", 1, packet.feth().meaning());
        }
        if (opcode.has(Extension.RETH)) {
            header("RETH")
                    .add("address", 8, "")
                    .add("R_Key", 4, "")
                    .add("length", 4, packet.reth().dmaLength() + " in the whole message");
        }
        if (opcode.has(Extension.ATOMIC_ETH)) {
            header("AtomicETH").add("address", 8, "").add("R_Key", 4, "");
            add("swap or add", 8, packet.atomicEth().swapOrAdd())
                    .add("compare", 8, packet.atomicEth().compare());
        }
        if (opcode.has(Extension.AETH)) {
            Object msn = ExtensionOffer.isOffer(packet)
                    ? ExtensionOffer.describe(ExtensionOffer.flagsOf(packet))
                    : packet.aeth().msn();
            header("AETH")
                    .add("syndrome", 1, Syndrome.describe(packet.aeth().syndrome()))
                    .add("MSN", 3, msn);
        }
        if (opcode.has(Extension.ATOMIC_ACK_ETH)) {
            header("AtomicAck").add("original value", 8, packet.originalValue());
        }
        if (opcode.has(Extension.IMMEDIATE)) {
            header("ImmDt").add("immediate data", 4, Integer.toUnsignedLong(packet.immediate()));
        }
        if (opcode.has(Extension.IETH)) {
            header("IETH").add("R_Key", 4, "to be invalidated");
        }
        if (opcode.has(Extension.CNP_RESERVED)) {
            header("CNP").add("reserved", Extension.CNP_RESERVED.length(), "");
        }
    }

    private void addRest(Packet packet, String icrc) {
        Mad mad =
                packet.isWhole() && packet.bth().destinationQp() == Mad.QPN ? Mad.parse(packet.copyOfPayload()) : null;
        if (packet.opcode().has(Extension.SACK_ETH)) {
            addSack(packet);
        } else {
            header("Payload")
                    .add(
                            "data",
                            packet.payloadLength(),
                            mad == null ? packet.payloadLength() + " bytes" : mad.message());
        }
        add("pad", packet.bth().padCount(), "to a multiple of 4").header("ICRC").add("ICRC", Icrc.LENGTH, icrc);
    }

    private Fields header(String name) {
        header = name;
        return this;
    }

    private Fields add(String name, int bytes, Object meaning) {
        byte[] shown = new byte[Math.max(0, Math.min(Math.min(bytes, SHOWN_BYTES), frame.storedLength() - at))];
        if (shown.length > 0) {
            frame.bytes().getBytes(at, shown);
        }
        if (bytes > 0) {
            String hex = HexFormat.of().formatHex(shown) + (shown.length < bytes ? ".." : "");
            fields.add(new Field(header, name, at, bytes, hex, meaning.toString()));
        }
        at += bytes;
        return this;
    }
}
