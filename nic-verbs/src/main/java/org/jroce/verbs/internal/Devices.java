package org.jroce.verbs.internal;

import org.jroce.transport.engine.Engine;
import org.jroce.verbs.internal.core.CmPortClaims;
import org.jroce.verbs.internal.device.Driver;
import org.jroce.verbs.internal.device.Port;
import org.jroce.verbs.internal.device.Wiring;

/** Opens a device on any port, and with any clock or seed. */
public final class Devices {
    /** A device and its parts. Only the driver may be used from another thread than the engine's. */
    public record Opened<D>(D device, Engine engine, Driver driver, CmPortClaims cmPortClaims) {}

    private Devices() {}

    public static <D> D open(Port port, DeviceFactory<D> options, Wiring wiring) {
        return openWithParts(port, options, wiring).device();
    }

    public static <D> Opened<D> openWithParts(Port port, DeviceFactory<D> options, Wiring wiring) {
        return options.openOn(port, wiring);
    }
}
