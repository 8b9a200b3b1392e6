package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the standard output of a bandwidth or latency test, whether ours or perftest's. */
record Report(ProgramResult result) {
    private static final String ROW = "#bytes.*\\n (\\d+) +(\\d+) ";
    private static final Pattern ANY_ROW = Pattern.compile("(?m)^ (\\d+) +(\\d+) +\\d+\\.\\d+");
    private static final String SERVED = "Counted at this responder: (\\d+) messages, (\\d+) bytes";

    /** The first two columns of the table. */
    record Row(long messageBytes, long messages) {}

    /** Waits for a run that must succeed. */
    static Report of(Program program) {
        return new Report(program.await().succeeded());
    }

    long messageBytes() {
        return number(ROW, 1);
    }

    long messages() {
        return number(ROW, 2);
    }

    List<Row> rows() {
        return ANY_ROW.matcher(result.out())
                .results()
                .map(row -> new Row(Long.parseLong(row.group(1)), Long.parseLong(row.group(2))))
                .toList();
    }

    long servedMessages() {
        return number(SERVED, 1);
    }

    long servedBytes() {
        return number(SERVED, 2);
    }

    /** The first word of a setting above the table, such as "Connection type". */
    String setting(String name) {
        return find(Pattern.quote(name) + "\\s*: (\\S+)").group(1);
    }

    long pathMtuBytes() {
        return number("Mtu +: (\\d+)", 1);
    }

    long verifiedBytes() {
        return number("Verified \\d+ messages, (\\d+) bytes: all intact", 1);
    }

    long firstQpn() {
        return Long.parseLong(find("local address.* QPN 0x(\\p{XDigit}+)").group(1), 16);
    }

    long counter(String name) {
        return number("(?m)^" + name + ": (\\d+)$", 1);
    }

    private long number(String pattern, int group) {
        return Long.parseLong(find(pattern).group(group));
    }

    private Matcher find(String pattern) {
        Matcher matcher = Pattern.compile(pattern).matcher(result.out());
        assertThat(matcher.find()).as("'%s' in %s", pattern, result).isTrue();
        return matcher;
    }
}
