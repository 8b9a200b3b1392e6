package org.jroce.fabric.switching;

/** How much of the shared buffer one queue may hold: so many bytes, or alpha times what is still free. */
public record Threshold(long staticBytes, double alpha) {
    public static Threshold fixed(long bytes) {
        return new Threshold(bytes, 0);
    }

    public static Threshold dynamic(double alpha) {
        return new Threshold(0, alpha);
    }

    long bytes(long freeBytes) {
        return staticBytes + (long) (alpha * freeBytes);
    }
}
