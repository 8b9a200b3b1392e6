package org.jroce.linux.packet;

import java.util.List;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.PathMtu;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.sys.Struct;

/** An interface as a switch's port: it receives every frame, and sends any frame as it is. */
public final class PromiscuousPort implements AutoCloseable {
    /** With segmentation offload, a host's TCP may hand over a frame of this size. */
    public static final int MAX_FRAME_BYTES = ReceiveRing.LONGEST_FRAME_BYTES;

    private static final int PACKET_ADD_MEMBERSHIP = 1;
    private static final short PACKET_MR_PROMISC = 1;

    private final LibC libc = LibC.get();
    private final Struct outgoing = new Struct(VnetHeader.LENGTH + MAX_FRAME_BYTES);
    private final Descriptor socket;
    private final ReceiveRing ring;

    /** @throws LinuxException with {@link Errno#EPERM} if the process lacks CAP_NET_RAW */
    public PromiscuousPort(HostInterface hostInterface) {
        socket = Descriptor.socket(LibC.AF_PACKET, LibC.SOCK_RAW, 0, "open a packet socket");
        try {
            String action = "make " + hostInterface.name() + " a port";
            socket.set(PacketLink.SOL_PACKET, PacketLink.PACKET_IGNORE_OUTGOING, Struct.ofInts(1), action);
            socket.set(PacketLink.SOL_PACKET, PacketLink.PACKET_VNET_HDR, Struct.ofInts(1), action);
            Struct membership = new Struct(16); // struct packet_mreq. It ends with the socket.
            membership.putInt(0, hostInterface.index());
            membership.putShort(4, PACKET_MR_PROMISC);
            socket.set(PacketLink.SOL_PACKET, PACKET_ADD_MEMBERSHIP, membership, action);
            ring = new ReceiveRing(
                    socket,
                    PacketLink.RECEIVE_ROOM_BYTES,
                    Math.max(PathMtu.MIN_BYTES, PathMtu.forLinkMtu(hostInterface.mtuBytes())),
                    true,
                    false);
            ring.expectFramesFrom(hostInterface.index());
            PacketLink.bind(socket, hostInterface.index());
        } catch (RuntimeException e) {
            socket.close();
            throw e;
        }
    }

    /** Returns a sleeper that wakes when one of the ports has a frame. */
    public static Sleeper sleeperFor(List<PromiscuousPort> ports) {
        return new Sleeper(ports.stream().map(port -> port.socket).toList());
    }

    /** Hands over waiting frames, each valid only during the call, and returns how many. */
    public int receive(Consumer<Frame> handler, int maxFrames) {
        return ring.receive(handler, maxFrames);
    }

    /** What the sender of the frame being received has left to its NIC, such as a TCP checksum. */
    public long unfinishedWork() {
        return ring.unfinishedWork();
    }

    /** Returns false if the kernel would not take it. */
    public boolean send(Frame frame, long unfinishedWork) {
        VnetHeader.writeUnfinishedWork(outgoing, 0, unfinishedWork);
        outgoing.putBytes(VnetHeader.LENGTH, frame.bytes(), 0, frame.storedLength());
        return libc.send(socket.fd(), outgoing.address(), VnetHeader.LENGTH + frame.storedLength(), LibC.MSG_DONTWAIT)
                >= 0;
    }

    /** The frames that the kernel has dropped for want of room since the last call. */
    public long takeOverflows() {
        return ring.takeOverflows();
    }

    @Override
    public void close() {
        CloseHelper.closeAll(ring, socket);
    }
}
