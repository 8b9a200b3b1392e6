package org.jroce.linux.packet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.random.RandomGenerator;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.sys.Struct;

/**
 * A range of QP numbers that no other jroce device in this network namespace has. The claim is an abstract Unix socket
 * named after the range, so the kernel gives it up however the process ends.
 */
public final class QpnBlock implements AutoCloseable {
    public static final int SIZE = 1 << 16;
    static final int MASK = 0xFF_0000;

    /** Block 0 is left to the kernel's own RDMA devices, and block 255 holds the multicast QPN. */
    private static final int USABLE_BLOCKS = 254;

    private final Descriptor claim;
    private final int firstQpn;

    private QpnBlock(Descriptor claim, int firstQpn) {
        this.claim = claim;
        this.firstQpn = firstQpn;
    }

    static QpnBlock claim(RandomGenerator random) {
        Descriptor socket = Descriptor.socket(LibC.AF_UNIX, LibC.SOCK_DGRAM, 0, "open a Unix socket");
        int start = random.nextInt(USABLE_BLOCKS);
        for (int i = 0; i < USABLE_BLOCKS; i++) {
            int block = 1 + (start + i) % USABLE_BLOCKS;
            Struct name = Struct.ofBytes(("..\0jroce/qpn-block/" + block).getBytes(US_ASCII));
            name.putShort(0, (short) LibC.AF_UNIX);
            if (socket.tryBind(name)) {
                return new QpnBlock(socket, block * SIZE);
            }
        }
        socket.close();
        throw new LinuxException("all " + USABLE_BLOCKS + " ranges of QP numbers are taken by other jroce devices");
    }

    public int firstQpn() {
        return firstQpn;
    }

    @Override
    public void close() {
        claim.close();
    }
}
