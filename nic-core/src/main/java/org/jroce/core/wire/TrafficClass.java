package org.jroce.core.wire;

import java.util.List;

/** IP's traffic class byte: six bits of DSCP, which choose a queue, and two of ECN (RFC 3168). */
public final class TrafficClass {
    public static final int NOT_ECT = 0b00;
    public static final int ECT_0 = 0b10;
    public static final int CE = 0b11;
    public static final int PRIORITIES = 8;

    /** CNPs have this priority. From here up, priorities are strict by default, so that CNPs never wait behind data. */
    public static final int FIRST_STRICT_PRIORITY = 6;

    private static final List<String> ECN_NAMES = List.of("not-ECT", "ECT(1)", "ECT(0)", "CE");

    private TrafficClass() {}

    public static int of(int dscp, int ecn) {
        return dscp << 2 | ecn;
    }

    public static int dscp(int trafficClass) {
        return trafficClass >>> 2;
    }

    public static int ecn(int trafficClass) {
        return trafficClass & 0b11;
    }

    public static String describe(int trafficClass) {
        return "DSCP " + dscp(trafficClass) + " " + ECN_NAMES.get(ecn(trafficClass));
    }
}
