package org.jroce.verbs.internal;

import static java.util.Objects.requireNonNull;

import org.jroce.transport.engine.Engine;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.internal.core.CmPortClaims;
import org.jroce.verbs.internal.device.Driver;
import org.jroce.verbs.internal.device.Port;
import org.jroce.verbs.internal.device.Wiring;
import org.jroce.verbs.internal.stat.DeviceSummary;
import org.jspecify.annotations.Nullable;

/**
 * Lets jroce's own modules open a device on any port, and with any clock or seed. The public API must not name these
 * types, so it hands this class an {@link Opener}, as the JDK's packages do through {@code SharedSecrets}.
 */
public final class Devices {
    /** {@link DeviceOptions} sets this when it is initialised, and every caller has an instance of that class. */
    private static volatile @Nullable Opener opener;

    /** A device and its parts. Only the driver may be used from another thread than the engine's. */
    public record Opened(Device device, Engine engine, Driver driver, CmPortClaims cmPortClaims) {}

    /** Reaches the parts of {@link Device} that are private to its package. */
    public interface Opener {
        Device open(Port port, DeviceOptions options, Wiring wiring);

        Opened partsOf(Device device);
    }

    private Devices() {}

    public static void setOpener(Opener ofPublicApi) {
        opener = ofPublicApi;
    }

    public static Device open(Port port, DeviceOptions options, Wiring wiring) {
        return requireNonNull(opener).open(port, options, wiring);
    }

    public static Opened openWithParts(Port port, DeviceOptions options, Wiring wiring) {
        return requireNonNull(opener).partsOf(open(port, options, wiring));
    }

    /** Any thread may call this, also after the device has been closed. */
    public static DeviceSummary summaryOf(Device device) {
        Opened parts = requireNonNull(opener).partsOf(device);
        return DeviceSummary.of(parts.engine, parts.driver);
    }
}
