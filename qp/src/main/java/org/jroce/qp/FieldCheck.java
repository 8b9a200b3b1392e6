package org.jroce.qp;

import java.util.HexFormat;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntPredicate;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.wire.AtomicEth;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.ExtensionOffer;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Framing;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Ipv4;
import org.jroce.core.wire.Ipv6;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Position;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Service;
import org.jroce.core.wire.Syndrome;
import org.jroce.core.wire.Udp;
import org.jroce.report.IcrcHint;
import org.jspecify.annotations.Nullable;

/** Holds a frame's fields against the numbers of a QP, from the first byte on, and names the first that is wrong. */
final class FieldCheck {
    private static final int TYPE_ARP = 0x0806;
    private static final int MOST_LOST_PACKETS = 16;
    private static final int SHOWN_BYTES = 48;

    private final OwnQp own;
    private final Gid peer;
    private final QpNumbers theirs;
    private final int vlanId;
    private final IntPredicate isOldQpn;
    private final Packet packet = new Packet();
    private final Icrc icrc = new Icrc();
    private boolean hasSeenFirstPsn;
    private boolean hasSeenStart;
    private @Nullable String lastResponse;

    FieldCheck(OwnQp own, Gid peer, QpNumbers theirs, int vlanId, IntPredicate isOldQpn) {
        this.isOldQpn = isOldQpn;
        this.own = own;
        this.peer = peer;
        this.theirs = theirs;
        this.vlanId = vlanId;
    }

    /** Such as {@code an ACK for PSN 8}. */
    Optional<String> lastResponse() {
        return Optional.ofNullable(lastResponse);
    }

    /** Empty for a frame that is right, and for one that is plainly other traffic. */
    Optional<WrongField> of(Frame frame) {
        Packet.Shape shape = packet.parse(frame);
        if (frame.storedLength() < Ethernet.LENGTH + Ethernet.VLAN_TAG_LENGTH + Ipv4.LENGTH + Udp.LENGTH) {
            return Optional.empty();
        }
        int type = packet.ethernet().type();
        if (shape == Packet.Shape.NOT_ROCE) {
            return type == Ethernet.TYPE_IPV4 || type == Ethernet.TYPE_IPV6 ? otherIp() : otherType(frame, type);
        }
        if (!packet.source().equals(peer)
                && !packet.destination().equals(own.address())
                && !packet.ethernet().source().equals(theirs.mac())) {
            return Optional.empty();
        }
        if (shape == Packet.Shape.ROCE && isOldQpn.test(packet.bth().destinationQp())) {
            return Optional.empty();
        }
        return addresses()
                .or(() ->
                        shape == Packet.Shape.ROCE && packet.isWhole() ? Optional.empty() : Optional.of(lengths(frame)))
                .or(this::checksums)
                .or(this::baseTransportHeader)
                .or(this::sequenceNumber)
                .or(this::startOfMessage)
                .or(this::target)
                .or(this::payloadLength);
    }

    /** A simulator may hand over a preamble, or the bytes of each word in reverse. */
    private Optional<WrongField> otherType(Frame frame, int type) {
        byte[] bytes = frame.toBytes();
        return type == TYPE_ARP || type == Ethernet.TYPE_MAC_CONTROL
                ? Optional.empty()
                : Optional.of(new WrongField(
                        "EtherType",
                        String.format(
                                "0x%04x, which is not IP. The frame begins %s",
                                type, HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, SHOWN_BYTES))),
                        false));
    }

    private Optional<WrongField> otherIp() {
        byte[] bytes = packet.frame().toBytes();
        int ip = packet.ethernet().length();
        boolean isUdp = bytes[ip + (packet.isIpv4() ? 9 : 6)] == Udp.PROTOCOL;
        if (!isUdp || !packet.source().equals(peer) || !packet.destination().equals(own.address())) {
            return Optional.empty();
        }
        int port = packet.udp().destinationPort();
        boolean isPlain = !packet.isIpv4() || (bytes[ip] == 0x45 && port != Udp.ROCE_PORT);
        return Optional.of(
                isPlain
                        ? new WrongField(
                                "UDP destination port",
                                port + ", not " + Udp.ROCE_PORT + hint(port, Udp.ROCE_PORT, Short.BYTES),
                                port == Short.toUnsignedInt(Short.reverseBytes((short) Udp.ROCE_PORT)))
                        : new WrongField(
                                "IP header",
                                HexFormat.of().formatHex(bytes, ip, ip + Ipv4.LENGTH)
                                        + ". It must begin with 45, and be no fragment",
                                false));
    }

    private Optional<WrongField> addresses() {
        MacAddress mac = packet.ethernet().destination();
        if (!mac.equals(own.mac())) {
            return wrong(
                    "destination MAC address",
                    mac + ", not " + own.mac() + hint(mac.bits(), own.mac().bits(), MacAddress.LENGTH));
        }
        if (packet.ethernet().vlanId() != vlanId) {
            return wrong("VLAN", packet.ethernet().vlanId() + ", not " + vlanId + " (0 is none)");
        }
        if (packet.framing() == Framing.ROCE_V1) {
            return wrong("EtherType", "0x8915, which is RoCEv1");
        }
        return address("destination IP address", packet.destination(), own.address())
                .or(() -> address("source IP address", packet.source(), peer));
    }

    private static Optional<WrongField> address(String field, Gid seen, Gid right) {
        String hint = seen.isIpv4() && right.isIpv4()
                ? hint(Integer.toUnsignedLong(seen.ipv4()), Integer.toUnsignedLong(right.ipv4()), Integer.BYTES)
                : "";
        return seen.equals(right) ? Optional.empty() : wrong(field, seen + ", not " + right + hint);
    }

    private WrongField lengths(Frame frame) {
        int ipHeaderBytes = packet.isIpv4() ? Ipv4.LENGTH : Ipv6.LENGTH;
        int ipBytes = packet.isIpv4()
                ? packet.ipv4().totalLength()
                : Ipv6.LENGTH + packet.ipv6().payloadLength();
        int presentBytes = frame.storedLength() - packet.ethernet().length();
        if (ipBytes > presentBytes) {
            return new WrongField(
                    "IP length",
                    ipBytes + ", but the frame has only " + presentBytes + " bytes from the IP header on",
                    true);
        }
        int udpBytes = packet.udp().datagramLength();
        if (udpBytes != ipBytes - ipHeaderBytes) {
            return new WrongField(
                    "UDP length", udpBytes + ", but the IP length leaves " + (ipBytes - ipHeaderBytes), true);
        }
        return udpBytes % 4 == 0
                ? new WrongField(
                        "UDP length",
                        udpBytes + ", which is too short for the opcode's headers, the pad and the ICRC",
                        true)
                : new WrongField(
                        "pad",
                        "the UDP length is " + udpBytes + ". The payload must be padded to a multiple of 4 bytes",
                        true);
    }

    private Optional<WrongField> checksums() {
        if (packet.isIpv4() && !packet.ipv4().hasValidChecksum()) {
            Packet right = packet.copy();
            right.seal(packet.ipv4().id(), icrc);
            return differs("IP checksum", packet.ipv4().checksum(), right.ipv4().checksum(), Short.BYTES);
        }
        return icrc.isValid(packet)
                ? Optional.empty()
                : wrong(
                        "ICRC",
                        String.format(
                                "the bytes are %08x, not %08x: %s",
                                Integer.reverseBytes(packet.icrc()),
                                Integer.reverseBytes(icrc.compute(packet)),
                                IcrcHint.of(packet)));
    }

    private Optional<WrongField> baseTransportHeader() {
        Bth bth = packet.bth();
        Opcode opcode = packet.opcode();
        if (bth.destinationQp() != own.qpn() && Objects.equals(theirs.qpn(), bth.destinationQp())) {
            return wrong(
                    "destination QP",
                    String.format("0x%06x, not 0x%06x. That is the peer's own number", bth.destinationQp(), own.qpn()));
        }
        return differs("destination QP", bth.destinationQp(), own.qpn(), 3)
                .or(() -> differs("transport version", bth.version(), 0, 1))
                .or(() -> bth.isInDefaultPartition()
                        ? Optional.empty()
                        : differs("P_Key", bth.pkey(), Bth.DEFAULT_PKEY, Short.BYTES))
                .or(() -> opcode.operation().isNotification()
                                || (opcode.service() == own.service() && opcode.operation() != Operation.UNSUPPORTED)
                        ? Optional.empty()
                        : wrong(
                                "opcode",
                                String.format(
                                        "0x%02x (%s), which this %s QP does not take",
                                        bth.opcode(), opcode, own.service())));
    }

    /** Only the first request can be judged from its numbers. What follows depends on what was lost. */
    private Optional<WrongField> sequenceNumber() {
        Opcode opcode = packet.opcode();
        if (ExtensionOffer.isOffer(packet)) {
            return Optional.empty();
        }
        if (opcode.operation().isResponse()) {
            lastResponse = (opcode == Opcode.RC_ACKNOWLEDGE
                            ? Syndrome.describe(packet.aeth().syndrome())
                            : opcode) + " for PSN " + packet.psn();
            return Optional.empty();
        }
        Integer firstPsn = theirs.psn();
        if (opcode.service() != Service.RC || hasSeenFirstPsn || firstPsn == null) {
            return Optional.empty();
        }
        hasSeenFirstPsn = packet.psn() == firstPsn;
        if (packet.isSelective()) {
            return Optional.empty(); // It may have overtaken the first request.
        }
        int ahead = Psn.distance(firstPsn, packet.psn());
        return differs("first PSN", packet.psn(), firstPsn, 3)
                .map(wrong -> ahead < 0 || ahead > MOST_LOST_PACKETS
                        ? wrong
                        : new WrongField(
                                wrong.field(), wrong.problem() + ". Or the packets before it were lost", true));
    }

    private Optional<WrongField> startOfMessage() {
        Opcode opcode = packet.opcode();
        if (opcode.operation().isNotification() || opcode.operation().isResponse()) {
            return Optional.empty();
        }
        hasSeenStart |= opcode.position().startsMessage();
        return hasSeenStart || packet.isSelective()
                ? Optional.empty()
                : wrong("opcode", opcode + ", but no message has begun");
    }

    private Optional<WrongField> target() {
        Opcode opcode = packet.opcode();
        if (opcode.has(Extension.DETH)) {
            return differs("Q_Key", packet.deth().qkey(), own.qkey());
        }
        if (opcode.has(Extension.ATOMIC_ETH)) {
            return range(packet.atomicEth().rkey(), packet.atomicEth().virtualAddress(), AtomicEth.WORD_BYTES);
        }
        return opcode.has(Extension.RETH) && packet.reth().dmaLength() != 0
                ? range(
                        packet.reth().rkey(),
                        packet.reth().virtualAddress(),
                        packet.reth().dmaLength())
                : Optional.empty();
    }

    private Optional<WrongField> range(int rkey, long address, long lengthBytes) {
        OwnQp.OwnRegion region = own.region();
        long offset = address - region.va();
        if (rkey != region.rkey()) {
            return differs("R_Key", rkey, region.rkey());
        }
        if (offset < 0 || offset >= region.sizeBytes()) {
            return wrong(
                    "virtual address",
                    String.format(
                            "0x%x, and the region is %d bytes at 0x%x%s",
                            address, region.sizeBytes(), region.va(), hint(address, region.va(), Long.BYTES)));
        }
        return lengthBytes > region.sizeBytes() - offset
                ? wrong(
                        "DMA length",
                        String.format(
                                "%d bytes at 0x%x, and the region ends %d bytes after that address",
                                lengthBytes, address, region.sizeBytes() - offset))
                : Optional.empty();
    }

    private Optional<WrongField> payloadLength() {
        if (packet.isExtended() && packet.jeth().has(Jeth.TRIMMED)) {
            return Optional.empty();
        }
        int bytes = packet.payloadLength();
        Opcode opcode = packet.opcode();
        if (opcode.position().endsMessage() ? bytes > own.pathMtuBytes() : bytes != own.pathMtuBytes()) {
            return wrong(
                    "payload length", bytes + " bytes in " + opcode + ", and the path MTU is " + own.pathMtuBytes());
        }
        boolean isWholeWrite = opcode.operation() == Operation.WRITE && opcode.position() == Position.ONLY;
        return isWholeWrite && packet.reth().dmaLength() != bytes
                ? wrong(
                        "DMA length",
                        packet.reth().dmaLength() + ", but the payload has " + bytes + " bytes and a pad count of "
                                + packet.bth().padCount())
                : Optional.empty();
    }

    private static Optional<WrongField> differs(String field, int seenKey, int rightKey) {
        return differs(field, Integer.toUnsignedLong(seenKey), Integer.toUnsignedLong(rightKey), Integer.BYTES);
    }

    private static Optional<WrongField> differs(String field, long seen, long right, int bytes) {
        String form = "0x%0" + 2 * bytes + "x";
        return seen == right
                ? Optional.empty()
                : wrong(field, String.format(form + ", not " + form, seen, right) + hint(seen, right, bytes));
    }

    private static String hint(long seen, long right, int bytes) {
        if (seen == Long.reverseBytes(right) >>> (Long.SIZE - Byte.SIZE * bytes)) {
            return ". Its bytes are in reverse order";
        }
        return bytes == Long.BYTES && seen == Long.rotateLeft(right, Integer.SIZE) ? ". Its halves are swapped" : "";
    }

    private static Optional<WrongField> wrong(String field, String problem) {
        return Optional.of(new WrongField(field, problem, true));
    }
}
