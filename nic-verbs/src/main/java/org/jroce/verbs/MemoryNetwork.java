package org.jroce.verbs;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.agrona.CloseHelper;
import org.jroce.verbs.internal.device.CallerDriver;
import org.jroce.verbs.internal.device.MemoryPort;
import org.jroce.verbs.internal.device.Wiring;

/**
 * Devices on one lossless switch in memory. They need no privilege and no network, which suits unit tests. Thread-safe.
 *
 * <pre>{@code
 * try (MemoryNetwork network = MemoryNetwork.open()) {
 *     Device server = network.addDevice(); // 198.18.0.1
 *     Device client = network.addDevice(); // 198.18.0.2
 * }
 * }</pre>
 *
 * <p>Running one device that uses {@link Threading#CALLER} runs all such devices of the network. A device that is not
 * run holds back those that send to it, as a paused port would.
 */
public final class MemoryNetwork implements AutoCloseable {

    private final List<MemoryPort> ports = new CopyOnWriteArrayList<>();
    private final List<Device> devices = new ArrayList<>();
    private final CallerDriver.Group callers = new CallerDriver.Group();
    private boolean isClosed;

    private MemoryNetwork() {}

    /** Opens a network with no device yet. */
    public static MemoryNetwork open() {
        Platform.requireJvmFlag();
        return new MemoryNetwork();
    }

    /** Adds a device with the default options. */
    public Device addDevice() {
        return addDevice(DeviceOptions.defaults());
    }

    /**
     * Adds a device. The first has the address 198.18.0.1, the second 198.18.0.2, and so on. After 198.18.0.254, the
     * addresses of closed devices are used again.
     *
     * @throws IllegalStateException if 254 devices are open, or the network is closed
     */
    public synchronized Device addDevice(DeviceOptions options) {
        if (isClosed) {
            throw new IllegalStateException("the network is closed");
        }
        devices.removeIf(Device::isClosed);
        Device device = Device.open(MemoryPort.addTo(ports), options, Wiring.real(), callers);
        devices.add(device);
        return device;
    }

    /** Closes all its devices. */
    @Override
    public synchronized void close() {
        isClosed = true;
        CloseHelper.closeAll(devices);
    }
}
