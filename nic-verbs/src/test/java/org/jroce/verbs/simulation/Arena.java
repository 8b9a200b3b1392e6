package org.jroce.verbs.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import org.agrona.BitUtil;
import org.jroce.verbs.Access;
import org.jroce.verbs.MemoryRegion;
import org.jroce.verbs.ProtectionDomain;

/** One host's registered memory, beside the model's idea of what it should hold. */
final class Arena {
    private static final int BYTES = 1 << 18;
    private static final int GUARD_BYTES = 8;

    final MemoryRegion region;
    final byte[] model = new byte[BYTES];
    private final BitSet unknowable = new BitSet();
    private final ByteBuffer actual;
    private int used;

    /** A range of the arena. */
    record Piece(int offset, int length) {}

    Arena(ProtectionDomain domain, SplittableRandom random) {
        random.nextBytes(model);
        actual = ByteBuffer.allocateDirect(BYTES).put(0, model);
        region = domain.register(actual, Access.values());
    }

    /** A range that nothing else uses, aligned for atomics, with untouched bytes on both sides. */
    Piece take(int length) {
        int offset = BitUtil.align(used + GUARD_BYTES, Long.BYTES);
        used = offset + length;
        return new Piece(offset, length);
    }

    /** One to three ranges that add up to a length. */
    List<Piece> takeScattered(int length, SplittableRandom random) {
        List<Piece> pieces = new ArrayList<>();
        int left = length;
        for (int cuts = random.nextInt(3); cuts > 0; cuts--) {
            pieces.add(take(random.nextInt(left + 1)));
            left -= pieces.get(pieces.size() - 1).length;
        }
        pieces.add(take(left));
        return pieces;
    }

    byte[] expected(List<Piece> pieces) {
        return gather(ByteBuffer.wrap(model), pieces);
    }

    byte[] actual(List<Piece> pieces) {
        return gather(actual, pieces);
    }

    /** Tells the model that the pieces are to start with these bytes. */
    void expect(List<Piece> pieces, byte[] bytes) {
        int done = 0;
        for (Piece piece : pieces) {
            int part = Math.min(piece.length, bytes.length - done);
            System.arraycopy(bytes, done, model, piece.offset, part);
            done += part;
        }
    }

    /** For where an unreliable message may have left any part of itself. */
    void giveUpOn(List<Piece> pieces) {
        pieces.forEach(piece -> unknowable.set(piece.offset, piece.offset + piece.length));
    }

    void checkEveryByte() {
        byte[] bytes = actual(List.of(new Piece(0, BYTES)));
        unknowable.stream().forEach(i -> bytes[i] = model[i]);
        assertThat(Arrays.mismatch(bytes, model))
                .as("the first byte that the model does not explain")
                .isEqualTo(-1);
    }

    private static byte[] gather(ByteBuffer memory, List<Piece> pieces) {
        byte[] bytes = new byte[pieces.stream().mapToInt(Piece::length).sum()];
        int done = 0;
        for (Piece piece : pieces) {
            memory.get(piece.offset, bytes, done, piece.length);
            done += piece.length;
        }
        return bytes;
    }
}
