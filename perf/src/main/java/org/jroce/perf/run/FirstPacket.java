package org.jroce.perf.run;

import java.util.Map;
import org.jroce.perf.CounterSums;
import org.jroce.perf.measure.MessageObserver;
import org.jroce.verbs.Device;

/** Starts a receiver's meter at the first packet. A packet makes no completion, so this polls the counters. */
final class FirstPacket {
    private final Device device;
    private final MessageObserver meter;
    private final long packetsBefore;
    private boolean hasCome;

    FirstPacket(Device device, MessageObserver meter) {
        this.device = device;
        this.meter = meter;
        this.packetsBefore = packets();
    }

    void poll() {
        if (!hasCome && packets() > packetsBefore) {
            hasCome = true;
            meter.onFirstPacket();
        }
    }

    /** ACKs are left out, because under RDMA CM the handshake's start signal is acknowledged on this device. */
    private long packets() {
        Map<String, Long> counters = device.counters();
        return CounterSums.sum(counters, "rx_packets") - CounterSums.sum(counters, "rx_acks");
    }
}
