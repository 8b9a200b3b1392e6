package org.jroce.verbs;

import java.net.InetAddress;
import org.jroce.verbs.internal.core.Qp;
import org.jroce.verbs.internal.core.Xrcd;

/**
 * The receiving side of extended reliable connections (XRC): shared receive queues, and the target QPs through which
 * peers reach them. A request uses the protection domain and the completion queue of the shared receive queue that it
 * names. Closing the domain closes them all. As thread-safe as its device.
 */
public final class XrcDomain extends Resource {
    final Xrcd xrcd;

    private final Device device;

    XrcDomain(Device device, Xrcd xrcd) {
        super(device.driver, xrcd);
        this.device = device;
        this.xrcd = xrcd;
    }

    /** A target QP at the device's default address. */
    public QueuePair createTarget() {
        return createTarget(device.defaultAddress());
    }

    /**
     * A QP that serves one {@link QueuePairOptions.Builder#xrcInitiator}, and is connected to it as an RC QP is.
     * Nothing can be posted to it.
     */
    public QueuePair createTarget(InetAddress address) {
        device.requireOwn(address);
        return call(() -> new QueuePair(device, Qp.xrcTarget(xrcd), address, true, null));
    }
}
