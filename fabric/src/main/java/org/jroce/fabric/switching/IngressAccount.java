package org.jroce.fabric.switching;

/**
 * The bytes of one lossless priority that came in through one port and have not left yet. At XOFF the peer is paused,
 * and what is still on its way goes into the headroom.
 */
final class IngressAccount {
    private final QueueSettings.Pfc settings;
    private final SharedBuffer buffer;
    private long sharedBytes;
    private long headroomBytes;
    private boolean xoff;

    IngressAccount(QueueSettings.Pfc settings, SharedBuffer buffer) {
        this.settings = settings;
        this.buffer = buffer;
    }

    boolean isXoff() {
        return xoff;
    }

    /** Returns false if there is no room even in the headroom. */
    boolean admit(int bytes) {
        if (!xoff && bytes <= buffer.freeBytes() && sharedBytes + bytes <= xoffBytes()) {
            sharedBytes += bytes;
            buffer.take(bytes);
            return true;
        }
        boolean fits = headroomBytes + bytes <= settings.headroomBytes();
        headroomBytes += fits ? bytes : 0;
        xoff = sharedBytes + headroomBytes > 0; // With nothing here to leave, nothing would ever end the pause.
        return fits;
    }

    /** The headroom is freed first, and must be empty before XON, so that all of it is there for the next XOFF. */
    void release(int bytes) {
        long fromHeadroom = Math.min(bytes, headroomBytes);
        headroomBytes -= fromHeadroom;
        sharedBytes -= bytes - fromHeadroom;
        buffer.give(bytes - fromHeadroom);
        if (xoff && headroomBytes == 0 && sharedBytes <= Math.max(0, xoffBytes() - settings.xonGapBytes())) {
            xoff = false;
        }
    }

    private long xoffBytes() {
        return settings.xoff().bytes(buffer.freeBytes());
    }
}
