package org.jroce.inspect.report;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.jroce.inspect.analysis.Analysis;
import org.jroce.inspect.analysis.ConnectionResult;
import org.jroce.inspect.analysis.ExtensionResult;
import org.jroce.report.Cells;
import org.jroce.report.Table;

/** What is shown of jroce's extension. For a standard capture all of it is empty. */
final class ExtensionTables {
    private ExtensionTables() {}

    static String totals(Analysis analysis) {
        Analysis.ExtensionTotals totals = analysis.extension();
        return totals == null
                ? ""
                : " Extension offers " + Cells.count(totals.offerPackets()) + ", feedback packets "
                        + Cells.count(totals.feedbackPackets()) + ".";
    }

    static Table<?> connections(Analysis analysis, int maxRows) {
        List<ConnectionResult> extended = analysis.connections().stream()
                .filter(each -> each.extension() != null)
                .toList();
        return new Table<>(extended, maxRows)
                .titled("jroce's extension, by connection")
                .names("#", each -> String.valueOf(each.number()))
                .names("extension", each -> of(each).selectiveRepeat() ? "selective repeat" : "feedback")
                .figures("feedback", each -> count(each, ExtensionResult::feedbackPackets))
                .figures("source ports", each -> count(each, ExtensionResult::sourcePorts))
                .figures("reordered", each -> count(each, ExtensionResult::reorderedPackets))
                .figures("trimmed", each -> count(each, ExtensionResult::trimmedPackets))
                .figures("resent ACKs", each -> count(each, ExtensionResult::resentAcks))
                .figures("hops", each -> Objects.toString(of(each).hops(), Cells.NONE))
                .figures("longest queue", ExtensionTables::longestQueue);
    }

    static Table<?> offers(Analysis analysis, int maxRows) {
        Analysis.ExtensionTotals totals = analysis.extension();
        return new Table<Analysis.OfferEntry>(totals == null ? List.of() : totals.offers(), maxRows)
                .titled("Offers of jroce's extension")
                .names("frame", offer -> String.valueOf(offer.frame()))
                .names("from", Analysis.OfferEntry::from)
                .names("to", offer -> offer.to().toString())
                .names("extension", offer -> offer.answer() ? "answer" : "offer")
                .names("feedback", offer -> offer.feedback() ? "yes" : "no")
                .names("selective repeat", offer -> offer.selectiveRepeat() ? "yes" : "no");
    }

    private static String longestQueue(ConnectionResult connection) {
        Long bytes = of(connection).maxQueueBytes();
        return bytes == null ? Cells.NONE : Cells.bytes(bytes.doubleValue());
    }

    private static String count(ConnectionResult connection, ToLongFunction<ExtensionResult> figure) {
        return Cells.count(figure.applyAsLong(of(connection)));
    }

    private static ExtensionResult of(ConnectionResult connection) {
        return requireNonNull(connection.extension());
    }
}
