package org.jroce.linux.xdp;

import java.lang.ref.Reference;
import java.util.List;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;

/** The commands of bpf(2) that AF_XDP needs. Each fills in its own part of {@code union bpf_attr}. */
final class Bpf {
    private static final int SYS_BPF_X86 = 321;
    private static final int SYS_BPF_ARM = 280;

    private static final int BPF_MAP_CREATE = 0;
    private static final int BPF_MAP_UPDATE_ELEM = 2;
    private static final int BPF_PROG_LOAD = 5;
    private static final int BPF_LINK_CREATE = 28;

    private static final int BPF_MAP_TYPE_XSKMAP = 17;
    private static final int BPF_PROG_TYPE_XDP = 6;
    private static final int BPF_XDP = 37;
    private static final int BPF_F_XDP_HAS_FRAGS = 1 << 5;
    private static final int XDP_FLAGS_SKB_MODE = 1 << 1;
    private static final int XDP_FLAGS_DRV_MODE = 1 << 2;

    /** What {@code ip link} and {@code bpftool} call the program. */
    private static final String PROGRAM_NAME = "jroce";

    private Bpf() {}

    static Descriptor createSocketMap(int entries) {
        Struct attributes = Struct.ofInts(BPF_MAP_TYPE_XSKMAP, Integer.BYTES, Integer.BYTES, entries);
        return new Descriptor(call(BPF_MAP_CREATE, attributes), "make a BPF map");
    }

    /** The kernel removes the entry when the socket is closed. */
    static void putSocket(Descriptor map, int key, Descriptor socket) {
        Struct entry = Struct.ofInts(key, socket.fd());
        Struct attributes = new Struct(32);
        attributes.putInt(0, map.fd());
        attributes.putLong(8, entry.address());
        attributes.putLong(16, entry.address() + Integer.BYTES);
        Errno.check(call(BPF_MAP_UPDATE_ELEM, attributes), "put a socket in a BPF map");
        Reference.reachabilityFence(entry);
    }

    static Descriptor loadXdpProgram(Struct instructions, boolean multiBuffer) {
        Struct noLicence = new Struct(1);
        Struct attributes = new Struct(64);
        attributes.putInt(0, BPF_PROG_TYPE_XDP);
        attributes.putInt(4, instructions.capacity() / Long.BYTES);
        attributes.putLong(8, instructions.address());
        attributes.putLong(16, noLicence.address());
        attributes.putInt(44, multiBuffer ? BPF_F_XDP_HAS_FRAGS : 0);
        attributes.putStringWithoutLengthAscii(48, PROGRAM_NAME);
        int result = call(BPF_PROG_LOAD, attributes);
        Reference.reachabilityFence(List.of(instructions, noLicence));
        return new Descriptor(result, "load an XDP program");
    }

    /** A BPF link cannot replace another program, and it ends with its descriptor, however the process ends. */
    static Descriptor linkXdpProgram(Descriptor program, int interfaceIndex, boolean isNative) {
        int mode = isNative ? XDP_FLAGS_DRV_MODE : XDP_FLAGS_SKB_MODE;
        Struct attributes = Struct.ofInts(program.fd(), interfaceIndex, BPF_XDP, mode);
        return new Descriptor(call(BPF_LINK_CREATE, attributes), "attach an XDP program");
    }

    private static int call(int command, Struct attributes) {
        int number = LibC.isX86() ? SYS_BPF_X86 : SYS_BPF_ARM;
        long result = LibC.get().syscall(number, command, attributes.address(), attributes.capacity());
        Reference.reachabilityFence(attributes);
        return (int) result;
    }
}
