package org.jroce.linux.packet;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.jroce.core.link.Link;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Counters;
import org.jroce.core.wire.Frame;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.sys.Resources;
import org.jroce.linux.sys.Struct;
import org.jspecify.annotations.Nullable;

/** A real interface, through an AF_PACKET socket. It shares the interface with the kernel, and changes no setting. */
public final class PacketLink implements Link {
    /** It holds perftest's default of 128 messages of 64 KiB, because an RNIC sends them all at line rate. */
    public static final int RECEIVE_ROOM_BYTES = 8 << 20;

    static final int SOL_PACKET = 263;

    static final int PACKET_VNET_HDR = 15;
    static final int PACKET_IGNORE_OUTGOING = 23;
    private static final String NO_GSO = "this kernel's packet sockets take no GSO batches; Linux does from 6.2 on";
    private static final int ETH_P_ALL = 3;
    private static final int ALL_INTERFACES = 0;

    private final Resources resources = new Resources();
    private final QpnBlock qpns;
    private final Descriptor socket;
    private final ReceiveRing ring;
    private final SendBatch batch;
    private final Sleeper sleeper;
    private final boolean offloadIsMissing;
    private final boolean supportsGso;

    /** UDP 4791 of each interface that it listens on, by index. */
    private final Map<Integer, RocePort> rocePorts = new HashMap<>();

    private final boolean sharesPortWithStranger;
    private volatile List<HostInterface> otherPorts = List.of();
    private int boundIndex = -1;
    private HostInterface port;

    /** The QP numbers that the application chose. */
    private final List<Integer> chosenQpns = new ArrayList<>();

    /**
     * @param pathMtuBytes the largest that its QPs will use, which sizes the slots of the receive ring
     * @throws LinuxException with {@link Errno#EPERM} if the process lacks CAP_NET_RAW
     */
    public PacketLink(
            HostInterface hostInterface,
            int receiveRoomBytes,
            int pathMtuBytes,
            boolean offload,
            RandomGenerator random) {
        port = hostInterface;
        try {
            // With protocol 0 the socket receives nothing until it is bound, so its filter and ring are set first.
            socket = resources.own(Descriptor.socket(LibC.AF_PACKET, LibC.SOCK_RAW, 0, "open a packet socket"));
            qpns = resources.own(QpnBlock.claimAny(random));
            resources.own(() -> CloseHelper.closeAll(rocePorts.values()));
            // This is only an optimization, since the filter drops outgoing frames too.
            socket.trySet(SOL_PACKET, PACKET_IGNORE_OUTGOING, Struct.ofInts(1));
            // A peer's GSO batches may arrive unsegmented, whether or not we send any.
            supportsGso =
                    VnetHeader.kernelSupportsGso() && socket.trySet(SOL_PACKET, PACKET_VNET_HDR, Struct.ofInts(1));

            offloadIsMissing = offload && !supportsGso;
            ring = resources.own(new ReceiveRing(socket, receiveRoomBytes, pathMtuBytes, supportsGso, offload));
            batch = new SendBatch(socket, supportsGso, offload);
            sleeper = resources.own(new Sleeper(List.of(socket)));
            listenOn(hostInterface, hostInterface.portsInSameSubnet());
            sharesPortWithStranger =
                    requireNonNull(rocePorts.get(hostInterface.index())).isTakenByAnother();
        } catch (RuntimeException e) {
            CloseHelper.quietClose(resources);
            throw e;
        }
    }

    /**
     * Adapts to the current state of the interface. If other ports may have answered ARP in its place, the socket is
     * bound to all interfaces, and its filter selects the frames of those ports.
     */
    public void listenOn(HostInterface own, List<HostInterface> others) {
        port = own;
        otherPorts = others;
        List<HostInterface> all = Stream.concat(Stream.of(own), others.stream()).toList();
        all.forEach(this::holdRocePort);
        for (int held : List.copyOf(rocePorts.keySet())) {
            if (all.stream().noneMatch(port -> port.index() == held)) {
                CloseHelper.close(rocePorts.remove(held));
            }
        }
        attachFilter();
        int index = others.isEmpty() ? own.wireIndex() : ALL_INTERFACES;
        ring.expectFramesFrom(own.wireIndex());
        batch.sendTo(others.isEmpty() ? null : addressOf(own.wireIndex()));
        if (index != boundIndex) {
            bind(socket, index);
            boundIndex = index;
        }
    }

    private void attachFilter() {
        SocketFilter.passRoce(socket, qpns, chosenQpns, port, otherPorts);
    }

    /** Takes the packets for one more QP number, until the result is closed. */
    public AutoCloseable claimQpn(int qpn) {
        if (chosenQpns.size() == SocketFilter.MAX_CHOSEN_QPNS) {
            throw new IllegalStateException(
                    "a device takes " + SocketFilter.MAX_CHOSEN_QPNS + " QPs with chosen numbers");
        }
        Claim claim = Claim.tryTake("qpn/" + port.index() + "/" + qpn)
                .orElseThrow(() -> new LinuxException(
                        String.format("another jroce device on %s has the QP 0x%06x", port.name(), qpn)));
        chosenQpns.add(qpn);
        attachFilter();
        return () -> {
            // The filter keeps the number until it is next built, since the socket may be closed by now.
            chosenQpns.remove(Integer.valueOf(qpn));
            claim.close();
        };
    }

    /** A VLAN interface's parent may still be up, so frames now go to the interface itself, which refuses them. */
    public void onDown(HostInterface own) {
        batch.sendTo(addressOf(own.index()));
    }

    private void holdRocePort(HostInterface port) {
        RocePort held = rocePorts.computeIfAbsent(port.index(), index -> new RocePort(port));
        held.holdFor(port);
        if (supportsGso) {
            held.keepGsoBatchesWhole();
        }
    }

    static void bind(Descriptor socket, int interfaceIndex) {
        Errno.check(socket.tryBind(addressOf(interfaceIndex)) ? 0 : -1, "bind to interface number " + interfaceIndex);
    }

    private static Struct addressOf(int interfaceIndex) {
        Struct address = new Struct(20); // struct sockaddr_ll
        address.putShort(0, (short) LibC.AF_PACKET);
        address.putShort(2, (short) ETH_P_ALL, BIG_ENDIAN);
        address.putInt(4, interfaceIndex);
        return address;
    }

    /** The other port by which frames for this one have come in, if any have. Any thread may ask. */
    public Optional<HostInterface> otherPortInUse() {
        return otherPorts.stream()
                .filter(port -> port.wireIndex() == ring.unexpectedInterfaceIndex())
                .findFirst();
    }

    /** The QP numbers whose packets reach this link. */
    public QpnBlock qpns() {
        return qpns;
    }

    public Sleeper sleeper() {
        return sleeper;
    }

    public boolean sharesPortWithStranger() {
        return sharesPortWithStranger;
    }

    /** What keeps this kernel from offload, as far as one can tell without sending. */
    public static Optional<String> offloadObstacle() {
        return VnetHeader.kernelSupportsGso() ? Optional.empty() : Optional.of(NO_GSO);
    }

    /** Why packets leave one by one although offload was asked for. It may change with the first GSO batch. */
    public Optional<String> offloadFailure() {
        if (offloadIsMissing) {
            return Optional.of(NO_GSO);
        }
        int errno = batch.refusal();
        return errno == 0
                ? Optional.empty()
                : Optional.of("the kernel refused a GSO batch: " + LibC.get().strerror(errno));
    }

    @Override
    public boolean usesGso() {
        return batch.usesGso();
    }

    @Override
    public int receive(Consumer<Frame> handler, int maxFrames) {
        return ring.receive(handler, maxFrames);
    }

    @Override
    public @Nullable Frame claim() {
        return batch.claim();
    }

    @Override
    public void commit(Frame frame) {
        batch.commit(frame);
    }

    @Override
    public boolean flush(long nowNs) {
        return batch.flush(nowNs);
    }

    @Override
    public boolean isBacklogged() {
        return ring.isBacklogged();
    }

    @Override
    public void await(long timeoutNs) {
        sleeper.await(timeoutNs);
    }

    @Override
    public void wake() {
        sleeper.wake();
    }

    @Override
    public void collectLosses(Counters counters) {
        counters.add(Counter.RX_RING_OVERFLOW, ring.takeOverflows());

        counters.add(Counter.OFFLOAD_RX_TRAINS, ring.takeGsoBatches());
        batch.collectCounters(counters);
    }

    @Override
    public void close() {
        resources.close();
    }
}
