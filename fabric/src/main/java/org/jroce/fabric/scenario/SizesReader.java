package org.jroce.fabric.scenario;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jroce.fabric.document.ColumnFile;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.traffic.SizeDistribution;
import org.jroce.report.Cells;
import org.jroce.transport.queue.WorkRequest;

/** The key {@code sizes}: a published name, a file, a cumulative table, or a mix of exact sizes. */
final class SizesReader {
    private static final int MAX_ROWS = 100_000;

    /** Lets three shares of 33.33% pass for a whole. */
    private static final double ROUNDING = 0.001;

    private SizesReader() {}

    static SizeDistribution read(Entry entry) {
        if (entry.isMapping()) {
            return entry.has("exact") ? mix(entry.allowing(List.of("exact")).get("exact")) : table(entry);
        }
        List<String> names =
                SizeDistribution.PUBLISHED.keySet().stream().sorted().toList();
        return isFile(entry) ? file(entry) : requireNonNull(SizeDistribution.PUBLISHED.get(Values.oneOf(entry, names)));
    }

    /** A word that is neither a file nor like a path is taken for a name, so that a misspelt one gets a hint. */
    static boolean isFile(Entry entry) {
        return !entry.isMapping()
                && !SizeDistribution.PUBLISHED.containsKey(entry.text())
                && (entry.text().matches(".*[./].*") || Files.isRegularFile(Values.path(entry)));
    }

    static int size(Entry entry) {
        return (int) Values.bytes(entry, 1, WorkRequest.MAX_MESSAGE_BYTES);
    }

    private static SizeDistribution.CdfPoint point(Map.Entry<String, Entry> field) {
        Entry share = field.getValue();
        return new SizeDistribution.CdfPoint(
                size(new Entry(share.origin(), share.key(), field.getKey(), null, Map.of())), Values.share(share));
    }

    private static SizeDistribution table(Entry entry) {
        List<SizeDistribution.CdfPoint> points = new ArrayList<>();
        SizeDistribution.CdfPoint last = new SizeDistribution.CdfPoint(0, 0);
        for (Map.Entry<String, Entry> field : entry.asMapping().entrySet()) {
            SizeDistribution.CdfPoint point = point(field);
            if (point.bytes() <= last.bytes() || point.share() < last.share()) {
                throw field.getValue().refuse("the sizes must rise, and each share counts all messages up to its size");
            }
            points.add(point);
            last = point;
        }
        if (last.share() != 1) {
            throw entry.refuse("must end at 100%, as in {10KB: 60%, 1MB: 100%}. For these sizes and no others, write"
                    + " {exact: {10KB: 60%, 1MB: 40%}}");
        }
        return new SizeDistribution(points);
    }

    /** Each size is a step of the cumulative distribution: two points, with nothing to interpolate between them. */
    private static SizeDistribution mix(Entry entry) {
        List<SizeDistribution.CdfPoint> parts = entry.asMapping().entrySet().stream()
                .map(SizesReader::point)
                .sorted(Comparator.comparingDouble(SizeDistribution.CdfPoint::bytes))
                .toList();
        List<SizeDistribution.CdfPoint> points = new ArrayList<>();
        double sum = 0;
        for (SizeDistribution.CdfPoint part : parts) {
            points.add(new SizeDistribution.CdfPoint(part.bytes(), sum));
            sum += part.share();
            points.add(new SizeDistribution.CdfPoint(part.bytes(), sum));
        }
        if (Math.abs(sum - 1) > ROUNDING) {
            throw entry.refuse(
                    "the shares must add up to 100%, as in {10KB: 60%, 1MB: 40%}, and not to " + Cells.percent(sum));
        }
        return scaledToOne(points);
    }

    /** HPCC's files end at 100. Those of other simulators end at 1, which can mean nothing else. */
    private static SizeDistribution file(Entry name) {
        List<SizeDistribution.CdfPoint> points = new ArrayList<>();
        SizeDistribution.CdfPoint last = new SizeDistribution.CdfPoint(0, 0);
        try (ColumnFile file = new ColumnFile(name)) {
            while (file.next()) {
                file.requireColumns(2, 2, "a size in bytes and the percentage of flows up to it, as in '10000 15'");
                SizeDistribution.CdfPoint point = new SizeDistribution.CdfPoint(
                        file.decimal(0, "bytes", WorkRequest.MAX_MESSAGE_BYTES), file.decimal(1, "percent", 100));
                if (point.bytes() < last.bytes() || point.share() < last.share()) {
                    throw file.refuse("neither the size nor the percentage may be lower than on the line before");
                }
                if (points.size() == MAX_ROWS) {
                    throw file.refuse("a file of sizes may have at most " + MAX_ROWS + " rows");
                }
                points.add(point);
                last = point;
            }
            if (last.share() != 100 && last.share() != 1) {
                throw file.refuse("the last row must reach 100 percent, as in '30000000 100'");
            }
            SizeDistribution sizes = scaledToOne(points);
            if (sizes.meanBytes() < 1) {
                throw file.refuse("the mean size must be at least one byte");
            }
            return sizes;
        }
    }

    private static SizeDistribution scaledToOne(List<SizeDistribution.CdfPoint> points) {
        double whole = points.get(points.size() - 1).share();
        return new SizeDistribution(points.stream()
                .map(point -> new SizeDistribution.CdfPoint(point.bytes(), point.share() / whole))
                .toList());
    }
}
