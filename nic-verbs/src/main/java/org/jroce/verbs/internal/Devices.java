package org.jroce.verbs.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jroce.transport.engine.Engine;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.internal.device.Parts;
import org.jroce.verbs.internal.device.Port;
import org.jroce.verbs.internal.device.Wiring;

/**
 * Opens devices, and looks into them, in ways that the public API does not offer. It goes by reflection, because
 * visible methods would put internal types in the public API's signatures.
 */
public final class Devices {
    private Devices() {}

    /** For whoever runs it in virtual time, and must know its next deadline. */
    public static Engine engineOf(Device device) {
        return partsOf(device).engine();
    }

    public static Parts partsOf(Device device) {
        MethodType type = MethodType.methodType(Parts.class);
        return (Parts)
                inside(lookup -> lookup.findVirtual(Device.class, "parts", type).invoke(device));
    }

    /** A device with a driver of its own, on any port. */
    public static Device open(Port port, DeviceOptions options, Wiring wiring) {
        MethodType type = MethodType.methodType(Device.class, Port.class, DeviceOptions.class, Wiring.class);
        return (Device)
                inside(lookup -> lookup.findStatic(Device.class, "open", type).invoke(port, options, wiring));
    }

    private interface PrivateCall {
        Object make(MethodHandles.Lookup lookup) throws Throwable;
    }

    private static Object inside(PrivateCall call) {
        try {
            return call.make(MethodHandles.privateLookupIn(Device.class, MethodHandles.lookup()));
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }
}
