package org.jroce.perf.run;

import java.util.Map;
import org.jroce.perf.CounterSums;
import org.jroce.perf.measure.Observer;
import org.jroce.verbs.Device;

/** Starts a receiver's meter. No completion tells of a packet, so it watches the device's count until one has come. */
final class FirstPacket {
    private final Device device;
    private final Observer meter;
    private final long packetsBefore;
    private boolean hasCome;

    FirstPacket(Device device, Observer meter) {
        this.device = device;
        this.meter = meter;
        this.packetsBefore = packets();
    }

    void look() {
        if (!hasCome && packets() > packetsBefore) {
            hasCome = true;
            meter.onFirstPacket();
        }
    }

    /** The ACK of a start signal that went over RDMA CM is not yet data. */
    private long packets() {
        Map<String, Long> counters = device.counters();
        return CounterSums.sum(counters, "rx_packets") - CounterSums.sum(counters, "rx_acks");
    }
}
