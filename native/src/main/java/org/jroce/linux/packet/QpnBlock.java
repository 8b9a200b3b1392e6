package org.jroce.linux.packet;

import java.util.Optional;
import java.util.random.RandomGenerator;
import org.jroce.linux.sys.LinuxException;

/** A range of QP numbers that no other jroce device in this network namespace has. */
public record QpnBlock(Claim claim, int firstQpn) implements AutoCloseable {
    public static final int SIZE = 1 << 16;
    static final int MASK = 0xFF_0000;

    /** Block 0 is left to the kernel's own RDMA devices, and block 255 holds the multicast QPN. */
    private static final int USABLE_BLOCKS = 254;

    static QpnBlock claimAny(RandomGenerator random) {
        int start = random.nextInt(USABLE_BLOCKS);
        for (int i = 0; i < USABLE_BLOCKS; i++) {
            int block = 1 + (start + i) % USABLE_BLOCKS;
            Optional<Claim> claim = Claim.tryTake(nameOf(block));
            if (claim.isPresent()) {
                return new QpnBlock(claim.get(), block * SIZE);
            }
        }
        throw new LinuxException("all " + USABLE_BLOCKS + " ranges of QP numbers are taken by other jroce devices");
    }

    /** Whether any device has this number in its range. */
    public static boolean isClaimed(int qpn) {
        return Claim.isTaken(nameOf(qpn / SIZE));
    }

    private static String nameOf(int block) {
        return "qpn-block/" + block;
    }

    @Override
    public void close() {
        claim.close();
    }
}
