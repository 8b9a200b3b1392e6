package org.jroce.lab.capture;

/** One record of a capture. The same object serves record after record. */
public final class Captured {
    long number;
    long timeNs;
    long vantage;
    int linkType;
    int offset;
    int storedBytes;
    int wireBytes;

    /** From 1, as in Wireshark. */
    public long number() {
        return number;
    }

    /** Since 1970. */
    public long timeNs() {
        return timeNs;
    }

    /** Differs between the interfaces and directions of a capture that has several. */
    public long vantage() {
        return vantage;
    }
}
