package org.jroce.run;

import org.jroce.core.address.Gid;
import org.jroce.linux.sys.Errno;

/** A socket address of RDMA CM. */
record CmAddress(Gid gid, int port) {
    static final CmAddress ANY = new CmAddress(new Gid(0, 0), 0);

    CmAddress {
        ErrnoException.upTo("a port", port, 0xFFFF);
    }

    boolean isWildcard() {
        return gid.toInetAddress().isAnyLocalAddress();
    }

    /** As with sockets, :: stands for the addresses of both families. */
    boolean covers(Gid own) {
        return isWildcard() ? own.isIpv4() || !gid.isIpv4() : gid.equals(own);
    }

    /** Linux takes localhost to mean an address of the RDMA device, and so do we. */
    CmAddress onDevice(SharedDevice device) {
        boolean standsForDevice =
                gid.toInetAddress().isLoopbackAddress() && !device.port.gids().contains(gid);
        return standsForDevice ? new CmAddress(sourceOn(device), port) : this;
    }

    /** The device's address that suits this one best. */
    Gid sourceOn(SharedDevice device) {
        return device.port
                .sourceFor(gid)
                .orElseThrow(() -> new ErrnoException(
                        Errno.EADDRNOTAVAIL, device.port.name() + " has no address of the family of " + gid));
    }
}
