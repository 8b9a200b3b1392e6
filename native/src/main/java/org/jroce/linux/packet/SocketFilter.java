package org.jroce.linux.packet;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jroce.core.cm.Mad;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Ipv4;
import org.jroce.core.wire.Ipv6;
import org.jroce.core.wire.Udp;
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

    /** Loading from here gives the kernel's opinion of whom the frame is for. */
    private static final int PACKET_TYPE = -0x1000 + 4;

    private static final int PACKET_HOST = 0;
    private static final int PACKET_MULTICAST = 2;
    private static final int ETHER_TYPE = 12;
    private static final int ALL_BITS = -1;

    private record Test(int load, int offset, int mask, int value) {}

    private record Instruction(int code, int skipIfFalse, int operand) {}

    private SocketFilter() {}

    static void dropAll(Descriptor socket) {
        attach(socket, List.of());
    }

    /** Passes pause frames, and RoCE packets for this host and for a QP of one block or the connection manager. */
    static void passRoce(Descriptor socket, QpnBlock block) {
        List<List<Test>> alternatives = new ArrayList<>(roceFor(QpnBlock.MASK, block.firstQpn()));
        alternatives.addAll(roceFor(Bth.MAX_QPN, Mad.QPN));
        alternatives.add(List.of(
                new Test(LOAD_HALF, ETHER_TYPE, ALL_BITS, Ethernet.TYPE_MAC_CONTROL),
                new Test(LOAD_WORD, PACKET_TYPE, ALL_BITS, PACKET_MULTICAST)));
        attach(socket, alternatives);
    }

    private static List<List<Test>> roceFor(int qpnMask, int qpn) {
        int ip = Ethernet.LENGTH;
        IntFunction<Test> qpAt = bthOffset -> new Test(LOAD_WORD, bthOffset + 4, qpnMask, qpn);
        return List.of(
                roce(
                        Ethernet.TYPE_IPV4,
                        new Test(LOAD_BYTE, ip + 9, ALL_BITS, Udp.PROTOCOL),
                        new Test(LOAD_HALF, ip + Ipv4.LENGTH + 2, ALL_BITS, Udp.ROCE_PORT),
                        qpAt.apply(ip + Ipv4.LENGTH + Udp.LENGTH)),
                roce(
                        Ethernet.TYPE_IPV6,
                        new Test(LOAD_BYTE, ip + 6, ALL_BITS, Udp.PROTOCOL),
                        new Test(LOAD_HALF, ip + Ipv6.LENGTH + 2, ALL_BITS, Udp.ROCE_PORT),
                        qpAt.apply(ip + Ipv6.LENGTH + Udp.LENGTH)),
                roce(Ethernet.TYPE_ROCE_V1, qpAt.apply(ip + Ipv6.LENGTH)));
    }

    private static List<Test> roce(int etherType, Test... headerTests) {
        List<Test> tests = new ArrayList<>();
        tests.add(new Test(LOAD_HALF, ETHER_TYPE, ALL_BITS, etherType));
        tests.addAll(List.of(headerTests));
        tests.add(new Test(LOAD_WORD, PACKET_TYPE, ALL_BITS, PACKET_HOST));
        return tests;
    }

    /** A frame passes if it meets all the tests of any one alternative. */
    private static void attach(Descriptor socket, List<List<Test>> alternatives) {
        List<Instruction> program = new ArrayList<>();
        for (List<Test> tests : alternatives) {
            for (int i = 0; i < tests.size(); i++) {
                Test test = tests.get(i);
                int restOfAlternative = 3 * (tests.size() - 1 - i) + 1;
                program.add(new Instruction(test.load, 0, test.offset));
                program.add(new Instruction(AND, 0, test.mask));
                program.add(new Instruction(JUMP_IF_EQUAL, restOfAlternative, test.value));
            }
            program.add(new Instruction(RETURN, 0, Integer.MAX_VALUE));
        }
        program.add(new Instruction(RETURN, 0, 0));

        Struct code = new Struct(8 * program.size()); // struct sock_filter[]
        for (int i = 0; i < program.size(); i++) {
            code.putShort(8 * i, (short) program.get(i).code);
            code.putByte(8 * i + 3, (byte) program.get(i).skipIfFalse);
            code.putInt(8 * i + 4, program.get(i).operand);
        }
        Struct header = new Struct(16); // struct sock_fprog
        header.putShort(0, (short) program.size());
        header.putLong(8, code.address());
        socket.set(LibC.SOL_SOCKET, SO_ATTACH_FILTER, header, "attach a socket filter");
        Reference.reachabilityFence(code);
    }
}
