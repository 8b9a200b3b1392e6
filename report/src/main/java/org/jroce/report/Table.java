package org.jroce.report;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Rows of text. The first columns hold names, and the rest figures. */
public record Table(List<String> headings, int nameColumns, List<List<String>> rows, int rowsLeftOut) {
    /** How a thing fills one column. */
    public record Column<T>(String heading, Function<T, String> cell) {}

    public static <T> Column<T> column(String heading, Function<T, String> cell) {
        return new Column<>(heading, cell);
    }

    /** A column with nothing in it is left out. */
    public static <T> Table of(List<T> things, int maxRows, int nameColumns, List<Column<T>> all) {
        List<T> shown = things.stream().limit(maxRows).toList();
        List<Column<T>> columns = all.stream()
                .filter(column -> shown.stream().map(column.cell).anyMatch(cell -> !cell.equals(Cells.NONE)))
                .toList();
        return new Table(
                columns.stream().map(Column::heading).toList(),
                nameColumns,
                shown.stream()
                        .map(thing -> columns.stream()
                                .map(column -> column.cell.apply(thing))
                                .toList())
                        .toList(),
                things.size() - shown.size());
    }

    public List<String> lines() {
        List<List<String>> all =
                Stream.concat(Stream.of(headings), rows.stream()).toList();
        int[] widths = IntStream.range(0, headings.size())
                .map(column -> all.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .toArray();
        Stream<String> lines = all.stream()
                .map(row -> IntStream.range(0, widths.length)
                        .mapToObj(i -> i < nameColumns
                                ? StringUtils.rightPad(row.get(i), widths[i])
                                : StringUtils.leftPad(row.get(i), widths[i]))
                        .collect(Collectors.joining("  "))
                        .stripTrailing());
        return Stream.concat(
                        lines,
                        rowsLeftOut == 0 ? Stream.empty() : Stream.of("and " + Cells.count(rowsLeftOut) + " more"))
                .toList();
    }
}
