package org.jroce.linux.packet;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jroce.core.address.Gid;
import org.jroce.core.cm.Mad;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Ipv4;
import org.jroce.core.wire.Ipv6;
import org.jroce.core.wire.Udp;
import org.jroce.core.wire.Vlan;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;

/** Classic BPF programs, which let the kernel drop a frame before it costs us anything. */
final class SocketFilter {
    private static final int SO_ATTACH_FILTER = 26;

    private static final int LOAD_WORD = 0x20;
    private static final int LOAD_HALF = 0x28;
    private static final int LOAD_BYTE = 0x30;
    private static final int AND = 0x54;
    private static final int JUMP_IF_EQUAL = 0x15;
    private static final int RETURN = 0x06;

    // Loading from these gives what the kernel knows of the frame: whom it is for, where it came in, and its tag.
    private static final int PACKET_TYPE = -0x1000 + 4;
    private static final int INTERFACE_INDEX = -0x1000 + 8;
    private static final int VLAN_TAG = -0x1000 + 44;
    private static final int VLAN_TAG_PRESENT = -0x1000 + 48;

    /** A jump reaches 255 instructions, so no condition may have many more values than this. */
    private static final int MAX_VALUES = 64;

    static final int MAX_CHOSEN_QPNS = MAX_VALUES - 1;

    private static final int PACKET_HOST = 0;
    private static final int PACKET_MULTICAST = 2;
    private static final int ETHER_TYPE = 12;
    private static final int ALL_BITS = -1;

    /** It is met by any of its values. */
    private record Condition(int load, int offset, int mask, List<Integer> values) {
        Condition(int load, int offset, int value) {
            this(load, offset, ALL_BITS, List.of(value));
        }

        Condition(int offset, Stream<Integer> words) {
            this(LOAD_WORD, offset, ALL_BITS, words.limit(MAX_VALUES).toList());
        }

        int instructions() {
            return 2 + values.size();
        }
    }

    private record Instruction(int code, int skipIfTrue, int skipIfFalse, int operand) {}

    private SocketFilter() {}

    static void dropAll(Descriptor socket) {
        attach(socket, List.of());
    }

    /**
     * Passes pause frames, multicast RoCE packets, and RoCE packets for this host and for a QP of one block, a chosen
     * one or the connection manager. Of the frames that come in by the other ports, it passes those for this
     * interface's IPv4 addresses.
     */
    static void passRoce(
            Descriptor socket,
            QpnBlock block,
            List<Integer> chosenQpns,
            HostInterface own,
            List<HostInterface> otherPorts) {
        Condition onOwnPort = new Condition(LOAD_WORD, INTERFACE_INDEX, own.wireIndex());
        Condition forThisHost = new Condition(LOAD_WORD, PACKET_TYPE, PACKET_HOST);
        // A VLAN interface may have another MAC address than its parent, which takes its frames for another host's.
        Condition macHigh = new Condition(LOAD_HALF, 0, (int) (own.mac().bits() >>> Integer.SIZE));
        Condition macLow = new Condition(LOAD_WORD, Short.BYTES, (int) own.mac().bits());
        List<Condition> here = own.vlanId() == 0
                ? List.of(onOwnPort, forThisHost)
                : both(onVlan(own.vlanId()), List.of(onOwnPort, macHigh, macLow));
        Condition onOtherPort =
                new Condition(INTERFACE_INDEX, otherPorts.stream().map(HostInterface::wireIndex));
        Condition toOwnAddress = new Condition(
                Ethernet.LENGTH + 16,
                own.addresses().stream().filter(Gid::isIpv4).map(Gid::ipv4));
        List<Condition> elsewhere = both(onVlan(own.vlanId()), List.of(forThisHost, onOtherPort, toOwnAddress));
        List<Integer> singleQpns =
                Stream.concat(Stream.of(Mad.QPN), chosenQpns.stream()).toList();
        List<List<Condition>> alternatives = new ArrayList<>();
        for (List<List<Condition>> framings :
                List.of(roceFor(QpnBlock.MASK, List.of(block.firstQpn())), roceFor(Bth.MAX_QPN, singleQpns))) {
            framings.forEach(framing -> alternatives.add(both(framing, here)));
            if (!otherPorts.isEmpty()) {
                alternatives.add(both(framings.get(0), elsewhere));
            }
        }
        List<Condition> multicast = List.of(new Condition(LOAD_WORD, PACKET_TYPE, PACKET_MULTICAST), onOwnPort);
        roceFor(Bth.MAX_QPN, List.of(Bth.MULTICAST_QPN))
                .forEach(framing -> alternatives.add(both(framing, both(multicast, onVlan(own.vlanId())))));
        alternatives.add(both(List.of(new Condition(LOAD_HALF, ETHER_TYPE, Ethernet.TYPE_MAC_CONTROL)), multicast));
        attach(socket, alternatives);
    }

    /** Passes the ARP and ICMPv6 of one VLAN. */
    static void passNeighbourMessages(Descriptor socket, int vlanId) {
        Condition arp = new Condition(LOAD_HALF, ETHER_TYPE, NeighbourMessage.TYPE_ARP);
        Condition ipv6 = new Condition(LOAD_HALF, ETHER_TYPE, Ethernet.TYPE_IPV6);
        Condition icmp = new Condition(LOAD_BYTE, Ethernet.LENGTH + 6, NeighbourMessage.ICMPV6);
        attach(socket, List.of(both(List.of(arp), onVlan(vlanId)), both(List.of(ipv6, icmp), onVlan(vlanId))));
    }

    /** IPv4 comes first. */
    private static List<List<Condition>> roceFor(int qpnMask, List<Integer> qpns) {
        int ip = Ethernet.LENGTH;
        IntFunction<Condition> qpAt = bthOffset -> new Condition(LOAD_WORD, bthOffset + 4, qpnMask, qpns);
        return List.of(
                List.of(
                        new Condition(LOAD_HALF, ETHER_TYPE, Ethernet.TYPE_IPV4),
                        new Condition(LOAD_BYTE, ip + 9, Udp.PROTOCOL),
                        new Condition(LOAD_HALF, ip + Ipv4.LENGTH + 2, Udp.ROCE_PORT),
                        qpAt.apply(ip + Ipv4.LENGTH + Udp.LENGTH)),
                List.of(
                        new Condition(LOAD_HALF, ETHER_TYPE, Ethernet.TYPE_IPV6),
                        new Condition(LOAD_BYTE, ip + 6, Udp.PROTOCOL),
                        new Condition(LOAD_HALF, ip + Ipv6.LENGTH + 2, Udp.ROCE_PORT),
                        qpAt.apply(ip + Ipv6.LENGTH + Udp.LENGTH)),
                List.of(new Condition(LOAD_HALF, ETHER_TYPE, Ethernet.TYPE_ROCE_V1), qpAt.apply(ip + Ipv6.LENGTH)));
    }

    /** For id 0 there is nothing to test, since a QP checks its own VLAN. */
    private static List<Condition> onVlan(int id) {
        return id == 0
                ? List.of()
                : List.of(
                        new Condition(LOAD_WORD, VLAN_TAG_PRESENT, 1),
                        new Condition(LOAD_WORD, VLAN_TAG, Vlan.ID_MASK, List.of(id)));
    }

    private static List<Condition> both(List<Condition> first, List<Condition> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    /** A frame passes if it meets all the conditions of any one alternative. */
    private static void attach(Descriptor socket, List<List<Condition>> alternatives) {
        List<Instruction> program = new ArrayList<>();
        for (List<Condition> conditions : alternatives) {
            if (conditions.stream().noneMatch(condition -> condition.values.isEmpty())) {
                compile(conditions, program);
            }
        }
        program.add(new Instruction(RETURN, 0, 0, 0));

        Struct code = new Struct(8 * program.size()); // struct sock_filter[]
        for (int i = 0; i < program.size(); i++) {
            code.putShort(8 * i, (short) program.get(i).code);
            code.putByte(8 * i + 2, (byte) program.get(i).skipIfTrue);
            code.putByte(8 * i + 3, (byte) program.get(i).skipIfFalse);
            code.putInt(8 * i + 4, program.get(i).operand);
        }
        Struct header = new Struct(16); // struct sock_fprog
        header.putShort(0, (short) program.size());
        header.putLong(8, code.address());
        socket.set(LibC.SOL_SOCKET, SO_ATTACH_FILTER, header, "attach a socket filter");
        Reference.reachabilityFence(code);
    }

    private static void compile(List<Condition> conditions, List<Instruction> program) {
        int restOfAlternative =
                conditions.stream().mapToInt(Condition::instructions).sum() + 1;
        for (Condition condition : conditions) {
            restOfAlternative -= condition.instructions();
            program.add(new Instruction(condition.load, 0, 0, condition.offset));
            program.add(new Instruction(AND, 0, 0, condition.mask));
            for (int left = condition.values.size() - 1; left >= 0; left--) {
                program.add(new Instruction(
                        JUMP_IF_EQUAL, left, left == 0 ? restOfAlternative : 0, condition.values.get(left)));
            }
        }
        program.add(new Instruction(RETURN, 0, 0, Integer.MAX_VALUE));
    }
}
