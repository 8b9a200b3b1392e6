package org.jroce.verbs;

import org.agrona.CloseHelper;

/** A {@link MemoryNetwork} of two devices. They need no privilege and no network, which suits unit tests. */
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
        MemoryNetwork network = MemoryNetwork.open();
        try {
            return new DevicePair(network.addDevice(firstOptions), network.addDevice(secondOptions));
        } catch (RuntimeException e) {
            network.close();
            throw e;
        }
    }

    /** The device with the address 198.18.0.1. */
    public Device first() {
        return first;
    }

    /** The device with the address 198.18.0.2. */
    public Device second() {
        return second;
    }

    @Override
    public void close() {
        CloseHelper.closeAll(first, second);
    }
}
