package org.jroce.inspect.report;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.inspect.analysis.Analysis;
import org.jroce.inspect.analysis.ConnectionResult;
import org.jroce.report.Cells;
import org.jroce.report.Table;

/** What is shown of a capture. */
public final class InspectTables {
    private InspectTables() {}

    public static String totals(Analysis analysis) {
        return "Frames " + Cells.count(analysis.records()) + ", RoCE packets " + Cells.count(analysis.packets())
                + ", in "
                + Cells.time(analysis.seconds() * 1e6) + ". ICRCs: " + listed(analysis.icrc()) + ". Marks "
                + Cells.count(analysis.marks()) + ", CNPs " + Cells.count(analysis.cnps()) + "."
                + ExtensionTables.totals(analysis);
    }

    /** Returns the tables that have rows. */
    public static Stream<Table<?>> all(Analysis analysis, int maxRows) {
        List<ConnectionResult> troubled = analysis.connections().stream()
                .filter(each -> !each.incidents().isEmpty() || each.resentPackets() + each.marks() + each.cnps() > 0)
                .toList();
        return Stream.of(
                        connections(analysis.connections(), maxRows),
                        troubles(troubled, maxRows),
                        ExtensionTables.connections(analysis, maxRows),
                        ExtensionTables.offers(analysis, maxRows),
                        cm(analysis.cm(), maxRows))
                .filter(table -> !table.isEmpty());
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

    private static Table<?> connections(List<ConnectionResult> connections, int maxRows) {
        return new Table<>(connections, maxRows)
                .titled("Connections")
                .names("#", each -> String.valueOf(each.number()))
                .names("requester", each -> each.requester().toString())
                .names("responder", each -> each.responder().toString())
                .names("tunnel", each -> Objects.toString(each.tunnelId(), Cells.NONE))
                .names("messages", each -> each.service() + " " + listed(each.operations()))
                .figures("packets", each -> Cells.count(each.packets()))
                .figures("payload", each -> Cells.bytes((double) each.payloadBytes()))
                .figures("goodput", each -> each.goodputGbps() == null ? Cells.NONE : Cells.rate(each.goodputGbps()));
    }

    private static Table<?> troubles(List<ConnectionResult> connections, int maxRows) {
        return new Table<>(connections, maxRows)
                .titled("Loss and congestion, by connection")
                .names("#", each -> String.valueOf(each.number()))
                .names("incidents", each -> listed(each.incidents()))
                .figures("resent", each -> Cells.count(each.resentPackets()))
                .figures("NAKs", each -> Cells.count(each.naks()))
                .figures("mean reaction", each -> Cells.time(each.reaction(), ConnectionResult.Times::meanUs))
                .figures("mean recovery", each -> Cells.time(each.recovery(), ConnectionResult.Times::meanUs))
                .figures("marks", each -> Cells.count(each.marks()))
                .figures("CNPs", each -> Cells.count(each.cnps()))
                .figures("CNPs/s", InspectTables::cnpRate)
                .figures("least CNP gap", each -> Cells.time(each.cnpInterval(), ConnectionResult.Times::minUs));
    }

    private static String cnpRate(ConnectionResult connection) {
        Double perSecond = connection.cnpsPerSecond();
        return connection.cnps() == 0 || perSecond == null ? Cells.NONE : Cells.count(Math.round(perSecond));
    }

    private static Table<?> cm(List<Analysis.CmEntry> entries, int maxRows) {
        return new Table<>(entries, maxRows)
                .titled("Messages of the connection manager")
                .names("frame", entry -> String.valueOf(entry.frame()))
                .names("from", Analysis.CmEntry::from)
                .names("RDMA CM", Analysis.CmEntry::message);
    }

    private static String listed(Map<String, Long> counts) {
        String text = counts.entrySet().stream()
                .filter(count -> count.getValue() > 0)
                .map(count -> Cells.count(count.getValue()) + " " + count.getKey())
                .collect(Collectors.joining(", "));
        return text.isEmpty() ? "none" : text;
    }
}
