package org.jroce.perf.traffic;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jroce.verbs.AsyncEvent;
import org.jroce.verbs.Device;
import org.jroce.verbs.QueuePair;

/** Hands each asynchronous event of a device to the test that owns its QP. Any thread may use it. */
public final class QpEvents {
    private final Device device;
    private final Map<QueuePair, Consumer<String>> owners = new HashMap<>();

    public QpEvents(Device device) {
        this.device = device;
    }

    Device device() {
        return device;
    }

    synchronized void watch(QueuePair qp, Consumer<String> owner) {
        owners.put(qp, owner);
    }

    synchronized void forget(QueuePair qp) {
        owners.remove(qp);
    }

    synchronized void deliver() throws InterruptedException {
        for (Optional<AsyncEvent> event = device.awaitEvent(Duration.ZERO);
                event.isPresent();
                event = device.awaitEvent(Duration.ZERO)) {
            if (event.get().source() instanceof QueuePair qp && owners.containsKey(qp)) {
                owners.get(qp)
                        .accept(String.format(
                                "QP 0x%06x: %s",
                                qp.endpoint().queuePairNumber(), event.get().message()));
            }
        }
    }
}
