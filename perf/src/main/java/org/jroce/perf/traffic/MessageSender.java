package org.jroce.perf.traffic;

import java.util.ArrayDeque;
import org.jroce.perf.measure.MessageObserver;
import org.jroce.perf.plan.TestOperation;
import org.jroce.verbs.Completion;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.SendRequest;
import org.jspecify.annotations.Nullable;

/** Posts the requests of one engine, size by size, and keeps count of their completions. */
public final class MessageSender {
    private final TestQps qps;
    private final Layout layout;
    private final TestOperation operation;
    private final int qpCount;
    private final @Nullable Verifier verifier;
    private final @Nullable ValidationLayout validation;
    private final SendRequest request = new SendRequest();
    private final byte[] inline;

    /** The QPs that have room in their send queue and messages left to send, served round-robin. */
    private final ArrayDeque<TestQp> ready = new ArrayDeque<>();

    private MessageObserver observer = MessageObserver.NONE;
    private int messageBytes;
    private long unfinished;
    private long completedEver;
    private long completedBytesEver;

    MessageSender(TestQps qps, @Nullable Verifier verifier) {
        this.qps = qps;
        this.layout = qps.layout();
        this.operation = layout.test().operation();
        this.qpCount = qps.all().size();
        this.verifier = verifier;
        this.inline = new byte[layout.inlineBytes()];
        this.validation = layout.test().validates() ? ValidationLayout.of(layout.test()) : null;
    }

    /** Prepares for one message size. Nothing is posted yet. */
    public void begin(int messageBytes, long messagesPerQp, MessageObserver observer) {
        this.messageBytes = messageBytes;
        this.observer = observer;
        for (TestQp testQp : qps.all()) {
            testQp.quota = messagesPerQp;
            testQp.posted = 0;
            testQp.completed = 0;
            enqueueIfReady(testQp);
        }
    }

    /** The QP on which {@link #postNext} will post, if there {@link #hasRoom is room}. */
    public QueuePair nextQp() {
        return ready.getFirst().qp;
    }

    /** Posts one list on the next QP that has room, and returns the number of requests in it. */
    public int postNext() {
        TestQp testQp = ready.pollFirst();
        if (testQp == null) {
            return 0;
        }
        testQp.isReady = false;
        int count = (int) Math.min(layout.postList(), testQp.quota - testQp.posted);
        for (int i = 1; i <= count; i++) {
            post(testQp, i > 1 && i == count);
        }
        enqueueIfReady(testQp);
        return count;
    }

    /** Stops posting. A QP whose last request was unsignalled posts one more, so that its completions are seen. */
    public void stop() {
        ready.clear();
        for (TestQp testQp : qps.all()) {
            boolean endsUnsignalled = testQp.posted % layout.completionInterval() != 0;
            testQp.quota = Math.min(testQp.quota, testQp.posted + (endsUnsignalled ? 1 : 0));
            testQp.isReady = false;
            enqueueIfReady(testQp);
        }
    }

    public boolean hasRoom() {
        return !ready.isEmpty();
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

    /** The messages completed, over all sizes. */
    public long completed() {
        return completedEver;
    }

    public long completedBytes() {
        return completedBytesEver;
    }

    /** A completion also completes the unsignalled requests before it. */
    void onCompletion(Completion completion) {
        TestQp testQp = qps.all().get((int) (completion.id() % qpCount));
        int count = (int) (completion.id() / qpCount + 1 - testQp.completed);
        for (int i = 0; verifier != null && operation.isReadOrAtomic() && i < count; i++) {
            verifier.checkResponse(testQp, testQp.completed + i, messageBytes);
        }
        testQp.completed += count;
        unfinished -= count;
        completedEver += count;
        completedBytesEver += (long) count * messageBytes;
        observer.onCompleted(count);
        enqueueIfReady(testQp);
    }

    private void enqueueIfReady(TestQp testQp) {
        long wanted = Math.min(layout.postList(), testQp.quota - testQp.posted);
        if (!testQp.isReady && wanted > 0 && testQp.posted - testQp.completed + wanted <= layout.sendDepth()) {
            testQp.isReady = true;
            ready.addLast(testQp);
        }
    }

    private void post(TestQp testQp, boolean endsList) {
        long message = testQp.posted++;
        int offset = layout.localOffset(message);
        long id = message * qpCount + qps.positionOf(testQp);
        requestFor(testQp, message).id(id);
        if (verifier != null) {
            verifier.prepare(testQp, message, messageBytes);
        } else if (operation == TestOperation.WRITE && layout.test().isPingPong()) {
            testQp.localBytes.put(offset + messageBytes - 1, (byte) testQp.posted); // The peer watches this byte.
        }
        if (operation.carriesImmediate() || (verifier != null && operation == TestOperation.SEND)) {
            request.immediate((int) message);
        }
        observer.onPosting();
        if (validation != null) {
            addValidatedData(validation, testQp, message, id);
        } else if (messageBytes <= inline.length) {
            testQp.localBytes.get(offset, inline, 0, messageBytes);
            request.inline(inline, 0, messageBytes);
        } else {
            request.buffer(testQp.local, offset, messageBytes);
        }
        if (testQp.posted % layout.completionInterval() != 0 && testQp.posted != testQp.quota && !endsList) {
            request.unsignalled();
        }
        testQp.qp.post(request);
        unfinished++;
    }

    /** The last message of a chunk is unsignalled, and the atomic that follows it completes in its place. */
    private void addValidatedData(ValidationLayout validation, TestQp testQp, long message, long id) {
        long offset = validation.reads()
                ? validation.ringOffset(testQp.index) + validation.offsetInRing(message)
                : validation.patternOffset(message);
        request.buffer(testQp.local, offset, messageBytes);
        if (validation.endsChunk(message)) {
            testQp.qp.post(request.unsignalled());
            long word = validation.wordOffset(testQp.index, validation.chunkOf(message));
            request.fetchAndAdd(testQp.peerMarkersAddress + word, testQp.peerKey, 1)
                    .buffer(testQp.local, validation.resultsOffset() + word, Long.BYTES)
                    .id(id);
        }
    }

    private long targetOffset(long message) {
        if (validation == null) {
            return layout.targetOffset(message);
        }
        return validation.reads() ? validation.patternOffset(message) : validation.offsetInRing(message);
    }

    private SendRequest requestFor(TestQp testQp, long message) {
        long address = testQp.peerAddress + targetOffset(message);
        return switch (operation) {
            case SEND, SEND_IMMEDIATE ->
                testQp.peerHost == null
                        ? request.send()
                        : request.sendTo(testQp.peerHost, testQp.peerQpn, testQp.peerKey);
            case WRITE, WRITE_IMMEDIATE -> request.write(address, testQp.peerKey);
            case READ -> request.read(address, testQp.peerKey);
            case FETCH_AND_ADD -> request.fetchAndAdd(address, testQp.peerKey, 1);
            // perftest swaps 0 for 0. A verified run counts the word up, so that each result is known and new.
            case CMP_AND_SWAP ->
                verifier == null
                        ? request.compareAndSwap(address, testQp.peerKey, 0, 0)
                        : request.compareAndSwap(address, testQp.peerKey, message, message + 1);
        };
    }
}
