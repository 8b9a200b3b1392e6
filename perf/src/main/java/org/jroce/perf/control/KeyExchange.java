package org.jroce.perf.control;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jroce.perf.RunFailure;

/** The rounds of {@link KeyRecord}s. perftest compares no options, but a difference in {@code -q} shows here. */
public final class KeyExchange {
    private final ControlChannel channel;
    private final List<KeyRecord> own;
    private final List<KeyRecord> theirs = new ArrayList<>();
    private final Duration timeout;

    public KeyExchange(ControlChannel channel, List<KeyRecord> own, Duration timeout) {
        this.channel = channel;
        this.own = own;
        this.timeout = timeout;
    }

    /** The first round, from which the QPs are connected. */
    public List<KeyRecord> learnPeer() throws InterruptedException {
        for (KeyRecord record : own) {
            KeyRecord answer = KeyRecord.parse(channel.exchange("QP keys", record.toBytes(), timeout));
            if (!theirs.isEmpty() && answer.equals(theirs.get(0))) {
                throw differentQpCount("only " + theirs.size());
            }
            theirs.add(answer);
        }
        return theirs;
    }

    /** The second round and a barrier, after which both ends are connected. */
    public void confirm() throws InterruptedException {
        for (int i = 0; i < own.size(); i++) {
            KeyRecord answer =
                    KeyRecord.parse(channel.exchange("QP keys again", own.get(i).toBytes(), timeout));
            if (!answer.endpoint().equals(theirs.get(i).endpoint())) {
                throw differentQpCount("more");
            }
        }
        barrier("the start signal");
    }

    public void barrier(String step) throws InterruptedException {
        KeyRecord.parse(channel.exchange(step, own.get(0).toBytes(), timeout));
    }

    /** A barrier that may be a whole run away. */
    public void barrier(String step, Runnable watchdog) throws InterruptedException {
        KeyRecord.parse(channel.exchange(step, own.get(0).toBytes(), watchdog));
    }

    private RunFailure differentQpCount(String theirCount) {
        return new RunFailure("this side has " + own.size() + " QPs and " + channel.peer() + " has " + theirCount
                + ". Give both the same -q");
    }
}
