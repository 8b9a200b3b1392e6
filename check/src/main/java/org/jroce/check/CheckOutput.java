package org.jroce.check;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.check.Judgement.CheckVerdict;
import org.jroce.report.Json;
import org.jroce.report.JunitXml;
import org.jroce.report.Plot;
import org.jsoup.nodes.Element;
import org.jspecify.annotations.Nullable;

/**
 * The verdicts as text, JSON and JUnit XML.
 *
 * @param error why the rest of the checks were not run
 * @param pcapFolder where each check's packets are, under its name
 */
public record CheckOutput(
        String peer,
        List<CheckResult> results,
        @Nullable String error,
        @Nullable Path pcapFolder) {
    private static final int MAX_TRACE_LINES = 40;

    private record CheckJson(
            String name,
            CheckVerdict verdict,
            String rule,
            String expected,
            String seen,
            Map<String, Double> figures,
            @Nullable Plot curve,
            List<String> trace,
            @Nullable String pcap) {}

    private record SuiteJson(
            String peer, List<CheckJson> checks, @Nullable String error) {}

    public static Path pcapOf(Path folder, CheckResult result) {
        return folder.resolve(result.check().name() + ".pcap");
    }

    /** One line for the terminal. A failed check also shows what was expected, and its packets. */
    public static String textOf(CheckResult result) {
        Judgement judgement = result.judgement();
        String head = String.format(
                "%-11s  %-24s  ", judgement.verdict(), result.check().name());
        return switch (judgement.verdict()) {
            case PASS -> head + result.check().rule();
            case FAIL ->
                head + result.check().rule() + "\n" + details(result).indent(15).stripTrailing();
            case MEASURED, UNSUPPORTED -> head + judgement.seen();
        };
    }

    private static String details(CheckResult result) {
        return "expected " + result.judgement().expected() + ", but saw "
                + result.judgement().seen() + "\n" + String.join("\n", traceOf(result));
    }

    private static List<String> traceOf(CheckResult result) {
        return result.packets().stream()
                .limit(MAX_TRACE_LINES)
                .map(Object::toString)
                .toList();
    }

    public long count(CheckVerdict verdict) {
        return results.stream()
                .filter(result -> result.judgement().verdict() == verdict)
                .count();
    }

    public String totals() {
        return Stream.of(CheckVerdict.values())
                .map(verdict -> count(verdict) + " " + verdict)
                .collect(Collectors.joining(", ", "", "."));
    }

    public String toJson() {
        return Json.of(new SuiteJson(peer, results.stream().map(this::entryOf).toList(), error));
    }

    private CheckJson entryOf(CheckResult result) {
        Judgement judgement = result.judgement();
        return new CheckJson(
                result.check().name(),
                judgement.verdict(),
                result.check().rule(),
                judgement.expected(),
                judgement.seen(),
                new TreeMap<>(judgement.figures()),
                judgement.curve(),
                traceOf(result),
                pcapFolder == null ? null : pcapOf(pcapFolder, result).toString());
    }

    public String toJunitXml() {
        JunitXml xml = new JunitXml("jroce check " + peer, "jroce.check");
        for (CheckResult result : results) {
            Element test = xml.addTest(result.check().name());
            if (result.judgement().verdict() == CheckVerdict.FAIL) {
                test.appendElement("failure")
                        .attr("message", result.check().rule())
                        .text(details(result));
            } else if (result.judgement().verdict() == CheckVerdict.UNSUPPORTED) {
                test.appendElement("skipped").attr("message", result.judgement().seen());
            }
            test.appendElement("system-out").text(result.judgement().seen());
        }
        if (error != null) {
            xml.addTest("the peer").appendElement("error").text(error);
        }
        return xml.toString();
    }
}
