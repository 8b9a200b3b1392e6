package org.jroce.linux.xdp;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Ipv4;
import org.jroce.core.wire.Ipv6;
import org.jroce.core.wire.Udp;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.packet.QpnBlock;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Struct;

/**
 * The instructions of the XDP program. It gives a RoCEv2 packet for this interface to the socket that the map has for
 * the packet's block of QP numbers and its receive queue. Every other frame goes on to the kernel.
 */
final class XdpFilter {
    static final int MAX_QUEUES = 8;
    static final int MAP_ENTRIES = (Bth.MAX_QPN / QpnBlock.SIZE + 1) * MAX_QUEUES;

    /** Frames for any further addresses go on to the kernel. */
    private static final int MAX_ADDRESSES = 64;

    // Opcodes of RFC 9669. Those that do not say REGISTER take a constant.
    private static final int LOAD_WORD = 0x61;
    private static final int LOAD_HALF = 0x69;
    private static final int LOAD_BYTE = 0x71;
    private static final int LOAD_WIDE_CONSTANT = 0x18;
    private static final int MOVE = 0xB7;
    private static final int MOVE_REGISTER = 0xBF;
    private static final int ADD = 0x07;
    private static final int ADD_REGISTER = 0x0F;
    private static final int MULTIPLY = 0x27;
    private static final int AND = 0x57;
    private static final int TO_BIG_ENDIAN = 0xDC;
    private static final int JUMP_IF_NOT_EQUAL = 0x55;
    private static final int JUMP_IF_LESS = 0xA5;
    private static final int JUMP_IF_GREATER_REGISTER = 0x2D;
    private static final int CALL = 0x85;
    private static final int EXIT = 0x95;

    // Registers. A call takes its arguments from 1 on.
    private static final int RESULT = 0;
    private static final int CONTEXT = 1;
    private static final int MAP = 1;
    private static final int VALUE = 2;
    private static final int ACTION_WITHOUT_SOCKET = 3;
    private static final int FRAME = 6;
    private static final int FRAME_END = 7;
    private static final int QUEUE = 8;

    private static final int BPF_PSEUDO_MAP_FD = 1;
    private static final int BPF_FUNC_REDIRECT_MAP = 51;
    private static final int XDP_PASS = 2;

    /** Sixteen bits of the headers, which must have this value under the mask. */
    private record HeaderField(int offset, int mask, int value) {
        HeaderField(int offset, int value) {
            this(offset, 0xFFFF, value);
        }
    }

    private record EbpfInstruction(int opcode, int destination, int source, int offset, int constant) {}

    private final List<EbpfInstruction> program = new ArrayList<>();
    private final Descriptor map;

    private XdpFilter(Descriptor map) {
        this.map = map;
    }

    static int mapKey(int firstQpn, int queue) {
        return firstQpn / QpnBlock.SIZE * MAX_QUEUES + queue;
    }

    static Struct assemble(HostInterface own, Descriptor map, boolean isNative) {
        XdpFilter filter = new XdpFilter(map);
        filter.add(LOAD_WORD, FRAME, CONTEXT, 0, 0); // From struct xdp_md.
        filter.add(LOAD_WORD, FRAME_END, CONTEXT, 4, 0);
        filter.add(LOAD_WORD, QUEUE, CONTEXT, 16, 0);
        filter.add(JUMP_IF_LESS, QUEUE, 0, 2, MAX_QUEUES);
        filter.pass();
        for (Gid address : own.addresses().stream().limit(MAX_ADDRESSES).toList()) {
            int udp = Ethernet.LENGTH + (address.isIpv4() ? Ipv4.LENGTH : Ipv6.LENGTH);
            List<HeaderField> fields = ethernetAndIp(own.mac(), address);
            fields.add(new HeaderField(udp + 2, Udp.ROCE_PORT));
            if (!isNative) {
                // A generic program also sees GSO batches, which only a packet socket can cut. They have a checksum.
                fields.add(new HeaderField(udp + 6, 0));
            }
            filter.redirectIf(fields, udp + Udp.LENGTH);
        }
        filter.pass();
        return filter.encode();
    }

    private static List<HeaderField> ethernetAndIp(MacAddress mac, Gid address) {
        int ip = Ethernet.LENGTH;
        List<HeaderField> fields = new ArrayList<>(fieldsOf(0, mac.toBytes()));
        fields.add(new HeaderField(ip - Short.BYTES, address.isIpv4() ? Ethernet.TYPE_IPV4 : Ethernet.TYPE_IPV6));
        if (address.isIpv4()) {
            fields.add(new HeaderField(ip, 0xFF00, 0x4500)); // No options.
            fields.add(new HeaderField(ip + 6, 0x3FFF, 0)); // Not a fragment.
            fields.add(new HeaderField(ip + 8, 0x00FF, Udp.PROTOCOL));
        } else {
            fields.add(new HeaderField(ip + 6, 0xFF00, Udp.PROTOCOL << Byte.SIZE));
        }
        fields.addAll(fieldsOf(
                ip + (address.isIpv4() ? 16 : 24), address.toInetAddress().getAddress()));
        return fields;
    }

    private static List<HeaderField> fieldsOf(int offset, byte[] bytes) {
        List<HeaderField> fields = new ArrayList<>();
        for (int i = 0; i < bytes.length; i += Short.BYTES) {
            fields.add(new HeaderField(offset + i, ByteBuffer.wrap(bytes).getChar(i)));
        }
        return fields;
    }

    /** A frame that fails a test jumps to what is added next. */
    private void redirectIf(List<HeaderField> fields, int bth) {
        List<Integer> jumps = new ArrayList<>();
        add(MOVE_REGISTER, VALUE, FRAME, 0, 0);
        add(ADD, VALUE, 0, 0, bth + Bth.LENGTH);
        jumps.add(add(JUMP_IF_GREATER_REGISTER, VALUE, FRAME_END, 0, 0));
        for (HeaderField field : fields) {
            add(LOAD_HALF, VALUE, FRAME, field.offset, 0);
            add(TO_BIG_ENDIAN, VALUE, 0, 0, Short.SIZE);
            add(AND, VALUE, 0, 0, field.mask);
            jumps.add(add(JUMP_IF_NOT_EQUAL, VALUE, 0, 0, field.value));
        }
        add(LOAD_BYTE, VALUE, FRAME, bth + 5, 0); // The first byte of the destination QP is its block.
        add(MULTIPLY, VALUE, 0, 0, MAX_QUEUES);
        add(ADD_REGISTER, VALUE, QUEUE, 0, 0);
        add(LOAD_WIDE_CONSTANT, MAP, BPF_PSEUDO_MAP_FD, 0, map.fd());
        add(0, 0, 0, 0, 0); // The constant's upper half.
        add(MOVE, ACTION_WITHOUT_SOCKET, 0, 0, XDP_PASS);
        add(CALL, 0, 0, 0, BPF_FUNC_REDIRECT_MAP);
        add(EXIT, 0, 0, 0, 0);
        for (int at : jumps) {
            EbpfInstruction jump = program.get(at);
            int skipped = program.size() - at - 1;
            program.set(at, new EbpfInstruction(jump.opcode, jump.destination, jump.source, skipped, jump.constant));
        }
    }

    private void pass() {
        add(MOVE, RESULT, 0, 0, XDP_PASS);
        add(EXIT, 0, 0, 0, 0);
    }

    /** Returns the instruction's place. */
    private int add(int opcode, int destination, int source, int offset, int constant) {
        program.add(new EbpfInstruction(opcode, destination, source, offset, constant));
        return program.size() - 1;
    }

    private Struct encode() {
        ByteBuffer code = ByteBuffer.allocate(Long.BYTES * program.size()).order(ByteOrder.nativeOrder());
        for (EbpfInstruction each : program) {
            code.put((byte) each.opcode).put((byte) (each.source << 4 | each.destination));
            code.putShort((short) each.offset).putInt(each.constant);
        }
        return Struct.ofBytes(code.array());
    }
}
