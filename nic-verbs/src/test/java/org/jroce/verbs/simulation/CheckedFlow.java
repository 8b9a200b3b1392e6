package org.jroce.verbs.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jroce.verbs.AddressHandle;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionKind;
import org.jroce.verbs.CompletionQueue;
import org.jroce.verbs.CompletionStatus;
import org.jroce.verbs.GlobalRouteHeader;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.SendRequest;
import org.jroce.verbs.Transport;
import org.jroce.verbs.simulation.Arena.Piece;

/**
 * The requests from one QP to another, and the model that judges them. The model knows nothing of packets: it executes
 * each request on plain arrays when it is posted, which is what RC promises the outcome will be.
 */
final class CheckedFlow {
    static final int QKEY = 0x11;
    static final int MAX_INLINE_BYTES = 300;

    /** So few faults between two completions cannot use up seven retries, so a QP that gives up is at fault itself. */
    private static final int FAULTS_PER_COMPLETION = 3;

    final Transport transport;
    int faultsLeft = FAULTS_PER_COMPLETION;
    long outageEndNs;
    long atomics;

    private final SimulatedHost from;
    private final SimulatedHost to;
    private final QueuePair qp;
    private final QueuePair peer;
    private final ReceivePool pool;
    private final SplittableRandom random;
    private final int mtu;
    private final Piece target;
    private final long[] lastWriter;
    private final Deque<Request> unfinished = new ArrayDeque<>();
    private final Map<Long, Request> undelivered = new LinkedHashMap<>();
    private AddressHandle destination;
    private long nextId = 1;
    private long lastArrivalId;

    private static final class Request {
        long id;
        CompletionKind kind;
        boolean signalled;
        boolean immediate;
        boolean solicited;
        List<Piece> local;
        Piece remote = new Piece(0, 0);
        byte[] bytes;
    }

    CheckedFlow(
            SimulatedHost from,
            QueuePair qp,
            SimulatedHost to,
            QueuePair peer,
            ReceivePool pool,
            Transport transport,
            int mtu,
            SplittableRandom random) {
        this.from = from;
        this.to = to;
        this.qp = qp;
        this.peer = peer;
        this.pool = pool;
        this.transport = transport;
        this.mtu = mtu;
        this.random = random;
        this.target = to.arena.take(maxMessageBytes(mtu) + 64);
        this.lastWriter = new long[target.length()];
    }

    static int maxMessageBytes(int mtu) {
        return 4 * mtu + 3;
    }

    void sendDatagramsTo(AddressHandle handle) {
        destination = handle;
    }

    void postRandom() {
        List<CompletionKind> kinds = switch (transport) {
            case RC ->
                List.of(
                        CompletionKind.SEND,
                        CompletionKind.WRITE,
                        CompletionKind.READ,
                        CompletionKind.READ,
                        CompletionKind.FETCH_AND_ADD,
                        CompletionKind.COMPARE_AND_SWAP);
            case UC -> List.of(CompletionKind.SEND, CompletionKind.WRITE);
            case UD -> List.of(CompletionKind.SEND);
        };
        // The last free place is kept for a signalled request, or the end of the queue might never be heard of.
        if (qp.sendRoom() > 1) {
            post(kinds.get(random.nextInt(kinds.size())), random.nextInt(4) > 0);
        }
    }

    void postLast() {
        post(CompletionKind.SEND, true);
    }

    boolean isFinished() {
        return unfinished.isEmpty() && lastArrivalId == nextId - 1;
    }

    private void post(CompletionKind kind, boolean signalled) {
        Request request = new Request();
        request.id = nextId++;
        request.kind = kind;
        request.signalled = signalled;
        SendRequest wire = switch (kind) {
            case SEND, WRITE -> push(request);
            case READ -> read(request);
            default -> atomic(request);
        };
        if (!signalled) {
            wire.unsignalled();
        }
        // Without a fence, a READ may see what a later request stores.
        if (random.nextInt(20) == 0 || (kind != CompletionKind.READ && overlapsUnfinishedRead(request.remote))) {
            wire.fence();
        }
        unfinished.add(request);
        qp.post(wire.id(request.id));
    }

    private SendRequest push(Request request) {
        int length = randomLength();
        request.local = from.arena.takeScattered(length, random);
        request.bytes = from.arena.expected(request.local);
        SendRequest wire = new SendRequest();
        if (request.kind == CompletionKind.WRITE) {
            request.remote = transport == Transport.RC ? randomRange(length) : to.arena.take(length);
            store(request, request.bytes);
            wire.write(addressOf(request.remote), to.arena.region.remoteKey());
        } else if (transport == Transport.UD) {
            wire.sendTo(destination, peer.endpoint().queuePairNumber(), QKEY);
        }
        // An unreliable message carries its id, since the receiver cannot otherwise tell which one came.
        request.immediate = transport != Transport.RC || random.nextBoolean();
        if (request.immediate) {
            wire.immediate((int) request.id);
        }
        if (request.immediate || request.kind == CompletionKind.SEND) {
            undelivered.put(request.id, request);
        }
        request.solicited = random.nextInt(4) == 0;
        if (request.solicited) {
            wire.solicited();
        }
        return length <= MAX_INLINE_BYTES && random.nextBoolean()
                ? wire.inline(request.bytes)
                : withBuffers(wire, request);
    }

    private SendRequest read(Request request) {
        request.remote = randomRange(randomLength());
        fetch(request);
        return withBuffers(new SendRequest().read(addressOf(request.remote), to.arena.region.remoteKey()), request);
    }

    private SendRequest atomic(Request request) {
        atomics++;
        request.remote = new Piece(target.offset() + Long.BYTES * random.nextInt(4), Long.BYTES);
        fetch(request);
        long before =
                ByteBuffer.wrap(request.bytes).order(ByteOrder.nativeOrder()).getLong();
        long operand = random.nextLong();
        long expected = before + random.nextInt(2);
        boolean add = request.kind == CompletionKind.FETCH_AND_ADD;
        long after = add ? before + operand : expected == before ? operand : before;
        store(
                request,
                ByteBuffer.allocate(Long.BYTES)
                        .order(ByteOrder.nativeOrder())
                        .putLong(after)
                        .array());
        long address = addressOf(request.remote);
        int key = to.arena.region.remoteKey();
        SendRequest wire = new SendRequest();
        return withBuffers(
                add ? wire.fetchAndAdd(address, key, operand) : wire.compareAndSwap(address, key, expected, operand),
                request);
    }

    private void fetch(Request request) {
        request.bytes = to.arena.expected(List.of(request.remote));
        request.local = from.arena.takeScattered(request.bytes.length, random);
        from.arena.expect(request.local, request.bytes);
    }

    private void store(Request request, byte[] bytes) {
        if (transport == Transport.RC) {
            to.arena.expect(List.of(request.remote), bytes);
            int start = request.remote.offset() - target.offset();
            Arrays.fill(lastWriter, start, start + bytes.length, request.id);
        } else {
            to.arena.giveUpOn(List.of(request.remote));
        }
    }

    /** A completion vouches for the unsignalled requests before it too. */
    void onCompletion(Completion completion) {
        assertThat(completion.status()).as(() -> qp.failure().orElse("")).isEqualTo(CompletionStatus.SUCCESS);
        faultsLeft = FAULTS_PER_COMPLETION;
        Request request;
        do {
            request = unfinished.remove();
            checkEffect(request);
        } while (!request.signalled);
        assertThat(List.of(completion.id(), completion.kind(), completion.length()))
                .isEqualTo(List.of(request.id, request.kind, request.bytes.length));
    }

    private void checkEffect(Request request) {
        assertThat(Arrays.mismatch(from.arena.actual(request.local), request.bytes))
                .as("local bytes of %s", request.kind)
                .isEqualTo(-1);
        if (transport == Transport.RC && request.kind == CompletionKind.WRITE) {
            byte[] there = to.arena.actual(List.of(request.remote));
            int start = request.remote.offset() - target.offset();
            assertThat(IntStream.range(0, there.length)
                            .filter(i -> lastWriter[start + i] == request.id && there[i] != request.bytes[i])
                            .count())
                    .as("bytes that a completed WRITE has not stored")
                    .isZero();
        }
    }

    /** RC delivers each message once and in order. The others may lose or repeat one, but never change it. */
    void onArrival(Completion completion) {
        assertThat(completion.status()).isEqualTo(CompletionStatus.SUCCESS);
        List<Piece> buffer = pool.complete((int) completion.id());
        Request request = transport == Transport.RC
                ? undelivered.remove(undelivered.keySet().iterator().next())
                : undelivered.get((long) completion.immediate());
        lastArrivalId = Math.max(lastArrivalId, request.id);
        int header = transport == Transport.UD ? GlobalRouteHeader.LENGTH : 0;
        boolean isSend = request.kind == CompletionKind.SEND;
        assertThat(List.of(
                        completion.kind(),
                        completion.length(),
                        completion.hasImmediate(),
                        completion.immediate(),
                        completion.isSolicited()))
                .isEqualTo(List.of(
                        isSend ? CompletionKind.RECEIVE : CompletionKind.RECEIVE_WRITE,
                        header + request.bytes.length,
                        request.immediate,
                        request.immediate ? (int) request.id : 0,
                        request.solicited));
        if (isSend) {
            byte[] received = Arrays.copyOf(to.arena.actual(buffer), completion.length());
            assertThat(Arrays.mismatch(received, header, received.length, request.bytes, 0, request.bytes.length))
                    .as("bytes of a SEND")
                    .isEqualTo(-1);
            to.arena.expect(buffer, received);
        } else if (transport == Transport.UC) {
            assertThat(to.arena.actual(List.of(request.remote))).isEqualTo(request.bytes);
        }
    }

    /** A request that reaches one step past the region, and must change nothing. */
    void postIllegal() {
        long end = to.arena.region.address() + to.arena.region.length();
        int key = to.arena.region.remoteKey();
        int length = 1 + randomLength();
        SendRequest wire = switch (random.nextInt(3)) {
            case 0 -> new SendRequest().write(end - length + 1, key).buffer(from.arena.region, 0, length);
            case 1 -> new SendRequest().read(end - length + 1, key).buffer(from.arena.region, 0, length);
            default -> new SendRequest().fetchAndAdd(end, key, 1).buffer(from.arena.region, 0, Long.BYTES);
        };
        qp.post(wire);
    }

    CompletionQueue completions() {
        return from.cq;
    }

    long atomicsExecuted() {
        return peer.counters().get("rx_atomic_requests");
    }

    private boolean overlapsUnfinishedRead(Piece range) {
        return unfinished.stream()
                .anyMatch(other -> other.kind == CompletionKind.READ
                        && other.remote.offset() < range.offset() + range.length()
                        && range.offset() < other.remote.offset() + other.remote.length());
    }

    /** Mostly near the multiples of the MTU, where the mistakes are. */
    private int randomLength() {
        int max = transport == Transport.UD ? mtu : maxMessageBytes(mtu);
        int length = random.nextInt(3) == 0 ? random.nextInt(max) : mtu * random.nextInt(5) + random.nextInt(-3, 4);
        return Math.max(0, Math.min(length, max));
    }

    private Piece randomRange(int length) {
        return new Piece(target.offset() + random.nextInt(target.length() - length + 1), length);
    }

    private long addressOf(Piece piece) {
        return to.arena.region.address() + piece.offset();
    }

    private SendRequest withBuffers(SendRequest wire, Request request) {
        request.local.forEach(piece -> wire.buffer(from.arena.region, piece.offset(), piece.length()));
        return wire;
    }
}
