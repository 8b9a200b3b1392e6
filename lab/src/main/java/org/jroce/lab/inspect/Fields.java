package org.jroce.lab.inspect;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import org.apache.commons.lang3.StringUtils;
import org.jroce.core.cm.Mad;
import org.jroce.core.wire.AtomicEth;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.Framing;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Reth;
import org.jroce.core.wire.Syndrome;
import org.jroce.core.wire.TrafficClass;
import org.jroce.core.wire.Udp;
import org.jroce.lab.capture.CaptureReader;
import org.jroce.lab.capture.IcrcState;

/** One packet, field by field. */
public final class Fields {
    private static final int SHOWN_PAYLOAD_BYTES = 32;

    private final StringJoiner lines = new StringJoiner("\n");

    private Fields() {}

    /** @throws IllegalArgumentException if the capture has no RoCE packet in a frame of this number */
    public static String ofFrame(CaptureReader reader, long frame) throws InterruptedException {
        List<String> packets = new ArrayList<>();
        CaptureReader.Totals totals = reader.read(
                (record, packet, icrc) -> {
                    if (record.number() == frame) {
                        packets.add(of(frame, packet, icrc));
                    }
                },
                records -> records < frame);
        if (packets.isEmpty()) {
            throw new IllegalArgumentException(
                    totals.records() == frame
                            ? "frame " + frame + " is not a RoCE packet"
                            : Objects.requireNonNullElse(
                                    totals.warning(), "the capture has only " + totals.records() + " frames"));
        }
        return String.join("\n\n", packets);
    }

    public static String of(long frame, Packet packet, IcrcState icrc) {
        Fields fields = new Fields();
        fields.lines.add("Frame " + frame + ", " + packet.frame().wireLength() + " bytes");
        fields.addEnvelope(packet);
        fields.addBth(packet);
        fields.addExtensions(packet);
        fields.addRest(packet, icrc);
        return fields.lines.toString();
    }

    private void addEnvelope(Packet packet) {
        Ethernet ethernet = packet.ethernet();
        header("Ethernet").add("destination", ethernet.destination()).add("source", ethernet.source());
        if (ethernet.isTagged()) {
            add("VLAN", ethernet.vlanId()).add("priority", ethernet.vlanPriority());
        }
        hex("type", ethernet.type(), 4);
        header(packet.isIpv4() ? "IPv4" : packet.framing() == Framing.ROCE_V1 ? "GRH" : "IPv6")
                .add("source", packet.source())
                .add("destination", packet.destination())
                .add("traffic class", TrafficClass.describe(packet.trafficClass()));
        if (packet.isIpv4()) {
            add("total length", packet.ipv4().totalLength())
                    .add("ID", packet.ipv4().id())
                    .add("TTL", packet.ipv4().ttl());
            add("checksum", packet.ipv4().hasValidChecksum() ? "right" : "wrong");
        } else {
            hex("flow label", packet.ipv6().flowLabel(), 5)
                    .add("payload length", packet.ipv6().payloadLength())
                    .add("hop limit", packet.ipv6().hopLimit());
        }
        if (packet.framing() != Framing.ROCE_V1) {
            Udp udp = packet.udp();
            header("UDP").add("source port", udp.sourcePort()).add("destination port", udp.destinationPort());
            add("length", udp.datagramLength()).hex("checksum", udp.checksum(), 4);
        }
    }

    private void addBth(Packet packet) {
        Bth bth = packet.bth();
        header("BTH").add("opcode", String.format("0x%02x %s", bth.opcode(), packet.opcode()));
        add("solicited event", bth.solicited())
                .add("MigReq", bth.migReq())
                .add("pad count", bth.padCount())
                .add("version", bth.version());
        hex("P_Key", bth.pkey(), 4).add("BECN", bth.becn()).hex("destination QP", bth.destinationQp(), 6);
        add("AckReq", bth.ackRequest()).add("PSN", bth.psn());
    }

    private void addExtensions(Packet packet) {
        Opcode opcode = packet.opcode();
        if (opcode.has(Extension.DETH)) {
            header("DETH")
                    .hex("Q_Key", Integer.toUnsignedLong(packet.deth().qkey()), 8)
                    .hex("source QP", packet.deth().sourceQp(), 6);
        }
        if (opcode.has(Extension.RETH)) {
            Reth reth = packet.reth();
            header("RETH")
                    .hex("virtual address", reth.virtualAddress(), 16)
                    .hex("R_Key", Integer.toUnsignedLong(reth.rkey()), 8)
                    .add("DMA length", reth.dmaLength());
        }
        if (opcode.has(Extension.ATOMIC_ETH)) {
            AtomicEth atomic = packet.atomicEth();
            header("AtomicETH")
                    .hex("virtual address", atomic.virtualAddress(), 16)
                    .hex("R_Key", Integer.toUnsignedLong(atomic.rkey()), 8);
            hex("swap or add", atomic.swapOrAdd(), 16).hex("compare", atomic.compare(), 16);
        }
        if (opcode.has(Extension.AETH)) {
            int syndrome = packet.aeth().syndrome();
            header("AETH")
                    .add("syndrome", String.format("0x%02x %s", syndrome, Syndrome.describe(syndrome)))
                    .add("MSN", packet.aeth().msn());
        }
        if (opcode.has(Extension.ATOMIC_ACK_ETH)) {
            header("AtomicAckETH").hex("original value", packet.originalValue(), 16);
        }
        if (opcode.has(Extension.IMMEDIATE)) {
            header("ImmDt").hex("immediate data", Integer.toUnsignedLong(packet.immediate()), 8);
        }
    }

    private void addRest(Packet packet, IcrcState icrc) {
        header("Payload").add("length", packet.payloadLength());
        if (icrc == IcrcState.TRUNCATED) {
            header("ICRC").add("state", "truncated. Any field beyond the snap length shows as 0");
            return;
        }
        byte[] payload = packet.copyOfPayload();
        Mad mad = packet.bth().destinationQp() == Mad.QPN ? Mad.parse(payload) : null;
        if (mad != null) {
            add("RDMA CM", mad.message());
        } else if (payload.length > 0) {
            add(
                    "starts with",
                    HexFormat.ofDelimiter(" ").formatHex(payload, 0, Math.min(payload.length, SHOWN_PAYLOAD_BYTES)));
        }
        header("ICRC")
                .hex("carried", Integer.toUnsignedLong(packet.icrc()), 8)
                .hex("computed", Integer.toUnsignedLong(new Icrc().compute(packet)), 8);
        add("state", icrc == IcrcState.OK ? "ok" : "bad: " + IcrcHint.of(packet));
    }

    private Fields header(String name) {
        lines.add(name);
        return this;
    }

    private Fields add(String name, Object value) {
        lines.add(String.format("  %-17s %s", name, value instanceof Boolean set ? (set ? "1" : "0") : value));
        return this;
    }

    private Fields hex(String name, long value, int digits) {
        return add(name, "0x" + StringUtils.leftPad(Long.toHexString(value), digits, '0'));
    }
}
