package org.jroce.fabric.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jroce.fabric.result.FlowCompletion;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.SlowdownBucket;
import org.jroce.fabric.run.StudyResult;
import org.jroce.report.Cells;
import org.jroce.report.Table;
import org.jroce.report.TerminalText;
import org.jsoup.nodes.Element;

/** Flow completion, as sentences and tables. Without a trace or Poisson traffic, there are none. */
final class SlowdownTables {
    /** The terminal shows the buckets of the smallest and the largest flows, and three between them. */
    static final List<Integer> FEW_BUCKETS = List.of(0, 4, 9, 14, 19);

    private SlowdownTables() {}

    static void addTo(TerminalText text, Result result) {
        FlowCompletion all = result.flowCompletion();
        if (all != null) {
            List<SlowdownBucket> buckets = result.slowdown();
            text.add("").add(counts(all));
            text.add(bySize(
                    all,
                    buckets.isEmpty()
                            ? buckets
                            : FEW_BUCKETS.stream().map(buckets::get).toList()));
        }
    }

    static void addTo(Element section, Result result) {
        FlowCompletion all = result.flowCompletion();
        if (all != null) {
            section.appendElement("p").text(counts(all));
            if (all.finished() > 0) {
                bySize(all, result.slowdown()).addTo(section);
            }
        }
    }

    private static String counts(FlowCompletion all) {
        String text = "Of " + Cells.count(all.flows(), "flow") + ", " + Cells.count(all.finished()) + " finished"
                + (all.unfinished() > 0 ? ", " + Cells.count(all.unfinished()) + " did not finish" : "")
                + (all.failed() > 0 ? ", " + Cells.count(all.failed()) + " failed" : "")
                + (all.notStarted() > 0 ? ", " + Cells.count(all.notStarted()) + " never started" : "") + ".";
        Double lowerBound = all.meanSlowdownWithUnfinished();
        return all.unfinished() + all.failed() == 0 || lowerBound == null
                ? text
                : text + " With the unfinished ones, the mean slowdown is at least " + factor(lowerBound) + ".";
    }

    private static Table<?> bySize(FlowCompletion all, List<SlowdownBucket> buckets) {
        record SizeRow(String sizes, SlowdownBucket bucket) {}
        List<SizeRow> rows = new ArrayList<>();
        buckets.stream()
                .distinct()
                .forEach(bucket ->
                        rows.add(new SizeRow(sizes((double) bucket.minBytes(), (double) bucket.maxBytes()), bucket)));
        FlowCompletion.Spread spread = all.slowdown();
        if (spread != null) {
            int unfinished = all.unfinished() + all.failed();
            rows.add(new SizeRow(
                    "all",
                    new SlowdownBucket(
                            0,
                            0,
                            all.finished(),
                            unfinished,
                            spread.mean(),
                            spread.p50(),
                            spread.p95(),
                            spread.p99())));
        }
        return new Table<>(rows, rows.size())
                .titled("Slowdown by flow size")
                .names("flow size", SizeRow::sizes)
                .figures("finished", row -> Cells.count(row.bucket.flows()))
                .figures("unfinished", row -> countOrNone(row.bucket.unfinished()))
                .figures("slowdown mean", row -> factor(row.bucket.mean()))
                .figures("p50", row -> factor(row.bucket.p50()))
                .figures("p95", row -> factor(row.bucket.p95()))
                .figures("p99", row -> factor(row.bucket.p99()));
    }

    /** One row for each case in which a flow finished. */
    static Table<?> cases(List<StudyResult.Case> cases, int maxRows) {
        if (cases.stream().allMatch(each -> each.seeds() != null)) {
            return SeedTables.slowdownByCase(cases, maxRows);
        }
        record CaseRow(String name, FlowCompletion all, FlowCompletion.Spread slowdown) {}
        List<CaseRow> rows = new ArrayList<>();
        for (StudyResult.Case each : cases) {
            FlowCompletion all = each.result().flowCompletion();
            if (all != null && all.slowdown() != null) {
                rows.add(new CaseRow(each.variant().name(), all, all.slowdown()));
            }
        }
        return new Table<>(rows, maxRows)
                .titled("Slowdown by case")
                .names("case", CaseRow::name)
                .figures("finished", row -> Cells.count(row.all.finished()))
                .figures("unfinished", row -> countOrNone(row.all.flows() - row.all.finished()))
                .figures("slowdown mean", row -> factor(row.slowdown.mean()))
                .figures("p50", row -> factor(row.slowdown.p50()))
                .figures("p95", row -> factor(row.slowdown.p95()))
                .figures("p99", row -> factor(row.slowdown.p99()));
    }

    static String sizes(double minBytes, double maxBytes) {
        return (minBytes == maxBytes ? "" : Cells.bytes(minBytes) + " to ") + Cells.bytes(maxBytes);
    }

    static String factor(double slowdown) {
        return String.format(Locale.ROOT, "%.2f", slowdown);
    }

    private static String countOrNone(int count) {
        return count == 0 ? Cells.NONE : Cells.count(count);
    }
}
