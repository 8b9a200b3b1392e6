package org.jroce.fabric.switching;

/** The part of a switch's memory that is not set aside as headroom. */
final class SharedBuffer {
    private long freeBytes;

    SharedBuffer(long bytes) {
        this.freeBytes = bytes;
    }

    long freeBytes() {
        return freeBytes;
    }

    void take(long bytes) {
        freeBytes -= bytes;
    }

    void give(long bytes) {
        freeBytes += bytes;
    }
}
