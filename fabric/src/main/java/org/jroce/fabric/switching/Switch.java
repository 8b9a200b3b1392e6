package org.jroce.fabric.switching;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jroce.cc.PauseRequests;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.PauseFrame;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.cable.DropReason;
import org.jroce.fabric.cable.PacketBuffer;
import org.jroce.fabric.cable.PacketPool;
import org.jroce.fabric.cable.Wire;
import org.jroce.fabric.clock.EventQueue;
import org.jspecify.annotations.Nullable;

/**
 * A store-and-forward switch with one shared buffer. Lossless frames are charged to the port that they came in by, and
 * pause it. Lossy frames are limited at the queue that they leave by, and dropped. The caller chooses the egress port.
 */
public final class Switch {
    static final int TRIMMED_PRIORITY = TrafficClass.FIRST_STRICT_PRIORITY;

    final EventQueue events;
    final PacketPool pool;
    final RandomGenerator random;

    final PauseFrame pauseFrame = new PauseFrame();

    /** What is free of the shared buffer, which is the part of the memory that is not set aside as headroom. */
    long freeBytes;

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

    public Switch(String name, long bufferBytes, EventQueue events, PacketPool pool, RandomGenerator random) {
        this.name = name;
        this.freeBytes = bufferBytes;
        this.events = events;
        this.pool = pool;
        this.random = random;
    }

    /** The port's headroom is taken from the shared buffer. */
    public SwitchPort addPort(String portName, PortSettings settings, Wire wire, PauseRequests requests) {
        SwitchPort port = new SwitchPort(this, ports.size(), portName, settings, wire, requests);
        freeBytes -= settings.headroomBytes();
        ports.add(port);
        return port;
    }

    /** Queues a frame at its egress port, or drops it. */
    public void forward(PacketBuffer packet, SwitchPort in, SwitchPort out) {
        forward(packet, in, out, in.classify(packet));
    }

    private void forward(PacketBuffer packet, SwitchPort in, SwitchPort out, int priority) {
        int bytes = packet.wireBytes();
        EgressQueue queue = out.queue(priority);
        IngressAccount account = queue.settings.pfc() == null ? null : in.account(priority);
        if (queue.shutByWatchdog) {
            drop(packet, out, priority, DropReason.WATCHDOG);
        } else if (account != null) {
            boolean admitted = account.admit(bytes);
            in.announce(priority, account);
            if (admitted) {
                packet.charge(in.number(), true);
                out.enqueue(packet, priority);
            } else {
                drop(packet, in, priority, DropReason.HEADROOM_FULL);
            }
        } else if (bytes > freeBytes) {
            trimOrDrop(packet, in, queue, DropReason.BUFFER_FULL);
        } else if (queue.bytes() + bytes > queue.settings.limit().bytes(freeBytes)) {
            trimOrDrop(packet, in, queue, DropReason.QUEUE_FULL);
        } else {
            freeBytes -= bytes;
            packet.charge(in.number(), false);
            out.enqueue(packet, priority);
        }
    }

    /**
     * A trimmed packet goes on in the queue of CNPs, and so tells its receiver of the loss a whole queue's delay
     * sooner. Feedback goes that way whole. Any other receiver would take a trimmed packet for a damaged one.
     */
    private void trimOrDrop(PacketBuffer packet, SwitchPort in, EgressQueue queue, DropReason reason) {
        Jeth jeth = queue.settings.trims() && queue.priority() != TRIMMED_PRIORITY ? pool.jethOf(packet) : null;
        boolean isFeedback = jeth != null && jeth.opcode() == Opcode.FEEDBACK;
        if (jeth == null || !jeth.has(Jeth.SELECTIVE) || !(isFeedback || pool.trim(packet))) {
            drop(packet, queue.port(), queue.priority(), reason);
            return;
        }
        queue.meter.trims += isFeedback ? 0 : 1;
        packet.dscp(queue.port().trimmedDscp);
        forward(packet, in, queue.port(), TRIMMED_PRIORITY);
    }

    /** Loses every frame and every pause. The caller keeps its links down until {@link #restart}. */
    public void die() {
        ports.forEach(SwitchPort::loseEverything);
        // Emptying the buffer has made the ports want to resume their peers.
        ports.forEach(port -> events.schedule(port, Time.NEVER));
    }

    public void restart() {
        ports.forEach(SwitchPort::restart);
    }

    /** Drops a frame that cannot be routed. */
    public void refuse(PacketBuffer packet, SwitchPort in, DropReason reason) {
        drop(packet, in, in.classify(packet), reason);
    }

    private void drop(PacketBuffer packet, SwitchPort port, int priority, DropReason reason) {
        port.countDrops(priority, reason, 1);
        pool.recycle(packet);
    }

    void release(PacketBuffer packet, int priority) {
        if (packet.isLossless()) {
            SwitchPort in = ports.get(packet.ingressPort());
            IngressAccount account = requireNonNull(in.account(priority));
            account.release(packet.wireBytes());
            in.announce(priority, account);
        } else {
            freeBytes += packet.wireBytes();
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
