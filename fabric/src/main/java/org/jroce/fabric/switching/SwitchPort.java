package org.jroce.fabric.switching;

import org.jroce.cc.PauseRequests;
import org.jroce.cc.PauseTimers;
import org.jroce.core.units.Time;
import org.jroce.core.wire.DscpMap;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.cable.DropReason;
import org.jroce.fabric.cable.PacketBuffer;
import org.jroce.fabric.cable.Wire;
import org.jroce.fabric.clock.Event;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.transport.schedule.Arbiter;
import org.jspecify.annotations.Nullable;

/** Eight egress queues and the wire that they share, with PFC in both directions. */
public final class SwitchPort extends Event {
    /** What a packet that is trimmed here gets, so that later hops keep it in the same queue. */
    final int trimmedDscp;

    private final Switch owner;
    private final EventQueue events;
    private final int number;
    private final String name;
    private final PortSettings settings;
    private final Wire wire;
    private final DscpMap dscpMap;
    private final EgressQueue[] queues = new EgressQueue[TrafficClass.PRIORITIES];
    private final @Nullable IngressAccount[] accounts = new IngressAccount[TrafficClass.PRIORITIES];
    private final Arbiter arbiter;
    private final PauseTimers pauses;
    private final PauseRequests requests;

    private int waitingPriorities;
    private int usedPriorities;
    private long pauseFramesSent;

    SwitchPort(Switch owner, int number, String name, PortSettings settings, Wire wire, PauseRequests requests) {
        this.owner = owner;
        this.events = owner.events;
        this.number = number;
        this.name = name;
        this.settings = settings;
        this.wire = wire;
        this.requests = requests;
        this.dscpMap = settings.dscpMap();
        this.trimmedDscp = dscpMap.dscpOf(Switch.TRIMMED_PRIORITY).orElse(DscpMap.usualDscpOf(Switch.TRIMMED_PRIORITY));
        this.arbiter = new Arbiter(
                settings.queues().stream().mapToInt(QueueSettings::weight).toArray());
        this.pauses = new PauseTimers(settings.losslessPriorities(), wire.rateBps());
        for (int priority = 0; priority < queues.length; priority++) {
            QueueSettings queue = settings.queues().get(priority);
            queues[priority] = new EgressQueue(this, priority, queue);
            accounts[priority] = queue.pfc() == null ? null : new IngressAccount(queue.pfc(), owner);
        }
        if (settings.watchdog() != null && settings.losslessPriorities() != 0) {
            events.schedule(new PauseWatchdog(this, events, settings.watchdog()), 0);
        }
    }

    /** Takes a frame that is meant for the port itself. */
    public void onMacControl(PacketBuffer packet) {
        if (owner.pauseFrame.parse(owner.pool.unpack(packet))) {
            usedPriorities |= pauses.onFrame(owner.pauseFrame, events.nowNs());
        }
        owner.pool.recycle(packet);
        fire();
    }

    public int classify(PacketBuffer packet) {
        return settings.trustsVlan() ? Math.max(0, packet.vlanPriority()) : dscpMap.priorityOf(packet.dscp());
    }

    @Nullable
    IngressAccount account(int priority) {
        return accounts[priority];
    }

    /** Tells the peer, if the account has crossed XOFF or XON. */
    void announce(int priority, IngressAccount account) {
        int bit = 1 << priority;
        if (account.isXoff() == ((requests.wanted() & bit) != 0)) {
            return;
        }
        if (account.isXoff()) {
            usedPriorities |= bit;
            requests.xoff(bit);
            owner.onXoff(this, priority);
        } else {
            requests.xon(bit);
        }
        scheduleNext();
    }

    void enqueue(PacketBuffer packet, int priority) {
        queues[priority].add(packet, events.nowPs());
        waitingPriorities |= 1 << priority;
        usedPriorities |= 1 << priority;
        fire();
    }

    /** Counts frames that were lost at this port. */
    public void countDrops(int priority, DropReason reason, long frames) {
        usedPriorities |= frames > 0 ? 1 << priority : 0;
        queues[priority].meter.drops.add(reason, frames);
    }

    void dropAll(EgressQueue queue, DropReason reason) {
        while (!queue.packets.isEmpty()) {
            countDrops(queue.priority(), reason, 1);
            owner.pool.recycle(dequeue(queue));
        }
    }

    void loseEverything() {
        for (EgressQueue queue : queues) {
            dropAll(queue, DropReason.SWITCH_DOWN);
            if (queue.shutByWatchdog) {
                queue.shutByWatchdog = false;
                queue.meter.lastRestoredNs = events.nowNs();
            }
        }
        pauses.endAll(events.nowNs());
    }

    /** The peer may still obey a pause from before the outage, which a real port forgets when its link goes down. */
    void restart() {
        requests.repeatXon(usedPriorities & settings.losslessPriorities());
        scheduleNext();
    }

    /** Starts the next frame, if the wire is free and there is one. */
    @Override
    protected void fire() {
        if (wire.isFree()) {
            int ready = readyPriorities();
            if (requests.dueNs() <= events.nowNs()) {
                sendPause();
            } else if (ready != 0) {
                send(queues[arbiter.choose(ready)]);
            }
        }
        scheduleNext();
    }

    private void scheduleNext() {
        long dueNs = readyPriorities() != 0
                ? 0
                : Math.min(requests.dueNs(), waitingPriorities == 0 ? Time.NEVER : pauses.nextExpiryNs());
        events.schedule(this, Math.max(wire.freePs(), EventQueue.toPs(dueNs)));
    }

    private int readyPriorities() {
        return waitingPriorities & ~pauses.pausedPriorities(events.nowNs());
    }

    private void send(EgressQueue queue) {
        PacketBuffer packet = dequeue(queue);
        arbiter.onSent(queue.priority(), packet.wireBytes());
        queue.meter.sentBytes += packet.wireBytes();
        queue.markIfCongested(packet, owner.random);
        if (settings.clearsMarks() && packet.ecn() == TrafficClass.CE) {
            packet.ecn(TrafficClass.ECT_0);
            queue.meter.clearedMarks++;
        }
        Jeth jeth = owner.pool.jethOf(packet);
        if (jeth != null) {
            jeth.addHop(events.nowNs(), wire.sentLineBytes(), queue.bytes(), wire.presentRateBps());
        }
        wire.send(packet);
    }

    private PacketBuffer dequeue(EgressQueue queue) {
        PacketBuffer packet = queue.remove(events.nowPs());
        if (queue.packets.isEmpty()) {
            waitingPriorities &= ~(1 << queue.priority());
        }
        owner.release(packet, queue.priority());
        return packet;
    }

    private void sendPause() {
        for (int paused = requests.wanted(); paused != 0; paused &= paused - 1) {
            queues[Integer.numberOfTrailingZeros(paused)].meter.pauseFramesSent++;
        }
        pauseFramesSent += requests.wanted() == 0 ? 0 : 1;
        Frame frame = owner.pool.room();
        requests.write(frame, events.nowNs());
        wire.send(owner.pool.pack(frame));
    }

    long lastPauseHeardNs(int priority) {
        return pauses.lastHeardNs(priority);
    }

    public boolean isPaused(int priority) {
        return (pauses.pausedPriorities(events.nowNs()) >> priority & 1) != 0;
    }

    /** How long the peer has paused this priority, in all. */
    public long pausedNs(int priority) {
        return pauses.totalNs(priority, events.nowNs());
    }

    /** Frames that only resume are not counted. */
    public long pauseFramesSent() {
        return pauseFramesSent;
    }

    /** A bit for each priority at which anything has happened. */
    public int usedPriorities() {
        return usedPriorities;
    }

    public EgressQueue queue(int priority) {
        return queues[priority];
    }

    public Switch owner() {
        return owner;
    }

    public Wire wire() {
        return wire;
    }

    public PortSettings settings() {
        return settings;
    }

    public int number() {
        return number;
    }

    /** A port is named after the node at the other end of its cable. */
    public String name() {
        return name;
    }

    @Override
    public String toString() {
        return owner.name() + ">" + name;
    }
}
