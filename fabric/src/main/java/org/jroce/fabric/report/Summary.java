package org.jroce.fabric.report;

import java.util.List;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.SearchResult;
import org.jroce.fabric.result.SimOutcome;
import org.jroce.fabric.result.SwitchResult;
import org.jroce.fabric.run.SeedMeans;
import org.jroce.fabric.run.StudyResult;
import org.jroce.fabric.run.Sweep;
import org.jroce.fabric.run.Variant;
import org.jroce.report.Cells;
import org.jroce.report.TerminalText;

/** Results for a terminal. */
public final class Summary {
    private static final int MAX_TENANTS = 12;
    private static final int MAX_FLOWS = 8;
    private static final int MAX_QUEUES = 3;
    private static final int MAX_POINTS = 40;
    private static final int MAX_ROWS = 100;

    private Summary() {}

    public static String of(SwitchResult result) {
        TerminalText text = new TerminalText();
        text.add("Marks " + Cells.count(result.marks()) + ", pause frames " + Cells.count(result.pauseFrames())
                + ", drops " + Cells.count(result.drops()) + (result.drops() > 0 ? " " + result.dropsByReason() : "")
                + ".");
        result.faults().forEach((name, count) -> text.add(name + ": " + count));
        text.add(Tables.queues(result.queues(), MAX_ROWS));
        return text.toString();
    }

    public static String of(StudyResult study) {
        TerminalText text = new TerminalText().add(study.title());
        Sweep sweep = study.sweep();
        WhoseLatency whose = new WhoseLatency(study.cases().get(0).result());
        if (sweep != null) {
            text.add(SweepTables.points(
                    sweep, sweep.points().size() <= MAX_POINTS ? sweep.points() : sweep.front(), whose));
            text.add("");
            SweepTables.verdict(sweep, study.cases().get(0).variant(), whose).forEach(text::add);
        }
        SearchResult search = study.search();
        if (search != null) {
            text.add(Tables.trials(search));
            text.add("").add(Tables.verdict(search)).add(whose.sentence());
        }
        for (StudyResult.Case each : study.cases()) {
            Variant variant = each.variant();
            text.add("");
            if (sweep == null && !(variant.name() + variant.describe()).isEmpty()) {
                text.add("== " + (variant.name() + "  " + variant.describe()).strip());
            }
            SeedMeans means = each.seeds();
            if (means != null) {
                text.add(SeedTables.heading(means));
                SeedTables.of(means, new WhoseLatency(each.result()), MAX_TENANTS, SlowdownTables.FEW_BUCKETS::contains)
                        .forEach(text::add);
                text.add("").add(SeedTables.firstSeed(each.result()));
            }
            add(text, each.outcome());
            if (sweep != null
                    && each.outcome().isSimulated()
                    && !variant.review().isEmpty()) {
                text.add("").add(StudyReview.text(List.of(variant), true));
            }
        }
        if (study.cases().size() > 1) {
            text.add("").add("== Side by side");
            text.add(Tables.cases(study.cases(), MAX_ROWS));
            text.add(CollectiveTables.cases(study.cases(), MAX_ROWS));
            text.add(SlowdownTables.cases(study.cases(), MAX_ROWS));
        }
        return text.toString();
    }

    private static void add(TerminalText text, SimOutcome outcome) {
        Result result = outcome.result();
        text.add(Tables.totals(outcome));
        text.add(Tables.tenants(result, MAX_TENANTS));
        CollectiveTables.of(result, MAX_POINTS).forEach(text::add);
        if (result.flows().size() > result.tenants().size()) {
            text.add(Tables.flows(result, MAX_FLOWS));
        }
        SlowdownTables.addTo(text, result);
        text.add(Tables.queues(result.queues().stream().limit(MAX_QUEUES).toList(), MAX_QUEUES));
        text.add(Tables.hosts(outcome.hosts(), MAX_POINTS));
        text.add("");
        result.findings().forEach(finding -> text.addPoint(finding.text()));
        CollectiveTables.advice(result).forEach(text::addPoint);
    }
}
