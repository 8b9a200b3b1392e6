package org.jroce.verbs;

import java.time.Duration;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.ManyToManyConcurrentArrayQueue;
import org.jroce.core.cm.ServiceId;
import org.jroce.core.wire.Service;
import org.jroce.transport.cm.CmId;
import org.jroce.transport.cm.CmState;
import org.jroce.transport.cm.ConnectionManager;

/**
 * Hears RDMA CM requests for one port. Closing it rejects those not yet decided, and leaves connections alone. As
 * thread-safe as its device.
 */
public final class Listener extends Resource {
    final Device device;
    final long serviceId;
    private final Queue<CmId> backlog = new ManyToManyConcurrentArrayQueue<>(Limits.BACKLOG);

    Listener(Device device, Service service, int port) {
        super(device, "listener");
        this.device = device;
        this.serviceId = ServiceId.of(service, Arguments.range("a port", port, 1, 65_535));
        if (!Platform.ask(() -> device.services.hold(serviceId))) {
            throw inUse(port);
        }
        if (!device.control(device, () -> device.connectionManager.listen(serviceId, new Backlog()))) {
            device.services.release(serviceId);
            throw inUse(port);
        }
    }

    private DeviceException inUse(int port) {
        return new DeviceException("RDMA CM port " + port + " is in use on " + device.name(), null, false);
    }

    public int port() {
        return ServiceId.port(serviceId);
    }

    /** Takes the oldest request, waiting for one if need be. With a timeout of zero it only looks. */
    public Optional<ConnectionRequest> await(Duration timeout) throws InterruptedException {
        requireOpen();
        long timeoutNs = TimeUnit.NANOSECONDS.convert(timeout);
        long startNs = device.engine.clockNs();
        while (device.driver.await(
                () -> !backlog.isEmpty() || isClosed(), timeoutNs - (device.engine.clockNs() - startNs))) {
            synchronized (lock()) { // So that a close cannot leave a request neither adopted nor rejected.
                requireOpen();
                CmId id = backlog.poll();
                // Its sender may have given up meanwhile.
                if (id != null && id.state() == CmState.REQ_RECEIVED) {
                    return Optional.of(adopt(() -> new ConnectionRequest(this, id)));
                }
            }
        }
        return Optional.empty();
    }

    @Override
    public void close() {
        closeWithChildren(() -> {
            device.command(device, () -> {
                device.connectionManager.stopListening(serviceId);
                for (CmId id = backlog.poll(); id != null; id = backlog.poll()) {
                    id.disconnect();
                }
            });
            device.services.release(serviceId);
        });
    }

    @Override
    public String toString() {
        return "Listener on port " + port() + " of " + device.name();
    }

    private final class Backlog implements ConnectionManager.Listener {
        @Override
        public boolean hasRoom() {
            return backlog.size() < Limits.BACKLOG;
        }

        @Override
        public void onRequest(CmId id) {
            if (!backlog.offer(id)) {
                id.disconnect();
            }
        }
    }
}
