package org.jroce.fabric.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.collections.Int2IntCounterMap;
import org.apache.commons.csv.CSVFormat;
import org.jroce.fabric.result.FlowLog;
import org.jroce.fabric.result.SimOutcome;
import org.jroce.fabric.run.StudyResult;
import org.jroce.fabric.topology.Topology;
import org.jroce.report.TimelineFile;

/** Each flow's completion time, as CSV and in the form of the {@code fct.txt} of HPCC's ns-3 model. */
public final class FctFiles {
    private static final String CSV_HEADING =
            "case,tenant,src,dst,priority,dport,bytes,start_ns,fct_ns,ideal_ns,slowdown,state\r\n";

    /** That model numbers the flows of each pair of hosts from here. */
    private static final int FIRST_SOURCE_PORT = 10_000;

    private static final int FIRST_ADDRESS = 0x0B00_0001;

    private FctFiles() {}

    /** The cases that have such flows. */
    public static List<StudyResult.Case> casesOf(StudyResult study) {
        return study.cases().stream()
                .filter(each -> each.outcome().flowLog().size() > 0)
                .toList();
    }

    /** With several cases, {@code fct.txt} becomes {@code fct_CASE.txt}, which is how HPCC's script names them. */
    public static Path pathOf(Path given, StudyResult study, StudyResult.Case each) {
        if (study.cases().size() == 1) {
            return given;
        }
        String name = given.getFileName().toString();
        int dot = name.lastIndexOf('.') > 0 ? name.lastIndexOf('.') : name.length();
        return given.resolveSibling(
                name.substring(0, dot) + "_" + URLEncoder.encode(each.variant().name(), UTF_8) + name.substring(dot));
    }

    /** Each line is {@code sip dip sport dport size start_ns fct_ns standalone_fct_ns}, for a flow that finished. */
    public static Stream<String> textLines(SimOutcome outcome) {
        FlowLog log = outcome.flowLog();
        Topology topology = outcome.topology();
        char[] sourcePorts = new char[log.size()];
        Int2IntCounterMap flowsByPair = new Int2IntCounterMap(0);
        for (int flow = 0; flow < log.size(); flow++) {
            int pair = log.source(flow).from() * topology.hosts() + log.to(flow);
            sourcePorts[flow] = (char) (FIRST_SOURCE_PORT + flowsByPair.getAndIncrement(pair));
        }
        return IntStream.range(0, log.size())
                .filter(flow -> log.fate(flow) == FlowLog.Fate.FINISHED)
                .mapToObj(flow -> address(topology.idOf(log.source(flow).from())) + " "
                        + address(topology.idOf(log.to(flow))) + " " + (int) sourcePorts[flow] + " " + log.port(flow)
                        + " " + log.bytes(flow) + " " + log.startNs(flow) + " " + log.fctNs(flow) + " "
                        + log.idealNs(flow) + "\n");
    }

    /** Node 258 is 11.1.2.1, in hexadecimal. */
    private static String address(int id) {
        return HexFormat.of().toHexDigits(FIRST_ADDRESS + (id << Byte.SIZE));
    }

    /** Every flow has a row, finished or not. */
    static Stream<String> csvLines(List<StudyResult.Case> cases) {
        return Stream.concat(Stream.of(CSV_HEADING), cases.stream().flatMap(FctFiles::csvLines));
    }

    private static Stream<String> csvLines(StudyResult.Case each) {
        FlowLog log = each.outcome().flowLog();
        Topology topology = each.outcome().topology();
        Map<String, String> textCells = new HashMap<>();
        return IntStream.range(0, log.size()).mapToObj(flow -> {
            FlowLog.Source source = log.source(flow);
            FlowLog.Fate fate = log.fate(flow);
            boolean isFinished = fate == FlowLog.Fate.FINISHED;
            String names = textCells.computeIfAbsent(
                    source.tenant(),
                    tenant -> CSVFormat.RFC4180.format(
                            TimelineFile.asText(each.variant().name()), TimelineFile.asText(tenant)));
            return names + "," + topology.idOf(source.from()) + "," + topology.idOf(log.to(flow)) + ","
                    + source.priority() + "," + log.port(flow) + "," + log.bytes(flow) + "," + log.startNs(flow) + ","
                    + (isFinished ? log.fctNs(flow) : "") + "," + (log.idealNs(flow) > 0 ? log.idealNs(flow) : "") + ","
                    + (isFinished ? BigDecimal.valueOf(Math.round(1e4 * log.slowdown(flow)), 4) : "") + ","
                    + fate.name().toLowerCase(Locale.ROOT) + "\r\n";
        });
    }
}
