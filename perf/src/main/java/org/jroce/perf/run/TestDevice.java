package org.jroce.perf.run;

import java.util.OptionalInt;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.verbs.Device;

/** The device of a traffic command. It is opened again, once, if the peer brings the path MTU down. */
final class TestDevice implements AutoCloseable {
    private final DeviceSource source;
    private final int pathMtuBytes;
    private final boolean mayReopen;
    private Device device;

    TestDevice(DeviceSource source, Plan plan) {
        int chosenBytes = plan.path().pathMtuBytes();
        boolean usesCm = plan.test().setup() != SetupMethod.TCP;
        this.source = source;
        this.mayReopen = !usesCm && !plan.control().stayUp();
        this.device = source.open(chosenBytes == 0 ? OptionalInt.empty() : OptionalInt.of(chosenBytes));
        this.pathMtuBytes = chosenBytes == 0 ? device.pathMtu() : chosenBytes;
        if (usesCm && chosenBytes != 0) {
            // A stock client's requests name the MTU of its port, whatever its -m says.
            reopen(OptionalInt.empty());
        }
    }

    Device device() {
        return device;
    }

    /** The path MTU to offer the peer. */
    int pathMtuBytes() {
        return pathMtuBytes;
    }

    /** Reopens the device at a smaller path MTU, so that the receive ring has smaller slots and holds more packets. */
    void fitTo(int agreedPathMtuBytes) {
        if (mayReopen && agreedPathMtuBytes < device.pathMtu()) {
            reopen(OptionalInt.of(agreedPathMtuBytes));
        }
    }

    private void reopen(OptionalInt pathMtu) {
        device.close();
        device = source.open(pathMtu);
    }

    @Override
    public void close() {
        device.close();
    }
}
