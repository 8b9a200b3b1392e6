package org.jroce.perf.run;

import java.util.Map;
import org.jroce.perf.CounterSums;
import org.jspecify.annotations.Nullable;

/** The NIC's counters, as far as they belong to one test. */
final class TestCounters {
    private final TestDevice device;
    private final Map<String, Long> before;
    private @Nullable Engines engines;
    private Map<String, Long> ofQps = Map.of();

    TestCounters(TestDevice device) {
        this.device = device;
        this.before = device.countedBefore();
    }

    /** Only its QPs tell a test's part of a shared device, so call {@link #keep} before they are closed. */
    void follow(Engines ofTest) {
        engines = device.isShared() ? ofTest : null;
    }

    void keep() {
        ofQps = qpCounters();
        engines = null;
    }

    private Map<String, Long> qpCounters() {
        return engines == null ? ofQps : engines.qpCounters();
    }

    Map<String, Long> read() {
        return CounterSums.since(
                before, device.isShared() ? CounterSums.ofOneTest(device.counters(), qpCounters()) : device.counters());
    }
}
