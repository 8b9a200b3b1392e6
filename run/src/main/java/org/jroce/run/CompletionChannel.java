package org.jroce.run;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jroce.core.units.Time;
import org.jroce.linux.process.NumberPipe;
import org.jroce.transport.engine.Engine;
import org.jroce.transport.schedule.Timer;
import org.jroce.verbs.internal.core.Context;
import org.jroce.verbs.internal.core.VerbsObject;

/**
 * An {@code ibv_comp_channel}. Each event is a CQ's handle written to a pipe, so the program can read an event without
 * calling the service.
 */
final class CompletionChannel extends UserObject {
    /** The engine is not notified when a full pipe has room again, so a timer retries the write. */
    private static final long FULL_PIPE_RETRY_NS = 5 * Time.MILLISECOND_NS;

    final NumberPipe pipe = new NumberPipe();
    final Context context;

    private final Engine engine;
    private final Timer retryTimer;

    /** For each CQ, the number of events that did not fit in the pipe. The CQ that has waited longest is first. */
    private final Map<Integer, Long> waiting = new LinkedHashMap<>();

    CompletionChannel(ClientProcess program, Context context) {
        super(program, new VerbsObject("completion channel"));
        object.use(context);
        this.context = context;
        this.engine = context.engine;
        this.retryTimer = new Timer(engine.timers(), this::offerWaiting);
    }

    void raise(int cqHandle) {
        if (!waiting.isEmpty() || !pipe.offer(cqHandle)) {
            waiting.merge(cqHandle, 1L, Long::sum);
            retryLater();
        }
    }

    /** Removes a CQ's events, because a program must never get an event for a CQ that it has destroyed. */
    void withdraw(int cqHandle) {
        waiting.remove(cqHandle);
        pipe.withdraw(cqHandle).forEach(other -> waiting.merge(other, 1L, Long::sum));
        offerWaiting();
    }

    private void offerWaiting() {
        while (!waiting.isEmpty()) {
            int cqHandle = waiting.keySet().iterator().next();
            if (!pipe.offer(cqHandle)) {
                retryLater();
                return;
            }
            long left = requireNonNull(waiting.remove(cqHandle)) - 1;
            if (left > 0) {
                waiting.put(cqHandle, left);
            }
        }
    }

    private void retryLater() {
        if (!retryTimer.isArmed()) {
            retryTimer.arm(engine.clockNs() + FULL_PIPE_RETRY_NS);
        }
    }

    @Override
    long cost(ResourceLimit what) {
        return what == ResourceLimit.DESCRIPTORS ? 1 : super.cost(what);
    }

    @Override
    void release() {
        retryTimer.cancel();
        pipe.close();
    }
}
