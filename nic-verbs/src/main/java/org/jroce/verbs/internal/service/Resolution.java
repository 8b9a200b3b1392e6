package org.jroce.verbs.internal.service;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jroce.core.address.Gid;
import org.jroce.core.wire.Route;
import org.jroce.linux.sys.Errno;
import org.jspecify.annotations.Nullable;

/**
 * What {@code rdma_resolve_addr} has found.
 *
 * @param route null if there is none, and then the failure says why
 */
record Resolution(
        CmAddress destination,
        @Nullable Route route,
        @Nullable Refusal failure) {
    /** Programs choose their timeouts for a kernel, and the service's first look-up loads classes. */
    private static final int SHORTEST_TIMEOUT_MS = 1000;

    /** Looks on another thread, since it may wait for ARP, and gives the result to the engine's. */
    @SuppressWarnings(
            "FutureReturnValueIgnored") // It fails only once the service has closed, with nobody left to tell.
    static void start(
            Adapter adapter, CmAddress source, CmAddress destination, int timeoutMs, Consumer<Resolution> whenDone) {
        Refusal late = new Refusal(
                Errno.ETIMEDOUT,
                "neither " + destination.gid() + " nor a gateway to it answered on " + adapter.port.name()
                        + " in time");
        CompletableFuture.supplyAsync(() -> find(adapter, source, destination), adapter.resolvers)
                .completeOnTimeout(
                        new Resolution(destination, null, late),
                        Math.max(timeoutMs, SHORTEST_TIMEOUT_MS),
                        TimeUnit.MILLISECONDS)
                .thenAcceptAsync(found -> adapter.onEngine(() -> whenDone.accept(found)));
    }

    private static Resolution find(Adapter adapter, CmAddress source, CmAddress wanted) {
        try {
            CmAddress destination = wanted.isWildcard()
                    ? new CmAddress(wanted.sourceOn(adapter), wanted.port())
                    : wanted.onDevice(adapter);
            Gid local = source.isWildcard() ? destination.sourceOn(adapter) : source.gid();
            return new Resolution(destination, adapter.route(local, destination.gid()), null);
        } catch (Refusal e) {
            return new Resolution(wanted, null, e);
        }
    }
}
