package org.jroce.fabric.report;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.run.MeanInterval;
import org.jroce.fabric.run.SeedMeans;
import org.jroce.fabric.run.StudyResult;
import org.jroce.report.Cells;
import org.jroce.report.Table;
import org.jspecify.annotations.Nullable;

/** The tables of means over seeds. */
final class SeedTables {
    private SeedTables() {}

    /** A line of the CSV. */
    record FigureRow(
            String figure,
            double mean,
            @Nullable Double low,
            @Nullable Double high,
            int samples) {}

    static String heading(SeedMeans means) {
        return means.count() == 1
                ? "One seed gives no interval."
                : "Means of " + Cells.count(means.count(), "seed") + ", with 95% intervals:";
    }

    static String firstSeed(Result result) {
        return "Seed " + result.seed() + " alone:";
    }

    static List<Table<?>> of(SeedMeans means, WhoseLatency whose, int maxTenants, IntPredicate showsBucket) {
        return Stream.<Table<?>>of(
                        tenants(means, whose, maxTenants),
                        CollectiveTables.of(means, maxTenants),
                        totals(means),
                        slowdownBySize(means, showsBucket))
                .filter(table -> !table.isEmpty())
                .toList();
    }

    private static Table<?> tenants(SeedMeans means, WhoseLatency whose, int maxRows) {
        JsonNode tenants = means.tree().path("tenants");
        Stream<JsonNode> total = tenants.size() > 1 ? Stream.of(means.tree().path("total")) : Stream.empty();
        return new Table<>(Stream.concat(total, tenants.valueStream()).toList(), maxRows)
                .titled("Tenants and the latency of their messages, as means over the seeds")
                .names("tenant", tenant -> tenant.path("name").asText())
                .figures("goodput", column(means, "/goodput_gbps", Cells::rate))
                .figures("fairness", tenant -> fairness(means, tenant))
                .figures("done in", column(means, "/completion_us", Cells::time))
                .figures("latency p50", column(means, "/latency/p50_us", Cells::time))
                .figures("p99", column(means, "/latency/p99_us", Cells::time))
                .names(
                        WhoseLatency.HEADING,
                        tenant -> whose.cellFor(tenant.path("name").asText()))
                .figures("failed flows", tenant -> ifAny(means, tenant, "/failed_flows"))
                .figures("stalled flows", tenant -> ifAny(means, tenant, "/stalled_flows"));
    }

    private static Table<?> totals(SeedMeans means) {
        return new Table<JsonNode>(List.of(means.tree()), 1)
                .titled("Counts, as means over the seeds")
                .figures("resent", column(means, "/retransmitted_packets", SeedTables::number))
                .figures("marks", column(means, "/marks", SeedTables::number))
                .figures("CNPs", column(means, "/cnps", SeedTables::number))
                .figures("pause frames", column(means, "/pause_frames", SeedTables::number))
                .figures("drops", column(means, "/drops", SeedTables::number));
    }

    /** The slowdown of a bucket or of a whole case. */
    private record SlowdownMeans(String name, SeedMeans means, JsonNode slowdown) {
        String cell(String pointer) {
            return column(means, pointer, SlowdownTables::factor).apply(slowdown);
        }

        /** As in a bucket, a failed flow counts too. */
        String unfinished() {
            JsonNode all = means.tree().path("flow_completion");
            double flows = slowdown.has("unfinished")
                    ? slowdown.at("/unfinished/mean").doubleValue()
                    : all.at("/unfinished/mean").doubleValue()
                            + all.at("/failed/mean").doubleValue();
            return flows == 0 ? Cells.NONE : number(flows);
        }
    }

    /** Each seed has its own buckets, so their sizes are means too. */
    private static Table<?> slowdownBySize(SeedMeans means, IntPredicate showsBucket) {
        JsonNode buckets = means.tree().path("slowdown");
        Stream<SlowdownMeans> bySize = IntStream.range(0, buckets.size())
                .filter(showsBucket)
                .mapToObj(buckets::path)
                .map(bucket -> new SlowdownMeans(
                        "up to " + Cells.bytes(bucket.at("/max_bytes/mean").doubleValue()), means, bucket));
        return slowdown("flow size", Stream.concat(bySize, Stream.of(overall("all", means))), Integer.MAX_VALUE);
    }

    static Table<?> slowdownByCase(List<StudyResult.Case> cases, int maxRows) {
        return slowdown(
                "case",
                cases.stream().map(each -> overall(each.variant().name(), requireNonNull(each.seeds()))),
                maxRows);
    }

    private static SlowdownMeans overall(String name, SeedMeans means) {
        return new SlowdownMeans(name, means, means.tree().at("/flow_completion/slowdown"));
    }

    private static Table<?> slowdown(String heading, Stream<SlowdownMeans> rows, int maxRows) {
        return new Table<>(rows.filter(row -> row.slowdown.isObject()).toList(), maxRows)
                .titled("Slowdown by " + heading + ", as means over the seeds")
                .names(heading, SlowdownMeans::name)
                .figures("unfinished", SlowdownMeans::unfinished)
                .figures("slowdown mean", row -> row.cell("/mean"))
                .figures("p50", row -> row.cell("/p50"))
                .figures("p95", row -> row.cell("/p95"))
                .figures("p99", row -> row.cell("/p99"));
    }

    /** One row for each tenant of each case. */
    static Table<?> cases(List<StudyResult.Case> cases, int maxRows) {
        record TenantMeans(String name, SeedMeans means, WhoseLatency whose, JsonNode tenant) {
            String own(String pointer, DoubleFunction<String> format) {
                return column(means, pointer, format).apply(tenant);
            }

            /** A figure of the whole case is shown only in the row of its first tenant. */
            String once(String figure) {
                return tenant.equals(means.tree().at("/tenants/0")) ? figure : "";
            }

            String count(String pointer) {
                return once(cell(means.at(pointer), SeedTables::number));
            }
        }
        List<TenantMeans> rows = new ArrayList<>();
        for (StudyResult.Case each : cases) {
            SeedMeans means = requireNonNull(each.seeds());
            WhoseLatency whose = new WhoseLatency(each.result());
            means.tree()
                    .path("tenants")
                    .forEach(tenant -> rows.add(new TenantMeans(each.variant().name(), means, whose, tenant)));
        }
        return new Table<>(rows, maxRows)
                .titled("Each tenant in each case, as means over the seeds with 95% intervals")
                .names("case", row -> row.once(row.name))
                .names("tenant", row -> row.tenant.path("name").asText())
                .figures("goodput", row -> row.own("/goodput_gbps", Cells::rate))
                .figures("fairness", row -> fairness(row.means, row.tenant))
                .figures("done in", row -> row.own("/completion_us", Cells::time))
                .figures("latency p99", row -> row.own("/latency/p99_us", Cells::time))
                .names(
                        WhoseLatency.HEADING,
                        row -> row.whose.cellFor(row.tenant.path("name").asText()))
                .figures("pauses", row -> row.count("/pause_frames"))
                .figures("drops", row -> row.count("/drops"));
    }

    /** Every figure, under its dotted key. In that key a list's entry has its name, or else its position. */
    static List<FigureRow> rows(@Nullable SeedMeans means) {
        List<FigureRow> rows = new ArrayList<>();
        if (means != null) {
            means.tree().forEachEntry((key, node) -> addRows(key, node, rows));
        }
        return rows;
    }

    private static void addRows(String key, JsonNode node, List<FigureRow> rows) {
        MeanInterval figure = MeanInterval.in(node);
        if (figure != null) {
            rows.add(new FigureRow(key, figure.mean(), figure.low(), figure.high(), figure.samples()));
        } else if (node.isArray()) {
            for (int i = 0; i < node.size(); i++) {
                addRows(key + "." + node.path(i).path("name").asText(Integer.toString(i)), node.path(i), rows);
            }
        } else {
            node.forEachEntry((name, field) -> addRows(key + "." + name, field, rows));
        }
    }

    private static String fairness(SeedMeans means, JsonNode tenant) {
        return tenant.at("/flows/mean").doubleValue() > 1
                ? column(means, "/jain_index", Cells::index).apply(tenant)
                : Cells.NONE;
    }

    private static String ifAny(SeedMeans means, JsonNode tenant, String pointer) {
        return tenant.at(pointer + "/mean").doubleValue() > 0
                ? column(means, pointer, SeedTables::number).apply(tenant)
                : Cells.NONE;
    }

    /** A mean that leaves seeds out says so, because those are usually the worst. */
    static Function<JsonNode, String> column(SeedMeans means, String pointer, DoubleFunction<String> format) {
        return row -> {
            MeanInterval figure = MeanInterval.in(row.at(pointer));
            return cell(figure, format)
                    + (figure != null && figure.samples() < means.count()
                            ? " (" + Cells.count(figure.samples(), "seed") + ")"
                            : "");
        };
    }

    /** The mean and the distance to either end of its interval, which two digits tell well enough. */
    static String cell(@Nullable MeanInterval figure, DoubleFunction<String> format) {
        if (figure == null) {
            return Cells.NONE;
        }
        String mean = format.apply(figure.mean());
        if (figure.high() == null) {
            return mean;
        }
        double distance = rounded(figure.highOrMean() - figure.mean(), 2).doubleValue();
        // A format with fixed decimals would pad it with zeros that look like precision.
        return mean + " +/- "
                + (distance == 0 ? "0" : format.apply(distance).replaceFirst("(\\.0+|(\\.\\d*[1-9])0+)$", "$2"));
    }

    /** A mean of counts, or a ratio. */
    static String number(double value) {
        return value >= 100
                ? Cells.count(Math.round(value))
                : rounded(value, 3).stripTrailingZeros().toPlainString();
    }

    private static BigDecimal rounded(double value, int digits) {
        return new BigDecimal(value, new MathContext(digits));
    }
}
