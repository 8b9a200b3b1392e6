package org.jroce.verbs;

import java.util.List;
import org.agrona.CloseHelper;
import org.jroce.verbs.internal.device.CallerDriver;
import org.jroce.verbs.internal.device.MemoryPort;
import org.jroce.verbs.internal.device.Port;
import org.jroce.verbs.internal.device.Wiring;

/** Two devices joined by a lossless cable in memory. They need no privilege and no network, which suits unit tests. */
public final class DevicePair implements AutoCloseable {
    private final Device first;
    private final Device second;

    private DevicePair(Device first, Device second) {
        this.first = first;
        this.second = second;
    }

    /** Opens a pair with the default options. */
    public static DevicePair open() {
        return open(DeviceOptions.defaults(), DeviceOptions.defaults());
    }

    /** If both use {@link Threading#CALLER}, running either one runs both, and one thread must do it. */
    public static DevicePair open(DeviceOptions firstOptions, DeviceOptions secondOptions) {
        Platform.requireJvmFlag();
        List<Port> ports = MemoryPort.pair();
        Device first = Device.open(ports.get(0), firstOptions, Wiring.real());
        try {
            Device second = Device.open(ports.get(1), secondOptions, Wiring.real());
            if (first.driver instanceof CallerDriver one && second.driver instanceof CallerDriver other) {
                one.pairWith(other);
            }
            return new DevicePair(first, second);
        } catch (RuntimeException e) {
            first.close();
            throw e;
        }
    }

    public Device first() {
        return first;
    }

    public Device second() {
        return second;
    }

    @Override
    public void close() {
        CloseHelper.closeAll(first, second);
    }
}
