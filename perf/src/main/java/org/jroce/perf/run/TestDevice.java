package org.jroce.perf.run;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.agrona.CloseHelper;
import org.jroce.perf.CounterSums;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.verbs.Device;

/**
 * The device of a traffic command, or one for each of {@code --threads}. It is opened again, once, if the peer brings
 * the path MTU down.
 */
final class TestDevice implements AutoCloseable {
    private final DeviceSource source;
    private final int pathMtuBytes;
    private final boolean mayReopen;
    private final List<Device> devices = new ArrayList<>();

    TestDevice(DeviceSource source, Plan plan) {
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
        try {
            for (int engine = 0; engine < source.engines(); engine++) {
                devices.add(source.open(engine, pathMtu));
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
