package org.jroce.run;

import java.lang.invoke.VarHandle;
import org.agrona.concurrent.UnsafeBuffer;
import org.jroce.linux.process.SharedMemory;
import org.jroce.linux.sys.Descriptor;
import org.jroce.transport.queue.CompletionRing;
import org.jroce.verbs.internal.core.Arguments;
import org.jroce.verbs.internal.core.Context;
import org.jroce.verbs.internal.core.Cq;
import org.jroce.verbs.internal.core.EventType;
import org.jspecify.annotations.Nullable;

/**
 * An {@code ibv_cq}: a {@link CompletionRing} in shared memory, and after it two words.
 *
 * <pre>
 * ARMED    u32  set by the program, and cleared by the event that it asks for
 * OVERRUN  u32  1 once a completion was lost
 * </pre>
 */
final class UserCq extends UserObject implements CompletionRing.CqEventHandler {
    static final int ARMED = 0;
    static final int OVERRUN = 64;
    static final int TAIL_BYTES = 128;
    static final int ARMED_FOR_SOLICITED = 1;
    static final int ARMED_FOR_ANY = 2;

    final Cq cq;

    private final UserContext context;
    private final @Nullable CompletionChannel channel;
    private SharedMemory memory;
    private int ringBytes;

    static UserCq create(ClientProcess program, Requests.CreateCq request) {
        Context context = program.handles.get(request.context(), Context.class);
        CompletionChannel channel = program.handles.getOptional(request.channel(), CompletionChannel.class);
        int ringBytes = CompletionRing.bytesFor(checkDepth(request.depth()));
        ErrnoException.check(channel == null || context.equals(channel.context), "the channel is of another context");
        SharedMemory memory = new SharedMemory(ringBytes + TAIL_BYTES);
        Cq cq = new Cq(context, new UnsafeBuffer(memory.bytes(), 0, ringBytes));
        if (request.hasTimestamps()) {
            cq.ring.stampWith(System::nanoTime); // This is CLOCK_MONOTONIC, which the library can read too.
        }
        return new UserCq(program, cq, channel, memory, ringBytes);
    }

    private static int checkDepth(long depth) {
        return Arguments.range("cqe", depth, 1, SharedDevice.MAX_CQ_DEPTH);
    }

    /** The library neither polls nor arms the queue until it has mapped the new {@link #file}. */
    void resize(long depth) {
        int nextRingBytes = CompletionRing.bytesFor(checkDepth(depth));
        SharedMemory next = new SharedMemory(nextRingBytes + TAIL_BYTES);
        try {
            cq.ring.moveTo(new UnsafeBuffer(next.bytes(), 0, nextRingBytes), (int) depth);
        } catch (RuntimeException e) {
            next.close();
            throw e;
        }
        next.bytes().putBytes(nextRingBytes, memory.bytes(), ringBytes, TAIL_BYTES);
        memory.close();
        memory = next;
        ringBytes = nextRingBytes;
    }

    private UserCq(
            ClientProcess program, Cq cq, @Nullable CompletionChannel channel, SharedMemory memory, int ringBytes) {
        super(program, cq);
        this.cq = cq;
        this.context = UserContext.of(cq.context);
        this.channel = channel;
        this.memory = memory;
        this.ringBytes = ringBytes;
        cq.use(channel == null ? null : channel.object);
        cq.ring.setListener(this);
    }

    Descriptor file() {
        return memory.file();
    }

    @Override
    public void beforeCompletion(int qpn) {
        program.device.memoryBuffer.finishStores();
    }

    @Override
    public void afterCompletion(boolean isSolicited) {
        if (channel == null) {
            return;
        }
        VarHandle.fullFence(); // Either we see that it is armed, or the program's next poll sees the completion.
        int armed = memory.bytes().getIntVolatile(ringBytes + ARMED);
        if ((armed & ARMED_FOR_ANY) != 0 || (isSolicited && (armed & ARMED_FOR_SOLICITED) != 0)) {
            memory.bytes().putIntVolatile(ringBytes + ARMED, 0);
            channel.raise(handle);
        }
    }

    /** The only event of a CQ is its overrun. */
    @Override
    public void onEvent(EventType type, String message) {
        memory.bytes().putIntVolatile(ringBytes + OVERRUN, 1);
        context.raise(type, this);
        afterCompletion(true);
    }

    @Override
    long cost(ResourceLimit what) {
        return what == ResourceLimit.MAPPINGS ? 1 : super.cost(what);
    }

    @Override
    void release() {
        context.withdraw(this);
        if (channel != null) {
            channel.withdraw(handle);
        }
        memory.close();
    }
}
