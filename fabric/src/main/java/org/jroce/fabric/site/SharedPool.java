package org.jroce.fabric.site;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jroce.core.units.Units;

/**
 * The one of SONiC's pools that stands for a scenario's {@code buffer}. A buffer includes the ports' headroom, and an
 * ingress pool usually does not.
 *
 * @param twin the largest egress pool, if it has the same size. Both are then the whole memory, and a shared headroom
 *     pool is a part of it. Otherwise {@link SonicRow#NONE}
 */
record SharedPool(SonicRow row, SonicRow twin) {
    static final String INGRESS = "ingress_lossless_pool";

    private static final long MAX_BUFFER_BYTES = 1L << 32;

    /**
     * That of the lossless frames. In the dynamic buffer model it has no size, and the largest pool, which is the whole
     * memory, stands in for it.
     */
    static SharedPool of(ConfigDb db, SonicPort port) {
        Stream<SonicRow> ofLossless = Stream.concat(
                        port.losslessQueues().stream()
                                .map(queue -> port.ingressProfile(queue).reference("pool")),
                        Stream.of(INGRESS))
                .map(name -> db.row("BUFFER_POOL", name));
        Stream<SonicRow> largestFirst = db.rows("BUFFER_POOL").values().stream()
                .sorted(Comparator.comparing(
                                (SonicRow pool) -> pool.text("type").equals("egress"))
                        .thenComparingLong(pool -> -pool.bytes("size")));
        SonicRow row = Stream.concat(ofLossless, largestFirst)
                .filter(pool -> pool.bytes("size") > 0)
                .findFirst()
                .orElse(SonicRow.NONE);
        SonicRow twin = db.rows("BUFFER_POOL").values().stream()
                .filter(pool -> pool.text("type").equals("egress"))
                .max(Comparator.comparingLong(pool -> pool.bytes("size")))
                .filter(pool -> row.bytes("xoff") > 0 && pool.bytes("size") == row.bytes("size"))
                .orElse(SonicRow.NONE);
        return new SharedPool(row, twin);
    }

    /** @param headroomBytes of all ports */
    long bufferBytes(long headroomBytes) {
        return Math.min(MAX_BUFFER_BYTES, row.bytes("size") + bytesOutside(headroomBytes));
    }

    /** The size at which the pool gives this buffer. */
    long sizeBytes(long bufferBytes, long headroomBytes) {
        return row.has("size") && bufferBytes == bufferBytes(headroomBytes)
                ? row.bytes("size")
                : bufferBytes - bytesOutside(headroomBytes);
    }

    private long bytesOutside(long headroomBytes) {
        if (row.text("type").equals("egress") || twin.exists()) {
            return 0;
        }
        return row.bytes("xoff") > 0 ? row.bytes("xoff") : headroomBytes;
    }

    void explain(ConfigDb db, long headroomBytes, Caveats caveats) {
        if (!row.exists()) {
            caveats.add("No BUFFER_POOL has a size, so the switches keep the scenario's buffer");
            return;
        }
        long outsideBytes = bytesOutside(headroomBytes);
        if (row.text("type").equals("egress")) {
            caveats.add("No ingress pool has a size, so the buffer is that of " + row);
        } else if (row.bytes("xoff") > 0) {
            caveats.add("The shared headroom pool (" + Units.formatBytes(row.bytes("xoff")) + ") is "
                    + (twin.exists() ? "a part of " : "added to ") + row
                    + ". It cannot run out here: each port takes its full headroom from the buffer");
        } else if (outsideBytes > 0) {
            caveats.add("The buffer is " + row + " plus " + Units.formatBytes(outsideBytes) + " of headroom");
        }
        if (row.bytes("size") + outsideBytes > MAX_BUFFER_BYTES) {
            caveats.add(row + " is larger than jroce's largest buffer. Took " + SiteText.size(MAX_BUFFER_BYTES));
        }
        List<String> others = db.rows("BUFFER_POOL").keySet().stream()
                .filter(name -> !name.equals(row.key()))
                .toList();
        if (!others.isEmpty()) {
            caveats.add("All queues share one pool here. Not modelled: " + Caveats.some(others));
        }
    }
}
