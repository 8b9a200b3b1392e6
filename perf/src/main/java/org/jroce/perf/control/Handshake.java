package org.jroce.perf.control;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jroce.perf.measure.Bandwidth;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.Setup;
import org.jroce.perf.plan.Terms;
import org.jroce.report.RunFailure;

/** The exchanges that follow the {@link Negotiation}: QP keys, barriers and results. */
public final class Handshake {
    public static final String START = "while exchanging the start signal";

    private final ControlChannel channel;
    private final Terms terms;
    private final KeyFormat format;
    private final Duration timeout;
    private final List<KeyRecord> theirs = new ArrayList<>();
    private List<KeyRecord> own = List.of();

    public Handshake(ControlChannel channel, Opening opening, Terms terms, Duration timeout) {
        this.channel = channel;
        this.terms = terms;
        this.format = KeyFormat.of(terms, opening);
        this.timeout = timeout;
    }

    /** A barrier from before there are keys to repeat. */
    public void blankBarrier(String step) throws InterruptedException {
        // Only the fields are zero: perftest leaves the padding between them as it found it on its stack.
        KeyRecord answer = format.parse(channel.exchange(step, new byte[format.length()], timeout));
        if (answer.endpoint().queuePairNumber() != 0) {
            throw new RunFailure(
                    step + ", " + channel.peer() + " announced a QP of its own. It has -z, and this end -R");
        }
    }

    /** The first round of keys, from which the QPs are connected. perftest compares no -q, but a difference shows. */
    public List<KeyRecord> learnPeer(List<KeyRecord> ownKeys) throws InterruptedException {
        own = ownKeys;
        for (KeyRecord record : own) {
            KeyRecord answer = trade("while exchanging QP keys", record, timeout);
            if (answer.endpoint().queuePairNumber() == 0 && terms.setup() == Setup.CM_HANDSHAKE) {
                throw new RunFailure(
                        "while exchanging QP keys, " + channel.peer() + " announced no QP. It has -R, and this end -z");
            }
            if (!theirs.isEmpty() && answer.equals(theirs.get(0))) {
                throw differentQpCount("only " + theirs.size());
            }
            theirs.add(answer);
        }
        return List.copyOf(theirs);
    }

    /** The second round, with as many barriers around it as perftest's program for this test has. */
    public void confirm() throws InterruptedException {
        String step = "while exchanging QP keys again";
        if (terms.operation().isSend()) {
            requireSame(0, trade(step, own.get(0), timeout));
        }
        for (int i = 0; i < own.size(); i++) {
            requireSame(i, trade(step, own.get(i), timeout));
        }
        int barriers = terms.operation().isSend() ? 0 : terms.metric() == Metric.LATENCY ? 2 : 1;
        for (int i = 0; i < barriers; i++) {
            trade(START, own.get(0), timeout);
        }
    }

    /** It may be a whole run away, so it has no timeout of its own. */
    public void barrier(String step) throws InterruptedException {
        trade(step, own.get(0), ControlChannel.WATCHED);
    }

    /** The start barrier of a test that uses receive requests. The peer has posted them once this returns. */
    public void awaitPeerReceives() throws InterruptedException {
        if (terms.operation().usesReceives()) {
            barrier(START);
        }
    }

    /**
     * Trades results, in five exchanges of eight bytes, and returns the peer's. A stock passive server's are
     * uninitialised memory.
     *
     * @param unitBytes what one unit of bandwidth is on this side, since a stock peer prints our numbers as they come
     */
    public Bandwidth tradeResults(Bandwidth result, double unitBytes) throws InterruptedException {
        long[] fields = {
            result.messageBytes(),
            result.messages(),
            Double.doubleToLongBits(result.peakBytesPerSecond() / unitBytes),
            Double.doubleToLongBits(result.averageBytesPerSecond() / unitBytes),
            Double.doubleToLongBits(result.messagesPerSecond() / 1e6)
        };
        for (int i = 0; i < fields.length; i++) {
            fields[i] = tradeNumbers("while exchanging results", fields[i])[0];
        }
        // No unit travels, but size times message rate gives the average, and so the peer's unit.
        double theirRate = Double.longBitsToDouble(fields[4]) * 1e6;
        double theirAverage = Double.longBitsToDouble(fields[3]);
        double theirUnitBytes = theirAverage > 0 ? fields[0] * theirRate / theirAverage : 0;
        return new Bandwidth(fields[0], fields[1], Double.longBitsToDouble(fields[2]) * theirUnitBytes, theirRate);
    }

    public long[] tradeNumbers(String step, long... numbers) throws InterruptedException {
        ByteBuffer record = ByteBuffer.allocate(numbers.length * Long.BYTES);
        record.asLongBuffer().put(numbers);
        long[] answer = new long[numbers.length];
        ByteBuffer.wrap(channel.exchange(step, record.array(), ControlChannel.WATCHED))
                .asLongBuffer()
                .get(answer);
        return answer;
    }

    private KeyRecord trade(String step, KeyRecord record, Duration patience) throws InterruptedException {
        return format.parse(channel.exchange(step, format.write(record), patience));
    }

    private void requireSame(int index, KeyRecord answer) {
        if (answer.endpoint().queuePairNumber() != theirs.get(index).endpoint().queuePairNumber()) {
            boolean known = theirs.stream().anyMatch(record -> record.endpoint().equals(answer.endpoint()));
            throw known
                    ? new RunFailure("while exchanging QP keys again, " + channel.peer()
                            + " announced its QPs in the order of another test than " + terms.testName())
                    : differentQpCount("more");
        }
    }

    private RunFailure differentQpCount(String theirCount) {
        return new RunFailure("while exchanging QP keys, this side announced " + own.size() + " QPs and "
                + channel.peer() + " " + theirCount + ". Give both the same -q");
    }
}
