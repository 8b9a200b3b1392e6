package org.jroce.perf.traffic;

import java.util.ArrayDeque;
import org.jroce.perf.measure.Observer;
import org.jroce.perf.plan.TestOperation;
import org.jroce.verbs.Completion;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.SendRequest;
import org.jspecify.annotations.Nullable;

/** Posts the requests of one end, size by size, and keeps count of their completions. */
public final class Outbox {
    private final Lanes lanes;
    private final Layout layout;
    private final TestOperation operation;
    private final int laneCount;
    private final @Nullable Verifier verifier;
    private final @Nullable ValidationLayout validation;
    private final SendRequest request = new SendRequest();
    private final byte[] inline;

    /** The lanes that have room and messages left. They take turns. */
    private final ArrayDeque<Lane> line = new ArrayDeque<>();

    private Observer observer = Observer.NONE;
    private int messageBytes;
    private long unfinished;
    private long completedEver;
    private long completedBytesEver;

    Outbox(Lanes lanes, @Nullable Verifier verifier) {
        this.lanes = lanes;
        this.layout = lanes.layout();
        this.operation = layout.terms().operation();
        this.laneCount = lanes.all().size();
        this.verifier = verifier;
        this.inline = new byte[layout.inlineBytes()];
        this.validation = layout.terms().validates() ? ValidationLayout.of(layout.terms()) : null;
    }

    /** Makes ready for a size. Nothing is posted yet. */
    public void begin(int messageBytes, long messagesPerLane, Observer observer) {
        this.messageBytes = messageBytes;
        this.observer = observer;
        for (Lane lane : lanes.all()) {
            lane.quota = messagesPerLane;
            lane.posted = 0;
            lane.completed = 0;
            joinLineIfReady(lane);
        }
    }

    /** The QP on which {@link #postNext} will post, if there {@link #hasRoom is room}. */
    public QueuePair nextQp() {
        return line.getFirst().qp;
    }

    /** Posts one list on the next lane that has room, and returns how many requests that was. */
    public int postNext() {
        Lane lane = line.pollFirst();
        if (lane == null) {
            return 0;
        }
        lane.isInLine = false;
        int count = (int) Math.min(layout.postList(), lane.quota - lane.posted);
        for (int i = 1; i <= count; i++) {
            post(lane, i > 1 && i == count);
        }
        joinLineIfReady(lane);
        return count;
    }

    /** Sends no more, except that a lane whose last request was not signalled needs one that is. */
    public void stop() {
        line.clear();
        for (Lane lane : lanes.all()) {
            boolean endsInSilence = lane.posted % layout.completionInterval() != 0;
            lane.quota = Math.min(lane.quota, lane.posted + (endsInSilence ? 1 : 0));
            lane.isInLine = false;
            joinLineIfReady(lane);
        }
    }

    public boolean hasRoom() {
        return !line.isEmpty();
    }

    /** Whether all that was posted has completed. */
    public boolean isIdle() {
        return unfinished == 0;
    }

    /** The requests that were posted and are not known to have completed. */
    public long unfinished() {
        return unfinished;
    }

    public boolean isFinished() {
        return isIdle() && !hasRoom();
    }

    /** Over all sizes. */
    public long completed() {
        return completedEver;
    }

    public long completedBytes() {
        return completedBytesEver;
    }

    /** A completion stands for the unsignalled requests before it too. */
    void onCompletion(Completion completion) {
        Lane lane = lanes.all().get((int) (completion.id() % laneCount));
        int count = (int) (completion.id() / laneCount + 1 - lane.completed);
        for (int i = 0; verifier != null && operation.isReadOrAtomic() && i < count; i++) {
            verifier.checkFetched(lane, lane.completed + i, messageBytes);
        }
        lane.completed += count;
        unfinished -= count;
        completedEver += count;
        completedBytesEver += (long) count * messageBytes;
        observer.onCompleted(count);
        joinLineIfReady(lane);
    }

    private void joinLineIfReady(Lane lane) {
        long wanted = Math.min(layout.postList(), lane.quota - lane.posted);
        if (!lane.isInLine && wanted > 0 && lane.posted - lane.completed + wanted <= layout.sendDepth()) {
            lane.isInLine = true;
            line.addLast(lane);
        }
    }

    private void post(Lane lane, boolean endsList) {
        long message = lane.posted++;
        int offset = layout.localOffset(message);
        long id = message * laneCount + lane.index;
        aim(lane, message).id(id);
        if (verifier != null) {
            verifier.prepare(lane, message, messageBytes);
        } else if (operation == TestOperation.WRITE && layout.terms().isPingPong()) {
            lane.localBytes.put(offset + messageBytes - 1, (byte) lane.posted); // The peer watches this byte.
        }
        if (operation.carriesImmediate() || (verifier != null && operation == TestOperation.SEND)) {
            request.immediate((int) message);
        }
        observer.onPosting();
        if (validation != null) {
            addValidatedData(validation, lane, message, id);
        } else if (messageBytes <= inline.length) {
            lane.localBytes.get(offset, inline, 0, messageBytes);
            request.inline(inline, 0, messageBytes);
        } else {
            request.buffer(lane.local, offset, messageBytes);
        }
        if (lane.posted % layout.completionInterval() != 0 && lane.posted != lane.quota && !endsList) {
            request.unsignalled();
        }
        lane.qp.post(request);
        unfinished++;
    }

    /** After the last message of a chunk, the atomic for its marker completes in the message's place. */
    private void addValidatedData(ValidationLayout validation, Lane lane, long message, long id) {
        long offset = validation.reads()
                ? validation.ringOffset(lane.index) + validation.offsetInRing(message)
                : validation.patternOffset(message);
        request.buffer(lane.local, offset, messageBytes);
        if (validation.endsChunk(message)) {
            lane.qp.post(request.unsignalled());
            long word = validation.wordOffset(lane.index, validation.chunkOf(message));
            request.fetchAndAdd(lane.peerMarkersAddress + word, lane.peerKey, 1)
                    .buffer(lane.local, validation.resultsOffset() + word, Long.BYTES)
                    .id(id);
        }
    }

    private long targetOffset(long message) {
        if (validation == null) {
            return layout.targetOffset(message);
        }
        return validation.reads() ? validation.patternOffset(message) : validation.offsetInRing(message);
    }

    private SendRequest aim(Lane lane, long message) {
        long address = lane.peerAddress + targetOffset(message);
        return switch (operation) {
            case SEND, SEND_IMMEDIATE ->
                lane.peerHost == null ? request.send() : request.sendTo(lane.peerHost, lane.peerQpn, lane.peerKey);
            case WRITE, WRITE_IMMEDIATE -> request.write(address, lane.peerKey);
            case READ -> request.read(address, lane.peerKey);
            case FETCH_AND_ADD -> request.fetchAndAdd(address, lane.peerKey, 1);
            // perftest swaps 0 for 0. A verified run counts the word up, so that each result is known and new.
            case CMP_AND_SWAP ->
                verifier == null
                        ? request.compareAndSwap(address, lane.peerKey, 0, 0)
                        : request.compareAndSwap(address, lane.peerKey, message, message + 1);
        };
    }
}
