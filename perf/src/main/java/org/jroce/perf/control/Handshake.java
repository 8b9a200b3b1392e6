package org.jroce.perf.control;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jroce.perf.measure.Bandwidth;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.plan.TestParameters;
import org.jroce.report.RunFailure;

/** The exchanges that follow the {@link Negotiation}: QP keys, barriers and results. */
public final class Handshake {
    public static final String START = "while exchanging the start signal";

    private final ControlChannel channel;
    private final TestParameters test;
    private final KeyFormat format;
    private final Duration timeout;
    private final List<KeyRecord> theirs = new ArrayList<>();
    private List<KeyRecord> own = List.of();

    public Handshake(ControlChannel channel, PeerInfo peerInfo, TestParameters test, Duration timeout) {
        this.channel = channel;
        this.test = test;
        this.format = KeyFormat.of(test, peerInfo);
        this.timeout = timeout;
    }

    /** A barrier that sends an all-zero key record, because the QPs' keys are not known yet. */
    public void blankBarrier(String step) throws InterruptedException {
        // Only the fields are zero: perftest leaves the padding between them as it found it on its stack.
        KeyRecord answer = format.parse(channel.exchange(step, new byte[format.length()], timeout));
        if (answer.endpoint().queuePairNumber() != 0) {
            throw new RunFailure(
                    step + ", " + channel.peer() + " announced a QP of its own. It has -z, and this end -R");
        }
    }

    /** The first exchange of keys, which connects the QPs. A different -q shows as a repeated key record. */
    public List<KeyRecord> learnPeer(List<KeyRecord> ownKeys) throws InterruptedException {
        own = ownKeys;
        for (KeyRecord record : own) {
            KeyRecord answer = exchangeKeys("while exchanging QP keys", record, timeout);
            if (answer.endpoint().queuePairNumber() == 0 && test.setup() == SetupMethod.CM_HANDSHAKE) {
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

    /** The second exchange of keys, with the same barriers around it as in perftest's program for this test. */
    public void confirm() throws InterruptedException {
        confirmKeys();
        exchangeStartSignals();
    }

    /** The first half of {@link #confirm}. A client sends nothing until the server has done the second. */
    public void confirmKeys() throws InterruptedException {
        String step = "while exchanging QP keys again";
        if (test.operation().isSend()) {
            requireSame(0, exchangeKeys(step, own.get(0), timeout));
        }
        for (int i = 0; i < own.size(); i++) {
            requireSame(i, exchangeKeys(step, own.get(i), timeout));
        }
    }

    public void exchangeStartSignals() throws InterruptedException {
        int barriers = test.operation().isSend() ? 0 : test.metric() == Metric.LATENCY ? 2 : 1;
        for (int i = 0; i < barriers; i++) {
            exchangeKeys(START, own.get(0), timeout);
        }
    }

    /** Waits for the peer without a timeout, because the peer may answer only when a whole run is over. */
    public void barrier(String step) throws InterruptedException {
        exchangeKeys(step, own.get(0), ControlChannel.NO_TIMEOUT);
    }

    /** The start barrier of a test that uses receive requests. The peer has posted them once this returns. */
    public void awaitPeerReceives() throws InterruptedException {
        if (test.operation().usesReceives()) {
            barrier(START);
        }
    }

    /**
     * Exchanges results as five records of eight bytes, and returns the peer's. A passive stock server sends
     * uninitialised memory.
     *
     * @param unitBytes what one unit of bandwidth is on this side, since a stock peer prints our numbers as they come
     */
    public Bandwidth exchangeResults(Bandwidth result, double unitBytes) throws InterruptedException {
        long[] fields = {
            result.messageBytes(),
            result.messages(),
            Double.doubleToLongBits(result.peakBytesPerSecond() / unitBytes),
            Double.doubleToLongBits(result.averageBytesPerSecond() / unitBytes),
            Double.doubleToLongBits(result.messagesPerSecond() / 1e6)
        };
        for (int i = 0; i < fields.length; i++) {
            fields[i] = exchangeNumbers("while exchanging results", fields[i])[0];
        }
        // The peer's unit is not sent, so it is derived from the message size, the rate and the average.
        double theirRate = Double.longBitsToDouble(fields[4]) * 1e6;
        double theirAverage = Double.longBitsToDouble(fields[3]);
        double theirUnitBytes = theirAverage > 0 ? fields[0] * theirRate / theirAverage : 0;
        return new Bandwidth(fields[0], fields[1], Double.longBitsToDouble(fields[2]) * theirUnitBytes, theirRate);
    }

    public long[] exchangeNumbers(String step, long... numbers) throws InterruptedException {
        ByteBuffer record = ByteBuffer.allocate(numbers.length * Long.BYTES);
        record.asLongBuffer().put(numbers);
        long[] answer = new long[numbers.length];
        ByteBuffer.wrap(channel.exchange(step, record.array(), ControlChannel.NO_TIMEOUT))
                .asLongBuffer()
                .get(answer);
        return answer;
    }

    private KeyRecord exchangeKeys(String step, KeyRecord record, Duration timeout) throws InterruptedException {
        return format.parse(channel.exchange(step, format.write(record), timeout));
    }

    private void requireSame(int index, KeyRecord answer) {
        if (answer.endpoint().queuePairNumber() != theirs.get(index).endpoint().queuePairNumber()) {
            boolean known = theirs.stream().anyMatch(record -> record.endpoint().equals(answer.endpoint()));
            throw known
                    ? new RunFailure("while exchanging QP keys again, " + channel.peer()
                            + " announced its QPs in the order of another test than " + test.testName())
                    : differentQpCount("more");
        }
    }

    private RunFailure differentQpCount(String theirCount) {
        return new RunFailure("while exchanging QP keys, this side announced " + own.size() + " QPs and "
                + channel.peer() + " " + theirCount + ". Give both the same -q");
    }
}
