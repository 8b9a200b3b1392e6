package org.jroce.linux.packet;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.agrona.CloseHelper;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.units.Time;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;
import org.jroce.linux.sys.Threads;
import org.jspecify.annotations.Nullable;

/**
 * Asks and answers ARP and neighbour discovery on a VLAN, on a thread of its own. The kernel ignores the frames of a
 * VLAN that it has no interface for, so without this neither end could find the other.
 */
public final class VlanNeighbours implements AutoCloseable {
    private static final int MAX_ENTRIES = 4096;
    private static final long FRESH_NS = 10 * Time.SECOND_NS;
    private static final long PROBE_INTERVAL_NS = 250 * Time.MILLISECOND_NS;

    private final Supplier<HostInterface> via;
    private final int vlanId;
    private final Runnable onChange;
    private final Struct outgoing = new Struct(128);
    private final Descriptor socket;
    private final Sleeper sleeper;
    private final Thread thread;

    /** Oldest first. */
    private final Map<Gid, Neighbour> entries = new LinkedHashMap<>();

    private int boundIndex;
    private volatile boolean closed;

    private static final class Neighbour {
        @Nullable
        MacAddress mac;

        long heardNs;
        long askedNs = System.nanoTime() - PROBE_INTERVAL_NS;
    }

    /** @param onChange runs when a neighbour has been found, or has moved */
    public VlanNeighbours(Supplier<HostInterface> via, int vlanId, Runnable onChange) {
        this.via = via;
        this.vlanId = vlanId;
        this.onChange = onChange;
        this.socket = Descriptor.socket(LibC.AF_PACKET, LibC.SOCK_RAW | LibC.O_NONBLOCK, 0, "open a packet socket");
        try {
            SocketFilter.passNeighbourMessages(socket, vlanId);
            socket.trySet(PacketLink.SOL_PACKET, PacketLink.PACKET_IGNORE_OUTGOING, Struct.ofInts(1));
            followInterface();
            this.sleeper = new Sleeper(List.of(socket));
        } catch (RuntimeException e) {
            socket.close();
            throw e;
        }
        this.thread = Threads.startDaemon("jroce-vlan", this::run);
    }

    /** An interface that has been made anew has another index, and may have other neighbours. */
    public synchronized void followInterface() {
        int index = via.get().index();
        if (index != boundIndex) {
            PacketLink.bind(socket, index);
            boundIndex = index;
            entries.clear();
        }
    }

    public synchronized Optional<MacAddress> macOf(Gid neighbour) {
        return Optional.ofNullable(entries.get(neighbour)).map(entry -> entry.mac);
    }

    /** Asks for a neighbour, unless it has answered or was asked lately. */
    public synchronized void probe(Gid source, Gid neighbour) {
        Neighbour entry = entryFor(neighbour);
        long nowNs = System.nanoTime();
        boolean isFresh = entry.mac != null && nowNs - entry.heardNs < FRESH_NS;
        if (!isFresh && nowNs - entry.askedNs >= PROBE_INTERVAL_NS && source.isIpv4() == neighbour.isIpv4()) {
            entry.askedNs = nowNs;
            send(new NeighbourMessage(true, source, via.get().mac(), neighbour), null);
        }
    }

    private void run() {
        Struct incoming = new Struct(256);
        while (!closed) {
            int length = socket.tryReceive(incoming);
            if (length < 0) {
                sleeper.await(Time.SECOND_NS);
                continue;
            }
            NeighbourMessage message =
                    NeighbourMessage.parse(requireNonNull(incoming.byteBuffer()).slice(0, length));
            if (message != null && take(message)) {
                onChange.run();
            }
        }
    }

    /** Returns whether it told us of a new MAC address. */
    private synchronized boolean take(NeighbourMessage message) {
        // A question without a sender's address only checks that an address is free. The kernel answers those.
        boolean asksForUs = message.isQuestion()
                && via.get().addresses().contains(message.target())
                && !message.sender().toInetAddress().isAnyLocalAddress();
        if (asksForUs) {
            send(message.answer(via.get().mac()), message.senderMac());
        }
        Neighbour entry = asksForUs ? entryFor(message.sender()) : entries.get(message.sender());
        if (entry == null) {
            return false;
        }
        boolean isNew = !message.senderMac().equals(entry.mac);
        entry.mac = message.senderMac();
        entry.heardNs = System.nanoTime();
        return isNew;
    }

    private Neighbour entryFor(Gid neighbour) {
        if (entries.size() == MAX_ENTRIES && !entries.containsKey(neighbour)) {
            entries.remove(entries.keySet().iterator().next());
        }
        return entries.computeIfAbsent(neighbour, unused -> new Neighbour());
    }

    /** A message that the kernel refuses is lost, and the question is repeated later. */
    private void send(NeighbourMessage message, @Nullable MacAddress to) {
        byte[] frame = message.toFrame(vlanId, to);
        outgoing.putBytes(0, frame);
        LibC.get().send(socket.fd(), outgoing.address(), frame.length, LibC.MSG_DONTWAIT);
    }

    @Override
    public void close() {
        closed = true;
        sleeper.wake();
        Threads.join(thread);
        synchronized (this) {
            CloseHelper.closeAll(sleeper, socket);
        }
    }
}
