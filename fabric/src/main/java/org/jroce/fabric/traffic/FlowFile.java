package org.jroce.fabric.traffic;

import java.util.Optional;
import org.jroce.core.units.Time;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.document.ColumnFile;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.ScenarioError;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.result.FlowLog;
import org.jroce.fabric.topology.Topology;
import org.jroce.report.Cells;
import org.jspecify.annotations.Nullable;

/**
 * A flow file of HPCC's ns-3 model or of one of its forks, read one flow at a time. It has a count, and then a line for
 * each flow, in the order in which they start.
 */
public final class FlowFile implements AutoCloseable {
    private static final int HPCC_COLUMNS = 6;
    private static final int CONWEAVE_COLUMNS = 5;
    private static final String HPCC_FORM = "'src dst priority dport bytes start_s'";
    private static final String CONWEAVE_FORM = "'src dst priority bytes start_s'";

    private final ColumnFile file;
    private final Topology topology;
    private final long count;
    private long flowsRead;
    private int columns;
    private long lastStartNs;

    /**
     * One flow.
     *
     * @param from the host's number in the topology, which need not be its ID in the file
     * @param port the file's destination port, by which analysis scripts tell kinds of traffic apart
     */
    public record FlowLine(int from, int to, int priority, int port, long bytes, long startNs) {}

    public FlowFile(Entry name, Topology topology) {
        this.file = new ColumnFile(name);
        this.topology = topology;
        try {
            file.next();
            file.requireColumns(1, 1, "the number of flows");
            this.count = file.wholeNumber(0, "the number of flows", 0, Long.MAX_VALUE);
            // The generator's spare digit, of which next() tells, must not put a count past the limit.
            if (count > FlowLog.MAX_FLOWS && !hasSpareDigit(count / 10)) {
                throw tooMany();
            }
        } catch (ScenarioError e) {
            file.close();
            throw e;
        }
    }

    private ScenarioError tooMany() {
        return file.refuse("a trace may have at most " + Cells.count(FlowLog.MAX_FLOWS, "flow"));
    }

    /** Null after the last flow that the first line counts. */
    public @Nullable FlowLine next() {
        if (flowsRead == count) {
            return null;
        }
        if (!file.next()) {
            if (hasSpareDigit(flowsRead)) {
                return null;
            }
            throw file.refuse("the file ends after " + Cells.count(flowsRead, "flow") + ", and its first line counts "
                    + Cells.count(count));
        }
        if (flowsRead == FlowLog.MAX_FLOWS) {
            throw tooMany();
        }
        checkColumns();
        flowsRead++;
        return row();
    }

    /**
     * HPCC's generator writes an estimate first, and the true count over it at the end. If the estimate was 100003 and
     * the count is 99987, the line then reads 999873.
     */
    private boolean hasSpareDigit(long flows) {
        return flows == count / 10
                && flows >= 90
                && flows <= FlowLog.MAX_FLOWS
                && String.valueOf(flows).startsWith("9");
    }

    /** The first flow decides which form the file has. */
    private void checkColumns() {
        if (columns == 0) {
            file.requireColumns(CONWEAVE_COLUMNS, HPCC_COLUMNS, HPCC_FORM + " or " + CONWEAVE_FORM);
            columns = file.columns();
            if (columns == HPCC_COLUMNS && file.entry(4, "bytes").text().matches("\\d{1,4}\\.\\d+")) {
                throw file.refuse("expected " + HPCC_FORM + ". The older form 'src dst priority packets start_s end_s'"
                        + " is not read");
            }
        } else if (file.columns() != columns) {
            String form = columns == HPCC_COLUMNS ? HPCC_FORM : CONWEAVE_FORM;
            file.requireColumns(columns, columns, "flow " + (flowsRead + 1) + " of " + count + " as " + form);
        }
    }

    private FlowLine row() {
        int from = host(0, "src");
        int to = host(1, "dst");
        if (from == to) {
            throw file.refuse("host " + topology.idOf(from) + " cannot send to itself");
        }
        FlowLine row = new FlowLine(
                from,
                to,
                (int) file.wholeNumber(2, "priority", 0, TrafficClass.PRIORITIES - 1),
                columns == HPCC_COLUMNS ? (int) file.wholeNumber(3, "dport", 0, 65_535) : FlowLog.USUAL_PORT,
                file.wholeNumber(columns - 2, "bytes", 1, FlowLog.MAX_FLOW_BYTES),
                Math.round(1e9 * file.decimal(columns - 1, "start_s", Values.MAX_TIME_NS / Time.SECOND_NS)));
        if (row.startNs < lastStartNs) {
            throw file.refuse("this flow starts before the one above it. The flows must be in the order of their start"
                    + " times, since they are read as they start");
        }
        lastStartNs = row.startNs;
        return row;
    }

    private int host(int column, String name) {
        int id = (int) file.wholeNumber(column, name, 0, Integer.MAX_VALUE);
        int host = topology.hostOf(id);
        if (host < 0) {
            throw file.entry(column, name).refuse(topology.whyNoHost(id));
        }
        return host;
    }

    /** Call this after the last flow. Returns the place of a further flow that the first line does not count. */
    public Optional<String> uncounted() {
        return file.next() && file.isWholeNumber(0) ? Optional.of(file.origin()) : Optional.empty();
    }

    ScenarioError refuse(String problem) {
        return file.refuse(problem);
    }

    @Override
    public void close() {
        file.close();
    }
}
