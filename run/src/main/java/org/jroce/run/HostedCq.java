package org.jroce.run;

import java.lang.invoke.VarHandle;
import org.agrona.concurrent.UnsafeBuffer;
import org.jroce.linux.process.SharedMemory;
import org.jroce.linux.sys.Descriptor;
import org.jroce.transport.queue.CompletionRing;
import org.jspecify.annotations.Nullable;

/**
 * An {@code ibv_cq}: a {@link CompletionRing} in shared memory, and after it two words.
 *
 * <pre>
 * ARMED    u32  set by the program, and cleared by the event that it asks for
 * OVERRUN  u32  1 once a completion was lost
 * </pre>
 */
final class HostedCq extends Held implements CompletionRing.Listener {
    static final int ARMED = 0;
    static final int OVERRUN = 64;
    static final int TAIL_BYTES = 128;
    static final int ARMED_FOR_SOLICITED = 1;
    static final int ARMED_FOR_ANY = 2;

    final CompletionRing ring;
    private final ClientProcess program;
    private final Context context;
    private final @Nullable CompletionChannel channel;
    private final SharedMemory memory;
    private final int ringBytes;

    HostedCq(ClientProcess program, Context context, @Nullable CompletionChannel channel, int depth) {
        super(context, channel);
        ErrnoException.check(depth > 0, "a CQ needs room for at least one completion");
        ErrnoException.check(channel == null || context.equals(channel.context()), "the channel is of another context");
        this.program = program;
        this.context = context;
        this.channel = channel;
        this.ringBytes = CompletionRing.bytesFor(depth);
        this.memory = new SharedMemory(ringBytes + TAIL_BYTES);
        this.ring = new CompletionRing(new UnsafeBuffer(memory.bytes(), 0, ringBytes), this);
    }

    Descriptor file() {
        return memory.file();
    }

    @Override
    public void beforeCompletion() {
        program.adapter.courier.finishStores();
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

    @Override
    public void onOverrun() {
        memory.bytes().putIntVolatile(ringBytes + OVERRUN, 1);
        context.raise(Context.Event.CQ_ERROR, this);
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
