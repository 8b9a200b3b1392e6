package org.jroce.cc;

import org.jroce.core.units.Time;

/**
 * What a congestion control takes its defaults from.
 *
 * @param packetBytes a full packet, as the link counts it
 */
public record PathFigures(double lineRateBps, long baseRttNs, int pathMtuBytes, int packetBytes) {
    /** For trying out a constructor when no path is known yet. */
    static final PathFigures TYPICAL = new PathFigures(100e9, 10 * Time.MICROSECOND_NS, 1024, 1106);
}
