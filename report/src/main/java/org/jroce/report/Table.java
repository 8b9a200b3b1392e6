package org.jroce.report;

import static org.apache.commons.lang3.StringUtils.leftPad;
import static org.apache.commons.lang3.StringUtils.rightPad;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jsoup.nodes.Element;

/** A table with a row for each of some things, which can be printed as text or added to an HTML page. */
public final class Table<T> {
    private final List<T> rows;
    private final int rowsLeftOut;
    private final List<Column> columns = new ArrayList<>();
    private String title = "";
    private Predicate<T> isMarked = row -> false;

    /** @param cells the heading, and then a cell for each row */
    private record Column(boolean holdsNames, List<String> cells, int width) {}

    public Table(List<T> things, int maxRows) {
        this.rows = things.stream().limit(maxRows).toList();
        this.rowsLeftOut = things.size() - rows.size();
    }

    /** Adds a column that is aligned to the left. A column that holds only {@link Cells#NONE} is left out. */
    public Table<T> names(String heading, Function<T, String> cell) {
        return add(true, heading, cell);
    }

    /** Adds a column that is aligned to the right. */
    public Table<T> figures(String heading, Function<T, String> cell) {
        return add(false, heading, cell);
    }

    private Table<T> add(boolean holdsNames, String heading, Function<T, String> cell) {
        List<String> cells =
                Stream.concat(Stream.of(heading), rows.stream().map(cell)).toList();
        if (!cells.stream().skip(1).allMatch(Cells.NONE::equals)) {
            int width = cells.stream().mapToInt(String::length).max().orElseThrow();
            columns.add(new Column(holdsNames, cells, width));
        }
        return this;
    }

    /** The title is shown only on a page. */
    public Table<T> titled(String text) {
        title = text;
        return this;
    }

    /** These rows stand out on a page. */
    public Table<T> marking(Predicate<T> rowsToMark) {
        isMarked = rowsToMark;
        return this;
    }

    public boolean isEmpty() {
        return rows.isEmpty();
    }

    List<String> lines() {
        List<String> lines = new ArrayList<>();
        for (int row = 0; row <= rows.size(); row++) {
            StringJoiner line = new StringJoiner("  ");
            for (Column column : columns) {
                String cell = column.cells.get(row);
                line.add(column.holdsNames ? rightPad(cell, column.width) : leftPad(cell, column.width));
            }
            lines.add(line.toString().stripTrailing());
        }
        if (rowsLeftOut > 0) {
            lines.add("and " + Cells.count(rowsLeftOut) + " more");
        }
        return lines;
    }

    public void addTo(Element parent) {
        Element figure = parent.appendElement("figure");
        if (!title.isEmpty()) {
            figure.appendElement("figcaption").text(title);
        }
        // It can take the focus, so that the arrow keys scroll it on a narrow screen.
        Element table = figure.appendElement("div")
                .addClass("table")
                .attr("tabindex", "0")
                .appendElement("table");
        Element head = table.appendElement("thead");
        Element body = table.appendElement("tbody");
        for (int row = 0; row <= rows.size(); row++) {
            Element line = (row == 0 ? head : body).appendElement("tr");
            if (row > 0 && isMarked.test(rows.get(row - 1))) {
                line.addClass("marked");
            }
            for (Column column : columns) {
                String text = column.cells.get(row);
                Element cell = row == 0
                        ? LineBreaks.setText(line.appendElement("th"), text)
                        : line.appendElement("td").text(text);
                if (column.holdsNames) {
                    cell.addClass("name");
                }
            }
        }
        if (rowsLeftOut > 0) {
            Page.addNote(figure, Cells.count(rowsLeftOut) + " more are in the JSON.");
        }
    }
}
