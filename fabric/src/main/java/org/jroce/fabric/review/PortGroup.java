package org.jroce.fabric.review;

import java.util.List;
import org.jroce.fabric.host.HostSettings;
import org.jroce.fabric.scenario.SwitchSettings;
import org.jroce.fabric.switching.PortSettings;

/**
 * Switch ports that are alike in all that a review looks at, so that one stands for all.
 *
 * @param names such as {@code s0>h4}
 */
record PortGroup(
        PortSettings settings, double rateBps, long delayNs, SwitchProfile owner, FarEnd peer, List<String> names) {
    /**
     * A switch, without its name and the order of its ports.
     *
     * @param sharedBytes what the headroom leaves of the buffer
     * @param ratesBps of each port, the fastest first
     * @param portSettings each distinct one
     */
    record SwitchProfile(
            long sharedBytes,
            SwitchSettings.Balancing balancing,
            int linksToSwitches,
            List<Double> ratesBps,
            List<PortSettings> portSettings) {}

    /** What the cable leads to. */
    sealed interface FarEnd {}

    record FarNic(HostSettings nic) implements FarEnd {}

    record FarPort(PortSettings settings, SwitchProfile owner) implements FarEnd {}
}
