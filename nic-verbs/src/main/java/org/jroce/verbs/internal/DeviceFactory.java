package org.jroce.verbs.internal;

import org.jroce.verbs.internal.device.Port;
import org.jroce.verbs.internal.device.Wiring;

/**
 * The side of {@code DeviceOptions} that only {@link Devices} can use. Java lets this package call the protected
 * method, and hides the method from applications.
 *
 * @param <D> the API's {@code Device}, which this package cannot name without a cycle between the two packages
 */
public abstract class DeviceFactory<D> {
    protected abstract Devices.Opened<D> openOn(Port port, Wiring wiring);
}
