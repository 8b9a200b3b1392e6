package org.jroce.fabric.cable;

import java.util.Locale;

/** Why the fabric lost a frame. */
public enum DropReason {
    QUEUE_FULL("a lossy queue was at its limit"),
    BUFFER_FULL("the shared buffer was full"),
    HEADROOM_FULL("more came after XOFF than the headroom holds"),
    WATCHDOG("the PFC watchdog had shut the queue"),
    NO_ROUTE("there was no route"),
    TTL_EXPIRED("a routing loop used up the TTL"),
    LINK_DOWN("the link was down"),
    LINK_LOSS("the link lost it at random"),
    SWITCH_DOWN("a switch died with frames in its buffer"),
    NIC_FULL("a NIC's receive buffer was full"),
    RING_FULL("the kernel's ring was full, because the switch did not run in time"),
    INTERFACE_REFUSED("the interface was down or full, or its MTU too small"),
    BAD_FRAME("it was too short or too long to be forwarded");

    private final String meaning;

    DropReason(String meaning) {
        this.meaning = meaning;
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Completes "because ...". */
    public String meaning() {
        return meaning;
    }
}
