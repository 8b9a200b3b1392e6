package org.jroce.lab.output;

import java.util.Locale;
import java.util.StringJoiner;
import org.apache.commons.text.WordUtils;
import org.jroce.core.wire.Packet;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.SwitchResult;
import org.jroce.fabric.study.StudyResult;
import org.jroce.fabric.study.Sweep;
import org.jroce.fabric.study.Variant;
import org.jroce.lab.capture.Captured;
import org.jroce.lab.capture.IcrcState;
import org.jroce.lab.inspect.Analysis;
import org.jroce.lab.table.Cells;
import org.jroce.lab.table.InspectTables;
import org.jroce.lab.table.Table;
import org.jroce.lab.table.Tables;

/** Results for a terminal. */
public final class Summary {
    private static final int MAX_TENANTS = 12;
    private static final int MAX_FLOWS = 8;
    private static final int MAX_QUEUES = 3;
    private static final int MAX_POINTS = 40;
    private static final int MAX_ROWS = 100;
    private static final int WIDTH = 110;

    private final StringJoiner text = new StringJoiner("\n");

    private Summary() {}

    public static String of(StudyResult study) {
        Summary summary = new Summary();
        summary.add(study);
        return summary.text.toString();
    }

    public static String of(SwitchResult result) {
        Summary summary = new Summary();
        summary.text.add("Marks " + Cells.count(result.marks()) + ", pause frames " + Cells.count(result.pauseFrames())
                + ", drops " + Cells.count(result.drops()) + (result.drops() > 0 ? " " + result.dropsByReason() : "")
                + ".");
        result.faults().forEach((name, count) -> summary.text.add(name + ": " + count));
        summary.add(Tables.queues(result.queues(), MAX_ROWS));
        return summary.text.toString();
    }

    public static String of(Analysis analysis) {
        Summary summary = new Summary();
        summary.text.add(InspectTables.totals(analysis));
        InspectTables.all(analysis, MAX_POINTS).forEach(summary::add);
        summary.text.add("");
        InspectTables.findings(analysis, MAX_POINTS).forEach(summary::addPoint);
        return summary.text.toString();
    }

    public static String lineOf(Captured record, long timeNs, Packet packet, IcrcState icrc) {
        return String.format(
                Locale.ROOT,
                "%7d %11.6f %s > %s  %s%s",
                record.number(),
                timeNs / 1e9,
                packet.source(),
                packet.destination(),
                packet,
                icrc == IcrcState.BAD ? ", bad ICRC" : "");
    }

    private void addPoint(String sentence) {
        text.add("* " + WordUtils.wrap(sentence, WIDTH, "\n  ", false));
    }

    private void add(StudyResult study) {
        text.add(study.title());
        Sweep sweep = study.sweep();
        if (sweep != null) {
            add(Tables.points(sweep, sweep.points().size() <= MAX_POINTS ? sweep.points() : sweep.front()));
            text.add("").add(Tables.verdict(sweep, study.cases().get(0).variant()));
        }
        for (StudyResult.Case each : study.cases()) {
            Variant variant = each.variant();
            text.add("");
            if (sweep == null && !(variant.name() + variant.describe()).isEmpty()) {
                text.add("== " + (variant.name() + "  " + variant.describe()).strip());
            }
            add(each.result());
        }
        if (study.cases().size() > 1) {
            text.add("").add("== Side by side");
            add(Tables.cases(study.cases(), MAX_ROWS));
        }
    }

    private void add(Result result) {
        text.add(Tables.totals(result));
        add(Tables.tenants(result, MAX_TENANTS));
        if (result.flows().size() > result.tenants().size()) {
            add(Tables.flows(result, MAX_FLOWS));
        }
        add(Tables.queues(result.queues().stream().limit(MAX_QUEUES).toList(), MAX_QUEUES));
        text.add("");
        result.findings().forEach(finding -> addPoint(finding.text()));
    }

    private void add(Table table) {
        if (!table.rows().isEmpty()) {
            text.add("");
            table.lines().forEach(line -> text.add("  " + line));
        }
    }
}
