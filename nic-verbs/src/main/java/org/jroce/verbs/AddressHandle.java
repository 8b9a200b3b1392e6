package org.jroce.verbs;

import org.jroce.verbs.internal.core.Ah;

/**
 * The address of one host and the path to it, for datagrams. Requests still queued when it is closed fail. As
 * thread-safe as its device.
 */
public final class AddressHandle extends Resource {
    final Ah ah;

    AddressHandle(Device device, Ah ah) {
        super(device.driver, ah);
        this.ah = ah;
    }
}
