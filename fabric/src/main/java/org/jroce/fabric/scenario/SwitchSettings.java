package org.jroce.fabric.scenario;

import java.util.List;
import org.jroce.fabric.switching.PortSettings;

/**
 * One switch, with its ports in order.
 *
 * @param flowletGapNs the silence after which a flow may take another way
 */
public record SwitchSettings(long bufferBytes, Balancing balancing, long flowletGapNs, List<PortSettings> ports) {
    /** How a switch chooses among equal ways. */
    public enum Balancing {
        /** By the five-tuple, so that a flow keeps to one. */
        ECMP,
        /** At random, for each packet. */
        SPRAY,
        /** At random, each time that a flow begins again after a gap. */
        FLOWLET,
        /** The one with the shortest queue, for each packet. */
        ADAPTIVE
    }
}
