package org.jroce.core.fault;

import org.jspecify.annotations.Nullable;

/**
 * The ingress and egress ports of a frame. At a NIC, a frame has only one of the two.
 *
 * @param out the empty string if a switch floods the frame
 */
public record Hop(@Nullable String in, @Nullable String out) {
    public static final Hop SENT = new Hop(null, "");
    public static final Hop RECEIVED = new Hop("", null);
}
