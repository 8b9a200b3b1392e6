package org.jroce.gen.agent;

import java.net.InetAddress;
import java.time.Duration;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceOptions;

/**
 * A host's device, as its flags describe it.
 *
 * @param address the one that its QPs use
 * @param warmUpOptions those that make a device run the same code
 */
public record HostNic(Device device, InetAddress address, DeviceOptions warmUpOptions, Duration warmUpLimit) {}
