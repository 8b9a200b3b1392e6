package org.jroce.verbs.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jroce.transport.engine.Engine;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.internal.device.Port;
import org.jroce.verbs.internal.device.Wiring;

/** Opens devices in ways that the public API does not offer. */
public final class Devices {
    private Devices() {}

    /** For whoever runs it in virtual time, and must know its next deadline. */
    public static Engine engineOf(Device device) {
        try {
            return (Engine) MethodHandles.privateLookupIn(Device.class, MethodHandles.lookup())
                    .findVarHandle(Device.class, "engine", Engine.class)
                    .get(device);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    /** A device with a driver of its own, on any port. */
    public static Device open(Port port, DeviceOptions options, Wiring wiring) {
        // By reflection, because a visible factory would put internal types in the public API's signatures.
        try {
            MethodType type = MethodType.methodType(Device.class, Port.class, DeviceOptions.class, Wiring.class);
            return (Device) MethodHandles.privateLookupIn(Device.class, MethodHandles.lookup())
                    .findStatic(Device.class, "open", type)
                    .invoke(port, options, wiring);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }
}
