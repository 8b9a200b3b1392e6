package org.jroce.report;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.SackEth;

/** A run of ones in the bitmap of a feedback packet, as unsigned sequence numbers. Both ends are included. */
public record SackRange(long first, long last) {
    private static final int MAX_SHOWN = 8;

    /** Reads as much of the bitmap as the frame has kept. */
    public static List<SackRange> of(Packet feedback) {
        SackEth sack = feedback.sackEth();
        int storedBytes =
                Math.min(feedback.payloadLength(), feedback.frame().storedLength() - feedback.payloadOffset());
        int bits = storedBytes / Long.BYTES * Long.SIZE;
        int start = SackEth.bitmapStart(sack.expectedSequence());
        List<SackRange> ranges = new ArrayList<>();
        int runBits = 0;
        for (int bit = 0; bit <= bits; bit++) {
            if (bit < bits && (sack.bitmapWord(bit / Long.SIZE) >>> bit & 1) != 0) {
                runBits++;
            } else if (runBits > 0) {
                ranges.add(new SackRange(
                        Integer.toUnsignedLong(start + bit - runBits), Integer.toUnsignedLong(start + bit - 1)));
                runBits = 0;
            }
        }
        return ranges;
    }

    /** Such as {@code 5-9,12}. Only the first few are named, so that it fits on a line. */
    static String briefly(List<SackRange> ranges) {
        return ranges.stream().limit(MAX_SHOWN).map(SackRange::toString).collect(Collectors.joining(","))
                + (ranges.size() > MAX_SHOWN ? ",.." : "");
    }

    @Override
    public String toString() {
        return first == last ? String.valueOf(first) : first + "-" + last;
    }
}
