package org.jroce.linux.xdp;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.jroce.core.link.ForwardingLink;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Counters;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Frame;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.packet.PacketLink;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.sys.Resources;
import org.jspecify.annotations.Nullable;

/**
 * A real interface, through AF_XDP sockets, which bypass the kernel's stack. What the XDP program leaves to the kernel
 * still comes by the packet socket behind: QP 1, pause frames, RoCEv1, and the queues that have no socket.
 */
public final class XdpLink extends ForwardingLink {
    public static final int MAX_QUEUES = XdpFilter.MAX_QUEUES;

    private static final int MIN_RECEIVE_CHUNKS = 256;

    private static final long CARRIER_TIMEOUT_NS = 15 * Time.SECOND_NS;

    private final Resources resources = new Resources();
    private final XdpReceiver[] receivers;
    private final XdpSender sender;
    private final int interfaceIndex;
    private final boolean isNative;
    private final boolean isZeroCopy;
    private boolean sendsByXdp;
    private int longestFrameBytes;
    private long oversizeFrames;

    /**
     * Takes over the packet link, and closes it on failure too.
     *
     * @param queues those of the interface to receive from. It sends by the first
     * @throws LinuxException with a message that names the remedy
     */
    public XdpLink(PacketLink packets, HostInterface own, int receiveRoomBytes, List<Integer> queues) {
        super(packets);
        resources.own(packets);
        try {
            XdpSupport.requireSuitable(own);
            XdpProgram program = XdpProgram.attachTo(own);
            resources.own(program);
            awaitCarrier(own);
            int chunks = Math.max(
                    MIN_RECEIVE_CHUNKS, Integer.highestOneBit(receiveChunks(receiveRoomBytes) / queues.size()));
            List<XdpSocket> sockets = new ArrayList<>();
            for (int queue : queues) {
                XdpSocket socket = new XdpSocket(own, queue, chunks, sockets.isEmpty(), program.isNative());
                resources.own(socket);
                sockets.add(socket);
                program.redirect(packets.qpns().firstQpn(), queue, socket.descriptor);
                packets.sleeper().watch(socket.descriptor);
            }
            receivers = sockets.stream().map(socket -> socket.receiver).toArray(XdpReceiver[]::new);
            sender = requireNonNull(sockets.get(0).sender);
            isNative = program.isNative();
            isZeroCopy = sockets.get(0).isZeroCopy();
        } catch (LinuxException e) {
            CloseHelper.quietClose(resources);
            throw new LinuxException(XdpSupport.explain(e, own) + ". Drop --xdp to use AF_PACKET");
        }
        interfaceIndex = own.index();
        follow(own);
    }

    /** The queues share these. A packet of the largest size takes two chunks. */
    static int receiveChunks(int receiveRoomBytes) {
        return 2 * receiveRoomBytes / XdpSocket.CHUNK_BYTES;
    }

    /** Many drivers reset the port when they take a program. */
    private static void awaitCarrier(HostInterface own) {
        long giveUpNs = System.nanoTime() + CARRIER_TIMEOUT_NS;
        while (!own.reread().isUp()) {
            if (System.nanoTime() > giveUpNs) {
                throw new LinuxException(own.name() + " lost its carrier when it took the XDP program");
            }
            LockSupport.parkNanos(10 * Time.MILLISECOND_NS);
        }
    }

    /** The packet socket sends while the interface is down, to count the losses, and once another has its name. */
    public void follow(HostInterface now) {
        sendsByXdp = now.isUp() && now.index() == interfaceIndex;
        longestFrameBytes = Ethernet.LENGTH + Ethernet.VLAN_TAG_LENGTH + now.mtuBytes();
    }

    public String mode() {
        return (isNative ? "native" : "generic") + ", " + (isZeroCopy ? "zero-copy" : "copy");
    }

    @Override
    public int receive(Consumer<Frame> handler, int maxFrames) {
        int received = super.receive(handler, maxFrames);
        for (XdpReceiver receiver : receivers) {
            received += receiver.receive(handler, maxFrames);
        }
        return received;
    }

    @Override
    public @Nullable Frame claim() {
        return sendsByXdp ? sender.claim() : super.claim();
    }

    @Override
    public @Nullable Frame claimLoopback() {
        return claim();
    }

    @Override
    public void commit(Frame frame) {
        if (!sendsByXdp) {
            super.commit(frame);
        } else if (frame.storedLength() > longestFrameBytes) {
            oversizeFrames++; // The kernel does not check this for AF_XDP.
        } else {
            sender.commit(frame.storedLength());
        }
    }

    @Override
    public boolean flush(long nowNs) {
        return sendsByXdp ? sender.flush() : super.flush(nowNs);
    }

    @Override
    public boolean isBacklogged() {
        for (XdpReceiver receiver : receivers) {
            if (receiver.isBacklogged()) {
                return true;
            }
        }
        return super.isBacklogged();
    }

    @Override
    public void collectLosses(Counters counters) {
        super.collectLosses(counters);
        sender.collectCounters(counters);
        for (XdpReceiver receiver : receivers) {
            receiver.collectCounters(counters);
        }
        counters.add(Counter.TX_OVERSIZE_DISCARDS, oversizeFrames);
        oversizeFrames = 0;
    }

    @Override
    public void close() {
        resources.close();
    }
}
