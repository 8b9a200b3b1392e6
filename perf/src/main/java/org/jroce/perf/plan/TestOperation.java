package org.jroce.perf.plan;

/** What each message of a test is. */
public enum TestOperation {
    SEND("send"),
    SEND_IMMEDIATE("send"),
    WRITE("write"),
    WRITE_IMMEDIATE("write"),
    READ("read"),
    FETCH_AND_ADD("atomic"),
    CMP_AND_SWAP("atomic");

    private final String family;

    TestOperation(String family) {
        this.family = family;
    }

    /** The name of the command, such as {@code write_bw}. */
    public String testName(Metric metric) {
        return family + (metric == Metric.LATENCY ? "_lat" : "_bw");
    }

    /** Whether the responder's application sees each message, and so can count and time them. */
    public boolean usesReceives() {
        return isSend() || this == WRITE_IMMEDIATE;
    }

    public boolean isSend() {
        return this == SEND || this == SEND_IMMEDIATE;
    }

    public boolean carriesImmediate() {
        return this == SEND_IMMEDIATE || this == WRITE_IMMEDIATE;
    }

    public boolean isWrite() {
        return this == WRITE || this == WRITE_IMMEDIATE;
    }

    public boolean isAtomic() {
        return this == FETCH_AND_ADD || this == CMP_AND_SWAP;
    }

    public boolean isReadOrAtomic() {
        return this == READ || isAtomic();
    }
}
