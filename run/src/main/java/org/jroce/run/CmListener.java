package org.jroce.run;

import java.util.ArrayList;
import java.util.List;
import org.jroce.core.address.Gid;
import org.jroce.core.cm.ServiceId;
import org.jroce.core.wire.Service;
import org.jroce.linux.sys.Errno;
import org.jroce.transport.cm.CmId;
import org.jroce.transport.cm.ConnectionManager;
import org.jroce.verbs.internal.device.Parts;

/** Turns each request for an ID's port into a new ID. */
final class CmListener implements ConnectionManager.Listener {
    private final HostedCmId owner;
    private final ClientProcess program;
    private final Parts nic;
    private final long serviceId;
    private final int backlog;

    /** The new IDs whose event the program has yet to take. */
    private final List<HostedCmId> unheard = new ArrayList<>();

    CmListener(HostedCmId owner, int wantedBacklog) {
        int mostWaiting = owner.program.adapter.limits.backlog();
        this.owner = owner;
        this.program = owner.program;
        this.nic = program.adapter.parts;
        this.serviceId = ServiceId.of(owner.service, owner.local().port());
        this.backlog = wantedBacklog > 0 ? Math.min(wantedBacklog, mostWaiting) : mostWaiting;
        ErrnoException inUse =
                new ErrnoException(Errno.EADDRINUSE, "somebody listens on RDMA CM port " + port() + " already");
        if (!nic.services().hold(serviceId)) {
            throw inUse;
        }
        if (!nic.connectionManager().listen(serviceId, this)) {
            nic.services().release(serviceId);
            throw inUse;
        }
    }

    int port() {
        return ServiceId.port(serviceId);
    }

    List<HostedCmId> unheard() {
        return List.copyOf(unheard);
    }

    void forget(HostedCmId child) {
        unheard.remove(child);
    }

    @Override
    public boolean serves(Gid address) {
        CmAddress bound = owner.local();
        return bound.covers(address)
                && (!owner.options.keepsToFamily || bound.gid().isIpv4() == address.isIpv4());
    }

    @Override
    public boolean hasRoom() {
        return unheard.size() < backlog && program.holdings.hasRoomForId();
    }

    @Override
    public void onRequest(CmId request) {
        HostedCmId child = program.holdings.add(new HostedCmId(program, owner.channel(), owner.service == Service.UD));
        child.options.ackTimeoutCode = owner.options.ackTimeoutCode;
        unheard.add(child);
        child.receive(request, this, owner.handle);
    }

    void close() {
        nic.connectionManager().stopListening(serviceId);
        unheard().forEach(program.holdings::destroy);
        nic.services().release(serviceId);
    }
}
