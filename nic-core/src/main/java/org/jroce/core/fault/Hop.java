package org.jroce.core.fault;

import org.jspecify.annotations.Nullable;

/**
 * The port by which a frame comes in, and that by which it leaves. At a NIC it has only one of them.
 *
 * @param out empty at a switch that floods it
 */
public record Hop(@Nullable String in, @Nullable String out) {
    static final Hop SENT = new Hop(null, "");
    static final Hop RECEIVED = new Hop("", null);
}
