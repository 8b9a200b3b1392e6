package org.jroce.fabric.switching;

/**
 * The bytes of one lossless priority that came in through one port and have not left yet. At XOFF the peer is paused,
 * and what is still on its way goes into the headroom.
 */
final class IngressAccount {
    private final QueueSettings.Pfc settings;
    private final Switch owner;
    private long sharedBytes;
    private long headroomBytes;
    private boolean xoff;

    IngressAccount(QueueSettings.Pfc settings, Switch owner) {
        this.settings = settings;
        this.owner = owner;
    }

    boolean isXoff() {
        return xoff;
    }

    /** Returns false if there is no room even in the headroom. */
    boolean admit(int bytes) {
        if (!xoff && bytes <= owner.freeBytes && sharedBytes + bytes <= xoffBytes()) {
            sharedBytes += bytes;
            owner.freeBytes -= bytes;
            return true;
        }
        boolean fits = headroomBytes + bytes <= settings.headroomBytes();
        headroomBytes += fits ? bytes : 0;
        xoff = sharedBytes + headroomBytes > 0; // Only a departure can end a pause, so an empty account never pauses.
        return fits;
    }

    /** The headroom is freed first, and must be empty before XON, so that all of it is there for the next XOFF. */
    void release(int bytes) {
        long fromHeadroom = Math.min(bytes, headroomBytes);
        headroomBytes -= fromHeadroom;
        sharedBytes -= bytes - fromHeadroom;
        owner.freeBytes += bytes - fromHeadroom;
        if (xoff && headroomBytes == 0 && sharedBytes <= Math.max(0, xoffBytes() - settings.xonGapBytes())) {
            xoff = false;
        }
    }

    private long xoffBytes() {
        return settings.xoff().bytes(owner.freeBytes);
    }
}
