package org.jroce.verbs;

import org.jroce.transport.qp.AddressVector;

/** The way to one host, for datagrams. Requests still queued when it is closed fail. As thread-safe as its device. */
public final class AddressHandle extends Resource {
    final ProtectionDomain domain;
    final int number;

    AddressHandle(ProtectionDomain domain, AddressVector vector) {
        super(domain, "address handle");
        this.domain = domain;
        this.number = domain.device.control(
                domain, () -> domain.device.engine.addressVectors().add(vector));
    }

    @Override
    public void close() {
        Device device = domain.device;
        closeWithChildren(() ->
                device.command(device, () -> device.engine.addressVectors().remove(number)));
    }
}
