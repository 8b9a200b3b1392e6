package org.jroce.transport.engine;

import org.jroce.core.address.MacAddress;
import org.jroce.core.units.Time;

/**
 * Priority flow control at a NIC's port.
 *
 * @param priorities a bit for each lossless one
 * @param stormNs after pausing the network for this long without a break, the NIC stops; 0 for never
 */
public record PfcSettings(int priorities, MacAddress source, long stormNs) {
    public static final PfcSettings OFF = new PfcSettings(0, MacAddress.ZERO, 0);
    public static final long DEFAULT_STORM_NS = 100 * Time.MILLISECOND_NS;
}
