package org.jroce.verbs.internal.device;

import org.jspecify.annotations.Nullable;

/**
 * How a port is to carry frames.
 *
 * @param pathMtuBytes the largest that its QPs will use
 * @param xdpQueue the only queue for AF_XDP to use, or null for all
 */
public record LinkSettings(
        int pathMtuBytes,
        boolean offload,
        boolean xdp,
        @Nullable Integer xdpQueue) {
    public static LinkSettings plain(int pathMtuBytes) {
        return new LinkSettings(pathMtuBytes, false, false, null);
    }
}
