package org.jroce.fabric.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Objects;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.fabric.result.CollectiveResult;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.run.SeedMeans;
import org.jroce.fabric.run.StudyResult;
import org.jroce.report.Cells;
import org.jroce.report.Table;
import org.jspecify.annotations.Nullable;

/** The tables of jobs and collectives. */
final class CollectiveTables {
    private CollectiveTables() {}

    /** Those that have rows. */
    static List<Table<?>> of(Result result, int maxRows) {
        Table<?> jobs = new Table<>(result.jobs(), maxRows)
                .titled("Jobs")
                .names("job", job -> job.name().isEmpty() ? job.tenant() : job.name())
                .figures("ranks", job -> Cells.count(job.ranks()))
                .figures("iterations", job -> Cells.count(job.count()))
                .figures("time of each", job -> Cells.time(job.timeUs()));
        Table<?> collectives = new Table<>(result.collectives(), maxRows)
                .titled("Collectives")
                .names("collective", each -> nameOf(each, result))
                .figures("groups", each -> each.groups() > 1 ? Cells.count(each.groups()) : Cells.NONE)
                .figures("ranks", each -> Cells.count(each.ranks()))
                .figures("done", each -> Cells.count(each.count()) + (each.failed() ? ", then failed" : ""))
                .figures("size", each -> Cells.bytes((double) each.sizeBytes()))
                .figures("time", each -> Cells.time(each.timeUs()))
                .figures("algbw", each -> bandwidth(each.algbwGBps()))
                .figures("busbw", each -> bandwidth(each.busbwGBps()))
                .names("held up by", CollectiveTables::holdUp);
        return Stream.of(jobs, collectives).filter(table -> !table.isEmpty()).toList();
    }

    /** What to do about the links that held collectives up. */
    static Stream<String> advice(Result result) {
        return result.collectives().stream()
                .filter(each -> each.advice() != null)
                .map(each -> "In " + nameOf(each, result) + ", " + each.advice());
    }

    private static String nameOf(CollectiveResult collective, Result result) {
        return (result.tenants().size() > 1 ? collective.tenant() + " " : "") + collective.name();
    }

    private static String holdUp(CollectiveResult collective) {
        return collective.slowestRank() == null
                ? Cells.NONE
                : "rank " + collective.slowestRank() + ", "
                        + Objects.requireNonNullElse(collective.slowestLink(), "in its server");
    }

    static String bandwidth(@Nullable Double gigabytesPerSecond) {
        return gigabytesPerSecond == null
                ? Cells.NONE
                : new BigDecimal(gigabytesPerSecond, new MathContext(4))
                                .stripTrailingZeros()
                                .toPlainString() + " GB/s";
    }

    /** Means over the seeds. */
    static Table<?> of(SeedMeans means, int maxRows) {
        return new Table<>(means.tree().path("collectives").valueStream().toList(), maxRows)
                .titled("Collectives, as means over the seeds")
                .names("collective", each -> each.path("name").asText())
                .figures("time", SeedTables.column(means, "/time_us", Cells::time))
                .figures("busbw", SeedTables.column(means, "/busbw_GBps", CollectiveTables::bandwidth));
    }

    /** One row for each collective of each case, with means if there were several seeds. */
    static Table<?> cases(List<StudyResult.Case> cases, int maxRows) {
        record CollectiveRow(StudyResult.Case owner, int place) {
            CollectiveResult result() {
                return owner.result().collectives().get(place);
            }

            String cell(String key, @Nullable Double alone, DoubleFunction<String> format) {
                SeedMeans means = owner.seeds();
                if (means != null) {
                    return SeedTables.column(means, "/collectives/" + place + "/" + key, format)
                            .apply(means.tree());
                }
                return alone == null ? Cells.NONE : format.apply(alone);
            }
        }
        List<CollectiveRow> rows = cases.stream()
                .flatMap(each -> IntStream.range(0, each.result().collectives().size())
                        .mapToObj(place -> new CollectiveRow(each, place)))
                .toList();
        return new Table<>(rows, maxRows)
                .titled("Each collective in each case")
                .names("case", row -> row.place == 0 ? row.owner.variant().name() : "")
                .names("collective", row -> nameOf(row.result(), row.owner.result()))
                .figures("time", row -> row.cell("time_us", row.result().timeUs(), Cells::time))
                .figures("busbw", row -> row.cell("busbw_GBps", row.result().busbwGBps(), CollectiveTables::bandwidth));
    }
}
