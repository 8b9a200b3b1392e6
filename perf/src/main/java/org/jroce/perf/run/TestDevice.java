package org.jroce.perf.run;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;
import org.jroce.perf.CounterSums;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.traffic.QpEvents;
import org.jroce.verbs.Device;

/**
 * The device of a traffic command, or one for each of {@code --threads}. It is opened again, once, if the peer brings
 * the path MTU down.
 */
final class TestDevice implements AutoCloseable {
    private final DeviceSource source;
    private final int pathMtuBytes;
    private final boolean mayReopen;
    private final DeviceUse use;
    private final List<Device> devices = new ArrayList<>();
    private final List<QpEvents> events = new ArrayList<>();
    private Map<String, Long> countedBefore = Map.of();

    TestDevice(DeviceSource source, Plan plan, DeviceUse use) {
        this.use = use;
        int chosenBytes = plan.path().pathMtuBytes();
        boolean usesCm = plan.test().setup() != SetupMethod.TCP;
        this.source = source;
        this.mayReopen = !usesCm && !plan.control().stayUp();
        reopen(chosenBytes == 0 ? OptionalInt.empty() : OptionalInt.of(chosenBytes));
        this.pathMtuBytes = chosenBytes == 0 ? device().pathMtu() : chosenBytes;
        if (usesCm && chosenBytes != 0) {
            // A stock client's requests name the MTU of its port, whatever its -m says.
            reopen(OptionalInt.empty());
        }
    }

    /** The first engine's. */
    Device device() {
        return devices.get(0);
    }

    List<Device> all() {
        return devices;
    }

    Map<String, Long> counters() {
        return CounterSums.ofDevices(devices);
    }

    /** The counters that earlier tests have reported already. */
    Map<String, Long> countedBefore() {
        return isShared() ? CounterSums.ofOneTest(counters(), Map.of()) : countedBefore;
    }

    void onTestEnd() {
        if (!isShared()) {
            countedBefore = counters();
        }
    }

    boolean isShared() {
        return use == DeviceUse.SHARED;
    }

    QpEvents eventsOf(int engine) {
        return events.get(engine);
    }

    /** Runs the NIC for at most this long. A shared one runs by itself, and its activity may be any test's. */
    void runFor(Duration time) throws InterruptedException {
        if (isShared()) {
            device().progress(); // This throws if the engine has stopped.
            TimeUnit.NANOSECONDS.sleep(time.toNanos());
        } else {
            device().awaitActivity(time);
        }
    }

    /** The path MTU to offer the peer. */
    int pathMtuBytes() {
        return pathMtuBytes;
    }

    /** Reopens the device at a smaller path MTU, so that the receive ring has smaller slots and holds more packets. */
    void fitTo(int agreedPathMtuBytes) {
        if (mayReopen && agreedPathMtuBytes < device().pathMtu()) {
            reopen(OptionalInt.of(agreedPathMtuBytes));
        }
    }

    private void reopen(OptionalInt pathMtu) {
        close();
        devices.clear();
        events.clear();
        try {
            for (int engine = 0; engine < source.engines(); engine++) {
                devices.add(source.open(engine, pathMtu, use));
                events.add(new QpEvents(devices.get(engine)));
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    @Override
    public void close() {
        CloseHelper.closeAll(devices);
    }
}
