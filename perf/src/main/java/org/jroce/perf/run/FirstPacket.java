package org.jroce.perf.run;

import java.util.Map;
import org.jroce.perf.CounterSums;
import org.jroce.perf.measure.MessageObserver;
import org.jroce.perf.traffic.Traffic;

/** Starts a receiver's meter at the first packet. A packet makes no completion, so this polls the counters. */
final class FirstPacket {
    private final Traffic traffic;
    private final MessageObserver meter;
    private final long packetsBefore;
    private boolean hasCome;

    FirstPacket(Traffic traffic, MessageObserver meter) {
        this.traffic = traffic;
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
        Map<String, Long> counters = traffic.deviceCounters();
        return CounterSums.sum(counters, "rx_packets") - CounterSums.sum(counters, "rx_acks");
    }
}
