package org.jroce.run;

import java.util.stream.Stream;

/** Verbs can express only InfiniBand's speeds: a number of lanes, and the speed of each. The codes are libibverbs'. */
enum PortSpeed {
    SDR_1X(2_500, 1, 1, "2.5 Gb/sec (1X SDR)"),
    QDR_1X(10_000, 1, 4, "10 Gb/sec (1X QDR)"),
    EDR_1X(25_000, 1, 32, "25 Gb/sec (1X EDR)"),
    QDR_4X(40_000, 2, 4, "40 Gb/sec (4X QDR)"),
    HDR_1X(50_000, 1, 64, "50 Gb/sec (1X HDR)"),
    EDR_4X(100_000, 2, 32, "100 Gb/sec (4X EDR)"),
    HDR_4X(200_000, 2, 64, "200 Gb/sec (4X HDR)"),
    NDR_4X(400_000, 2, 128, "400 Gb/sec (4X NDR)");

    final int mbps;
    final int widthCode;
    final int laneSpeedCode;
    final String inSysfs;

    PortSpeed(int mbps, int widthCode, int laneSpeedCode, String inSysfs) {
        this.mbps = mbps;
        this.widthCode = widthCode;
        this.laneSpeedCode = laneSpeedCode;
        this.inSysfs = inSysfs;
    }

    /** The lowest that is at least this fast. */
    static PortSpeed covering(double speedBps) {
        return Stream.of(values())
                .filter(speed -> speed.mbps * 1e6 >= speedBps)
                .findFirst()
                .orElse(NDR_4X);
    }
}
