package org.jroce.fabric.shard;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.run.Study;

/**
 * One of several parts of a study. The runs are dealt out in turn, so that neighbours, which take about equally long,
 * go to different shards.
 *
 * @param number from 1
 */
public record Shard(int number, int count) {
    public static final int MAX_COUNT = Study.MAX_RUNS;

    private static final Pattern TEXT = Pattern.compile("\\s*(\\d{1,9})\\s*/\\s*(\\d{1,9})\\s*");

    public Shard {
        if (count < 1 || count > MAX_COUNT) {
            throw new IllegalArgumentException("in I/N, N must be from 1 to " + MAX_COUNT + ", not " + count);
        }
        if (number < 1 || number > count) {
            throw new IllegalArgumentException("in I/N, I counts from 1 to " + count + ", and cannot be " + number
                    + ". Number a job array likewise, as in --array=1-" + count);
        }
    }

    public static Shard parse(String text) {
        Matcher matcher = TEXT.matcher(text);
        if (!matcher.matches()) {
            throw new IllegalArgumentException(
                    "needs I/N, such as 1/4 for the first of four, not " + Entry.quote(text));
        }
        return new Shard(Integer.parseInt(matcher.group(1)), Integer.parseInt(matcher.group(2)));
    }

    public static Shard holding(int run, int count) {
        return new Shard(run % count + 1, count);
    }

    public List<Integer> runsOf(Study study) {
        return IntStream.iterate(number - 1, run -> run < study.runs(), run -> run + count)
                .boxed()
                .toList();
    }

    @Override
    public String toString() {
        return number + "/" + count;
    }
}
