package org.jroce.fabric.review;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jroce.core.units.Units;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.cable.Wire;
import org.jroce.fabric.switching.QueueSettings;

/** Whether a lossless queue has room for all that arrives after it has paused its peer. */
record HeadroomRules(int longestFrameBytes, Remarks remarks) {
    private static final int QUANTUM_BYTES = 64;
    private static final int HEADROOM_STEP_BYTES = 1024;

    /** How long a real port may take to obey a pause, from each rate on. These are SONiC's figures. */
    private static final NavigableMap<Double, Integer> REACTION_QUANTA_BY_BPS =
            new TreeMap<>(Map.of(0.0, 0, 10e9, 67, 25e9, 80, 40e9, 118, 50e9, 147, 100e9, 394, 200e9, 453, 400e9, 905));

    void check(PortGroup ports) {
        Map<Long, List<Integer>> queuesByHeadroom = new TreeMap<>();
        for (int priority = 0; priority < TrafficClass.PRIORITIES; priority++) {
            QueueSettings.Pfc pfc = ports.settings().queues().get(priority).pfc();
            if (pfc != null) {
                queuesByHeadroom
                        .computeIfAbsent(pfc.headroomBytes(), absent -> new ArrayList<>())
                        .add(priority);
            }
        }
        queuesByHeadroom.forEach((givenBytes, queues) -> check(ports, queues, givenBytes));
    }

    private void check(PortGroup ports, List<Integer> queues, long givenBytes) {
        long simulatedBytes = Wire.headroomBytes(ports.rateBps(), ports.delayNs(), longestFrameBytes);
        long realBytes = Math.max(simulatedBytes, hardwareBytes(ports));
        boolean isAuto = givenBytes == simulatedBytes; // It says nothing of any real switch.
        if (isAuto || givenBytes >= realBytes) {
            return;
        }
        String given = "the headroom of " + Remarks.numbered("queue", queues) + " is " + Units.formatBytes(givenBytes)
                + ". At " + Units.formatRate(ports.rateBps()) + " with a delay of " + Units.formatTime(ports.delayNs());
        String cure =
                " Set " + Remarks.keysOf(queues, "headroom") + " to " + Remarks.sizeOfAtLeast(realBytes) + " or more.";
        if (givenBytes < simulatedBytes) {
            remarks.add(
                    "headroom",
                    ports,
                    given + ", up to " + Units.formatBytes(simulatedBytes) + " arrive after a pause"
                            + (realBytes > simulatedBytes
                                    ? ", and " + Units.formatBytes(realBytes) + " from a real port"
                                    : "")
                            + ". What does not fit is dropped." + cure);
        } else {
            remarks.add(
                    "hardware_headroom",
                    ports,
                    given + ", that is enough for the simulator. A real port may take longer to obey a pause, and then "
                            + Units.formatBytes(realBytes) + " arrive." + cure);
        }
    }

    /** SONiC's rule for Mellanox chips, at its least: with full cells, and no delay in a gearbox, MAC or PHY. */
    private long hardwareBytes(PortGroup ports) {
        double cableBytes = 2 * ports.delayNs() * ports.rateBps() / 8e9;
        int reactionBytes = QUANTUM_BYTES
                * REACTION_QUANTA_BY_BPS.floorEntry(ports.rateBps()).getValue();
        double bytes = 2 * longestFrameBytes + cableBytes + reactionBytes;
        return HEADROOM_STEP_BYTES * (long) Math.ceil(bytes / HEADROOM_STEP_BYTES);
    }
}
