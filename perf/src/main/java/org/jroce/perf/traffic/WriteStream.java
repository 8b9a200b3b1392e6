package org.jroce.perf.traffic;

import java.time.Duration;
import java.util.List;
import org.jroce.perf.control.KeyRecord;
import org.jroce.verbs.Completion;
import org.jroce.verbs.SendRequest;

/**
 * Keeps every lane's send queue full of WRITEs, whose ids count across the lanes. A verified message carries its number
 * as immediate data.
 */
public final class WriteStream {
    private final Lanes lanes;
    private final Layout layout;
    private final List<KeyRecord> targets;
    private final Observer observer;
    private final SendRequest request = new SendRequest();
    private final Completion completion = new Completion();
    private final long[] postedByLane;
    private long messagesPerLane;
    private long posted;
    private long completed;

    /** Hears of each message. */
    public interface Observer {
        Observer NONE = new Observer() {};

        default void onPosting() {}

        default void onCompleted() {}
    }

    public WriteStream(Lanes lanes, List<KeyRecord> targets, Observer observer) {
        this.lanes = lanes;
        this.layout = lanes.layout();
        this.targets = targets;
        this.observer = observer;
        this.postedByLane = new long[layout.queuePairs()];
        MessagePattern.fill(lanes.get(0).bytes(), 0, layout.messageBytes(), 0, 0);
    }

    /** Posts the first messages. Each completion then posts another, up to this many on each lane. */
    public void start(long messagesPerLane) {
        this.messagesPerLane = messagesPerLane;
        for (int i = 0; i < layout.depth(); i++) {
            for (int lane = 0; lane < postedByLane.length; lane++) {
                post(lane);
            }
        }
    }

    /** Posts no more. What is in flight still completes. */
    public void stop() {
        messagesPerLane = 0;
    }

    /** Handles one completion, if one comes in time. */
    public void advance(Duration timeout) throws InterruptedException {
        if (lanes.await(completion, timeout)) {
            completed++;
            observer.onCompleted();
            post((int) (completion.id() % postedByLane.length));
        }
    }

    public boolean isFinished() {
        return completed == posted;
    }

    public long completed() {
        return completed;
    }

    private void post(int index) {
        long message = postedByLane[index];
        if (message >= messagesPerLane) {
            return;
        }
        Lanes.Lane lane = lanes.get(index);
        KeyRecord target = targets.get(index);
        int offset = layout.offsetOf(message);
        request.write(target.address() + offset, target.remoteKey())
                .buffer(lane.row(), offset, layout.messageBytes())
                .id(message * postedByLane.length + index);
        if (layout.verify()) {
            MessagePattern.fill(lane.bytes(), offset, layout.messageBytes(), index, message);
            request.immediate((int) message);
        }
        observer.onPosting();
        lane.qp().post(request);
        postedByLane[index]++;
        posted++;
    }
}
