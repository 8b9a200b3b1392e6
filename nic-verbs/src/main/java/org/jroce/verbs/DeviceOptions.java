package org.jroce.verbs;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jroce.cc.Algorithm;
import org.jroce.cc.CongestionSettings;
import org.jroce.cc.DcqcnSettings;
import org.jroce.core.fault.Fault;
import org.jroce.core.units.Time;
import org.jroce.core.wire.DscpMap;
import org.jroce.core.wire.PathMtu;
import org.jroce.core.wire.TrafficClass;
import org.jroce.transport.delivery.ExtensionSettings;
import org.jroce.transport.engine.PfcSettings;
import org.jroce.transport.schedule.Arbiter;
import org.jroce.transport.schedule.Scheduler;
import org.jroce.transport.schedule.SendWindow;
import org.jroce.verbs.internal.Devices;
import org.jroce.verbs.internal.core.Arguments;
import org.jroce.verbs.internal.device.CallerDriver;
import org.jroce.verbs.internal.device.Port;
import org.jroce.verbs.internal.device.Wiring;
import org.jspecify.annotations.Nullable;

/** How to open a {@link Device}. Immutable. */
public final class DeviceOptions {
    static {
        Devices.setOpener(new Devices.Opener() {
            @Override
            public Device open(Port port, DeviceOptions options, Wiring wiring) {
                return Device.open(port, options, wiring, new CallerDriver.Group());
            }

            @Override
            public Devices.Opened partsOf(Device device) {
                return new Devices.Opened(device, device.engine, device.driver, device.cmPorts);
            }
        });
    }

    final Threading threading;
    final long busyPollNs;
    final CongestionSettings congestion;
    final ExtensionSettings extension;
    final long baseRttNs;
    final double lineRateBps;
    final int windowPackets;
    final int pathMtuBytes;
    final int pfcPriorities;
    final long pauseStormNs;
    final DscpMap dscpMap;
    final Map<Integer, Integer> weightsByPriority;
    final int vlanId;
    final boolean offload;
    final boolean xdp;
    final @Nullable Integer xdpQueue;
    final boolean repliesBeforeAcks;
    final boolean publishStatistics;
    final List<Fault> faults;
    final @Nullable Path pcap;
    final @Nullable Consumer<String> trace;

    private DeviceOptions(Builder builder) {
        threading = builder.threading;
        busyPollNs = builder.busyPollNs;
        DcqcnSettings dcqcn = builder.dcqcn.settings;
        congestion = builder.algorithm == null
                ? CongestionSettings.of(dcqcn)
                : CongestionSettings.of(builder.algorithm, dcqcn);
        extension = new ExtensionSettings(builder.isSelective, builder.sprayPorts, builder.sprayPorts > 1);
        baseRttNs = builder.baseRttNs;
        lineRateBps = builder.lineRateBps;
        windowPackets = builder.windowPackets;
        pathMtuBytes = builder.pathMtuBytes;
        pfcPriorities = builder.pfcPriorities;
        pauseStormNs = builder.pauseStormNs;
        vlanId = builder.vlanId;
        dscpMap = builder.dscpMap;
        weightsByPriority = Map.copyOf(builder.weightsByPriority);
        offload = builder.offload;
        xdp = builder.xdp;
        xdpQueue = builder.xdpQueue;
        repliesBeforeAcks = builder.repliesBeforeAcks;
        publishStatistics = builder.publishStatistics;
        faults = List.copyOf(builder.faults);
        pcap = builder.pcap;
        trace = builder.trace;
    }

    public static DeviceOptions defaults() {
        return builder().build();
    }

    public static Builder builder() {
        return new Builder();
    }

    /** Each setter throws {@link IllegalArgumentException} for a value out of range. */
    public static final class Builder {
        private Threading threading = Threading.OWN_THREAD;
        private long busyPollNs = Time.MILLISECOND_NS;
        private Dcqcn dcqcn = Dcqcn.defaults();

        /** Null for DCQCN. */
        private @Nullable Algorithm algorithm;

        private boolean isSelective;
        private int sprayPorts = 1;
        private long baseRttNs = Time.MILLISECOND_NS;
        private double lineRateBps;
        private int windowPackets = 128;
        private int pathMtuBytes;
        private int pfcPriorities;
        private long pauseStormNs = PfcSettings.DEFAULT_STORM_NS;
        private int vlanId;
        private DscpMap dscpMap = DscpMap.DEFAULT;
        private final Map<Integer, Integer> weightsByPriority = new HashMap<>();
        private boolean offload;
        private boolean xdp;
        private @Nullable Integer xdpQueue;
        private boolean repliesBeforeAcks;
        private boolean publishStatistics;
        private final List<Fault> faults = new ArrayList<>();
        private @Nullable Path pcap;
        private @Nullable Consumer<String> trace;

        private Builder() {}

        /** The default is {@link Threading#OWN_THREAD}. */
        public Builder threading(Threading threading) {
            this.threading = requireNonNull(threading);
            return this;
        }

        /** How long the engine keeps polling after its last work before it sleeps. The default is 1 ms. */
        public Builder busyPoll(Duration time) {
            if (time.isNegative()) {
                throw new IllegalArgumentException("the busy-poll time cannot be negative");
            }
            this.busyPollNs = TimeUnit.NANOSECONDS.convert(time);
            return this;
        }

        /** The default is {@link Dcqcn#defaults}. */
        public Builder congestionControl(Dcqcn dcqcn) {
            this.dcqcn = requireNonNull(dcqcn);
            this.algorithm = null;
            return this;
        }

        /**
         * Gives RC QPs this algorithm in place of DCQCN. If it needs ACKs, UC and UD QPs keep DCQCN, with the
         * parameters of an earlier {@link #congestionControl}. Those also say how the device sends CNPs.
         */
        public Builder congestionAlgorithm(CongestionAlgorithm chosen) {
            this.algorithm = chosen.algorithm;
            return this;
        }

        /**
         * The round-trip time of an idle path. The windows and timeouts of {@link #congestionAlgorithm} and
         * {@link #selectiveRepeat} follow from it. The default is 1 ms, which allows for the delays of programs.
         */
        public Builder baseRtt(Duration time) {
            if (time.compareTo(Duration.ofNanos(1)) < 0 || time.compareTo(Duration.ofSeconds(10)) > 0) {
                throw new IllegalArgumentException("the base RTT must be from 1 ns to 10 s");
            }
            this.baseRttNs = time.toNanos();
            return this;
        }

        /**
         * Has RC QPs send again only the packets that are lost. This is jroce's own extension. A connection whose peer
         * has not asked for it too uses Go-Back-N.
         */
        public Builder selectiveRepeat() {
            this.isSelective = true;
            return this;
        }

        /** Spreads each RC QP's packets over this many UDP source ports. More than 1 needs {@link #selectiveRepeat}. */
        public Builder spray(int ports) {
            this.sprayPorts = Arguments.range("the ports to spray over", ports, 1, ExtensionSettings.MAX_SPRAY_PORTS);
            return this;
        }

        /**
         * The device then sends no CNPs, ignores those it gets, and leaves the ECN bits as the traffic class has them.
         */
        public Builder noCongestionControl() {
            this.algorithm = Algorithm.NONE;
            return this;
        }

        /**
         * Holds all QPs together to this rate, headers and Ethernet framing included, and has DCQCN recover to it. By
         * default nothing holds the port back, and DCQCN recovers to the interface's speed.
         */
        public Builder lineRate(double bitsPerSecond) {
            if (!(bitsPerSecond >= 1e5 && bitsPerSecond <= 1e13)) {
                throw new IllegalArgumentException("the line rate must be from 100 kb/s to 10 Tb/s");
            }
            this.lineRateBps = bitsPerSecond;
            return this;
        }

        /** The most packets in flight to one peer, over all QPs. The default is 128; 0 sets no bound, as on an RNIC. */
        public Builder sendWindow(int packets) {
            this.windowPackets = Arguments.range("the send window", packets, 0, SendWindow.MAX_PACKETS);
            return this;
        }

        /**
         * Obeys PFC pause frames for these priorities, and sends them while the receive ring fills. By default it does
         * neither. A physical port usually takes pause frames for itself, so this is for a veth pair.
         */
        public Builder pfc(int... priorities) {
            int bits = 0;
            for (int priority : priorities) {
                bits |= 1 << Arguments.range("a priority", priority, 0, TrafficClass.PRIORITIES - 1);
            }
            this.pfcPriorities = bits;
            return this;
        }

        /**
         * Shares the port among priorities by weight, in bytes. By default a higher priority always goes first. Once
         * any has a weight, the others have the weight 1, except that 6 and 7 still go first.
         */
        public Builder priorityWeight(int priority, int weight) {
            weightsByPriority.put(
                    Arguments.range("a priority", priority, 0, TrafficClass.PRIORITIES - 1),
                    Arguments.range("a weight", weight, 1, Scheduler.MAX_WEIGHT));
            return this;
        }

        /**
         * Lets this priority go before all those that share the port {@link #priorityWeight by weight}. It counts as
         * giving a weight, so the priorities below 6 that have none then share the rest equally.
         */
        public Builder strictPriority(int priority) {
            weightsByPriority.put(
                    Arguments.range("a priority", priority, 0, TrafficClass.PRIORITIES - 1), Arbiter.STRICT);
            return this;
        }

        /**
         * Gives packets with this DSCP this priority, by which they are scheduled and paused. It is also their default
         * priority in a VLAN tag. A DSCP that is not given one has an eighth of its value.
         */
        public Builder dscpPriority(int dscp, int priority) {
            this.dscpMap = dscpMap.with(Map.of(
                    Arguments.range("a DSCP", dscp, 0, DscpMap.DSCPS - 1),
                    Arguments.range("a priority", priority, 0, TrafficClass.PRIORITIES - 1)));
            return this;
        }

        /** The device stops pausing its peer after doing so for this long. The default is 100 ms; zero is never. */
        public Builder pauseStormTime(Duration time) {
            if (time.isNegative() || time.compareTo(Duration.ofDays(1)) > 0) {
                throw new IllegalArgumentException("the pause storm time must be from 0 to a day");
            }
            this.pauseStormNs = time.toNanos();
            return this;
        }

        /**
         * Answers ARP and neighbour discovery on this VLAN from the start, which the kernel does only if it has an
         * interface for it. Otherwise that begins with the first path that names the VLAN, too late for a peer that
         * connects first.
         */
        public Builder vlan(int id) {
            this.vlanId = Arguments.range("a VLAN id", id, 0, 4094);
            return this;
        }

        /** The largest path MTU that QPs will use. The default is the largest that the interface carries. */
        public Builder pathMtu(int bytes) {
            this.pathMtuBytes = PathMtu.require(bytes);
            return this;
        }

        /**
         * Adds a fault in chosen packets, such as {@code "drop,psn=5"} or {@code "delay=2ms,in,op=ack,every=10"}. The
         * page "Planting faults" has the syntax. A device with faults makes garbage for each packet.
         */
        public Builder fault(String rule) {
            Fault fault = Fault.parse(rule);
            if (fault.port().isPresent()) {
                throw new IllegalArgumentException("the fault '" + rule + "' names a port, which only a switch has");
            }
            faults.add(fault);
            return this;
        }

        /** Writes every frame that the device sends or receives to this file, replacing it. */
        public Builder pcap(Path file) {
            this.pcap = requireNonNull(file);
            return this;
        }

        /**
         * Gets a line for each packet and decision, on the engine's thread. It must not call the device. The lines are
         * for people, not parsers.
         */
        public Builder trace(Consumer<String> lines) {
            this.trace = requireNonNull(lines);
            return this;
        }

        /**
         * Hands runs of equal-sized packets to the kernel in one piece, for it or the NIC to cut apart. That is several
         * times faster, but the packets then carry a UDP checksum, which RoCE's normally do not. If the kernel refuses,
         * the device goes on without, and says so in {@link Device#warnings}.
         */
        public Builder offload() {
            this.offload = true;
            return this;
        }

        /**
         * Sends and receives through AF_XDP, which is faster than AF_PACKET but bypasses the interface's qdisc and
         * captures. It needs CAP_NET_ADMIN, CAP_BPF and CAP_IPC_LOCK too, and an interface that has no other process's
         * XDP program. {@link Device#dataPath} says which mode the driver allowed. A device in memory ignores it.
         */
        public Builder xdp() {
            this.xdp = true;
            this.xdpQueue = null;
            return this;
        }

        /**
         * The same on one queue of the interface, so that other devices of this process can have the others. Frames
         * that arrive by another queue come through AF_PACKET.
         */
        public Builder xdp(int queue) {
            this.xdpQueue = Arguments.range("a queue's number", queue, 0, 65_535);
            this.xdp = true;
            return this;
        }

        /**
         * Holds each ACK until the engine's next pass, and lets one packet of data go before it. A reply to the message
         * then need not wait while the ACK goes through the kernel, which nearly halves the latency of a ping-pong.
         * Under {@link Threading#CALLER} a message is so acknowledged only when the device is run again after its
         * arrival.
         */
        public Builder repliesBeforeAcks() {
            this.repliesBeforeAcks = true;
            return this;
        }

        /** Lets {@code jroce stat} watch the device, through a Unix socket that only this user can open. Linux only. */
        public Builder publishStatistics() {
            this.publishStatistics = true;
            return this;
        }

        /**
         * @throws IllegalArgumentException if {@link #xdp()} goes with {@link #offload} or {@link #vlan}, or
         *     {@link #spray} lacks {@link #selectiveRepeat}
         */
        public DeviceOptions build() {
            if (sprayPorts > 1 && !isSelective) {
                throw new IllegalArgumentException("spraying reorders packets, so it needs --recovery selective");
            }
            if (xdp && offload) {
                throw new IllegalArgumentException("AF_XDP has no segmentation offload; drop --xdp or --offload");
            }
            if (xdp && vlanId != 0) {
                throw new IllegalArgumentException("AF_XDP does not show a frame's VLAN tag; drop --xdp");
            }
            return new DeviceOptions(this);
        }
    }
}
