package org.jroce.inspect.report;

import static org.jroce.report.Table.column;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.inspect.analysis.Analysis;
import org.jroce.inspect.analysis.ConnectionResult;
import org.jroce.report.Cells;
import org.jroce.report.Table;
import org.jspecify.annotations.Nullable;

/** What is shown of a capture. */
public final class InspectTables {
    private InspectTables() {}

    public static String totals(Analysis analysis) {
        return "Frames " + Cells.count(analysis.records()) + ", RoCE packets " + Cells.count(analysis.packets())
                + ", in "
                + Cells.time(analysis.seconds() * 1e6) + ". ICRCs: " + listed(analysis.icrc()) + ". Marks "
                + Cells.count(analysis.marks()) + ", CNPs " + Cells.count(analysis.cnps()) + ".";
    }

    /** Those that have rows. */
    public static Stream<Table> all(Analysis analysis, int maxRows) {
        List<ConnectionResult> troubled = analysis.connections().stream()
                .filter(each -> !each.incidents().isEmpty() || each.resentPackets() + each.marks() + each.cnps() > 0)
                .toList();
        return Stream.of(
                        connections(analysis.connections(), maxRows),
                        troubles(troubled, maxRows),
                        cm(analysis.cm(), maxRows))
                .filter(table -> !table.rows().isEmpty());
    }

    public static Stream<String> findings(Analysis analysis, int most) {
        int all = analysis.findings().size();
        if (all == 0) {
            return Stream.of(analysis.packets() == 0 ? "There is no RoCE in it." : "Nothing went wrong.");
        }
        return Stream.concat(
                analysis.findings().stream().limit(most).map(finding -> finding.text()),
                all > most
                        ? Stream.of("There are more: " + Cells.count(analysis.incidents())
                                + " incidents in all. The JSON has the first 1,000.")
                        : Stream.empty());
    }

    private static Table connections(List<ConnectionResult> connections, int maxRows) {
        return Table.of(
                connections,
                maxRows,
                connections.stream().limit(maxRows).anyMatch(each -> each.tunnelId() != null) ? 5 : 4,
                List.of(
                        column("#", each -> String.valueOf(each.number())),
                        column("requester", each -> each.requester().toString()),
                        column("responder", each -> each.responder().toString()),
                        column("tunnel", each -> Objects.toString(each.tunnelId(), Cells.NONE)),
                        column("messages", each -> each.service() + " " + listed(each.operations())),
                        column("packets", each -> Cells.count(each.packets())),
                        column("payload", each -> Cells.bytes((double) each.payloadBytes())),
                        column(
                                "goodput",
                                each -> each.goodputGbps() == null ? Cells.NONE : Cells.rate(each.goodputGbps()))));
    }

    private static Table troubles(List<ConnectionResult> connections, int maxRows) {
        return Table.of(
                connections,
                maxRows,
                2,
                List.of(
                        column("#", each -> String.valueOf(each.number())),
                        column("incidents", each -> listed(each.incidents())),
                        column("resent", each -> Cells.count(each.resentPackets())),
                        column("NAKs", each -> Cells.count(each.naks())),
                        column("mean reaction", each -> time(each.reaction(), ConnectionResult.Times::meanUs)),
                        column("mean recovery", each -> time(each.recovery(), ConnectionResult.Times::meanUs)),
                        column("marks", each -> Cells.count(each.marks())),
                        column("CNPs", each -> Cells.count(each.cnps())),
                        column(
                                "CNPs/s",
                                each -> each.cnps() == 0 || each.cnpsPerSecond() == null
                                        ? Cells.NONE
                                        : Cells.count(Math.round(each.cnpsPerSecond()))),
                        column("least CNP gap", each -> time(each.cnpInterval(), ConnectionResult.Times::minUs))));
    }

    private static Table cm(List<Analysis.CmEntry> entries, int maxRows) {
        return Table.of(
                entries,
                maxRows,
                3,
                List.of(
                        column("frame", entry -> String.valueOf(entry.frame())),
                        column("from", Analysis.CmEntry::from),
                        column("RDMA CM", Analysis.CmEntry::message)));
    }

    private static String time(ConnectionResult.@Nullable Times times, ToDoubleFunction<ConnectionResult.Times> us) {
        return times == null ? Cells.NONE : Cells.time(us.applyAsDouble(times));
    }

    private static String listed(Map<String, Long> counts) {
        String text = counts.entrySet().stream()
                .filter(count -> count.getValue() > 0)
                .map(count -> Cells.count(count.getValue()) + " " + count.getKey())
                .collect(Collectors.joining(", "));
        return text.isEmpty() ? "none" : text;
    }
}
