package org.jroce.qp;

import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import org.jroce.perf.plan.PathSettings;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;

/**
 * What {@code jroce qp} is to do.
 *
 * @param own those of this end's numbers that the user chose
 * @param theirs those of the peer's that the user gave
 * @param setup null if there is no command that sets the peer up
 * @param duration null to end when the work is done
 */
public record QpPlan(
        InetAddress peer,
        Transport transport,
        PathSettings path,
        QpNumbers own,
        QpNumbers theirs,
        RegionPlan region,
        TransferPlan transfers,
        @Nullable String setup,
        Duration setupTimeout,
        @Nullable Duration duration) {

    /**
     * @param load what it holds at the start; null for zeros
     * @param expect what it must hold at the end
     */
    public record RegionPlan(
            int sizeBytes,
            @Nullable Content load,
            @Nullable Content expect,
            @Nullable Path save) {}

    /**
     * This end's own requests, which are made in this order. Each is null unless it is wanted.
     *
     * @param read the file to fill, or the pattern to find
     * @param messageBytes into which they are cut, and the size of a receive request; 0 for the largest
     */
    public record TransferPlan(
            @Nullable Content write,
            @Nullable Content send,
            @Nullable Content read,
            int messageBytes,
            @Nullable Integer immediate) {
        boolean namesMemory() {
            return write != null || read != null;
        }

        boolean isEmpty() {
            return write == null && send == null && read == null;
        }
    }

    /** @throws IllegalArgumentException if a number is missing that the work needs */
    public void requireEnough(QpNumbers known) {
        if (transport != Transport.UD || transfers.send != null) {
            QpNumbers.required(known.qpn(), "qpn");
        }
        if (transfers.namesMemory()) {
            QpNumbers.required(known.rkey(), "rkey");
            QpNumbers.required(known.va(), "va");
        }
    }
}
