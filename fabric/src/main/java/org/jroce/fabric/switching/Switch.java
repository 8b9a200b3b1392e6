package org.jroce.fabric.switching;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jroce.cc.PauseRequests;
import org.jroce.core.wire.PauseFrame;
import org.jroce.fabric.cable.DropReason;
import org.jroce.fabric.cable.PacketBuffer;
import org.jroce.fabric.cable.PacketPool;
import org.jroce.fabric.cable.Wire;
import org.jroce.fabric.clock.EventQueue;
import org.jspecify.annotations.Nullable;

/**
 * A store-and-forward switch with one shared buffer. Lossless frames are charged to the port that they came in by, and
 * pause it. Lossy frames are limited at the queue that they leave by, and dropped. Its owner chooses the way out.
 */
public final class Switch {
    final EventQueue events;
    final PacketPool parcels;
    final RandomGenerator dice;
    final SharedBuffer buffer;
    final PauseFrame pauseFrame = new PauseFrame();

    private final String name;
    private final List<SwitchPort> ports = new ArrayList<>();
    private @Nullable FirstXoff firstXoff;

    /**
     * The first time that a switch paused a peer.
     *
     * @param cause the queue in which most of that peer's frames were waiting; null if none were
     */
    public record FirstXoff(
            long timeNs,
            SwitchPort port,
            int priority,
            @Nullable EgressQueue cause) {}

    public Switch(String name, long bufferBytes, EventQueue events, PacketPool parcels, RandomGenerator dice) {
        this.name = name;
        this.buffer = new SharedBuffer(bufferBytes);
        this.events = events;
        this.parcels = parcels;
        this.dice = dice;
    }

    /** Its headroom comes out of the buffer. */
    public SwitchPort addPort(String portName, PortSettings settings, Wire wire, PauseRequests requests) {
        SwitchPort port = new SwitchPort(this, ports.size(), portName, settings, wire, requests);
        buffer.take(settings.headroomBytes());
        ports.add(port);
        return port;
    }

    /** Queues a frame at its way out, or drops it. */
    public void forward(PacketBuffer parcel, SwitchPort in, SwitchPort out) {
        int priority = in.classify(parcel);
        int bytes = parcel.wireBytes();
        EgressQueue queue = out.queue(priority);
        IngressAccount account = queue.settings.pfc() == null ? null : in.account(priority);
        if (queue.shutByWatchdog) {
            drop(parcel, out, priority, DropReason.WATCHDOG);
        } else if (account != null) {
            boolean admitted = account.admit(bytes);
            in.announce(priority, account);
            if (admitted) {
                parcel.charge(in.number(), true);
                out.enqueue(parcel, priority);
            } else {
                drop(parcel, in, priority, DropReason.HEADROOM_FULL);
            }
        } else if (bytes > buffer.freeBytes()) {
            drop(parcel, out, priority, DropReason.BUFFER_FULL);
        } else if (queue.bytes() + bytes > queue.settings.limit().bytes(buffer.freeBytes())) {
            drop(parcel, out, priority, DropReason.QUEUE_FULL);
        } else {
            buffer.take(bytes);
            parcel.charge(in.number(), false);
            out.enqueue(parcel, priority);
        }
    }

    /** Drops a frame that has no way out. */
    public void refuse(PacketBuffer parcel, SwitchPort in, DropReason reason) {
        drop(parcel, in, in.classify(parcel), reason);
    }

    private void drop(PacketBuffer parcel, SwitchPort port, int priority, DropReason reason) {
        port.countDrops(priority, reason, 1);
        parcels.recycle(parcel);
    }

    void release(PacketBuffer parcel, int priority) {
        if (parcel.isLossless()) {
            SwitchPort in = ports.get(parcel.ingressPort());
            IngressAccount account = requireNonNull(in.account(priority));
            account.release(parcel.wireBytes());
            in.announce(priority, account);
        } else {
            buffer.give(parcel.wireBytes());
        }
    }

    void onXoff(SwitchPort in, int priority) {
        if (firstXoff == null) {
            EgressQueue cause = queuesHolding(in, priority)
                    .max(Comparator.comparingLong(queue -> queue.bytesFrom(in)))
                    .orElse(null);
            firstXoff = new FirstXoff(events.nowNs(), in, priority, cause);
        }
    }

    /** The queues in which frames wait that came in through this port. */
    public Stream<EgressQueue> queuesHolding(SwitchPort in, int priority) {
        return ports.stream().map(port -> port.queue(priority)).filter(queue -> queue.bytesFrom(in) > 0);
    }

    public Optional<FirstXoff> firstXoff() {
        return Optional.ofNullable(firstXoff);
    }

    public String name() {
        return name;
    }

    public List<SwitchPort> ports() {
        return ports;
    }
}
