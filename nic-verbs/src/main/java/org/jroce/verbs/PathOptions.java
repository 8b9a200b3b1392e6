package org.jroce.verbs;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import org.jroce.core.address.MacAddress;
import org.jroce.core.wire.DscpMap;
import org.jroce.core.wire.Framing;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.TrafficClass;
import org.jroce.core.wire.Vlan;
import org.jroce.verbs.internal.core.Arguments;
import org.jspecify.annotations.Nullable;

/** What goes into the headers below the transport, for a connection or an {@link AddressHandle}. Immutable. */
public final class PathOptions {
    final int trafficClass;
    final int udpSourcePort;
    final @Nullable MacAddress destinationMac;
    private final int hopLimit;
    private final int flowLabel;
    private final RoceVersion version;
    private final @Nullable Vlan vlan;
    private final @Nullable Integer serviceLevel;

    private PathOptions(Builder builder) {
        trafficClass = builder.trafficClass;
        udpSourcePort = builder.udpSourcePort;
        destinationMac = builder.destinationMac;
        hopLimit = builder.hopLimit;
        flowLabel = builder.flowLabel;
        version = builder.version;
        vlan = builder.vlan;
        serviceLevel = builder.serviceLevel;
    }

    public static PathOptions defaults() {
        return builder().build();
    }

    public static Builder builder() {
        return new Builder();
    }

    int vlanId() {
        return vlan == null ? 0 : vlan.id();
    }

    /** The route has a tag already if it is a VLAN interface's. */
    Route applyTo(Route route, DscpMap dscpMap) {
        int priority = vlan != null
                ? vlan.priority()
                : Objects.requireNonNullElse(serviceLevel, dscpMap.priorityOf(TrafficClass.dscp(trafficClass)));
        Vlan tag = route.vlan() == null ? vlan : new Vlan(route.vlanId(), priority);
        return route.framedAs(version == RoceVersion.V1 ? Framing.ROCE_V1 : route.framing(), hopLimit, tag)
                .withFlowLabel(flowLabel)
                .fromUdpPort(udpSourcePort);
    }

    /** Each setter throws {@link IllegalArgumentException} for a value out of range. */
    public static final class Builder {
        private int trafficClass;
        private int udpSourcePort;
        private @Nullable MacAddress destinationMac;
        private int hopLimit;
        private int flowLabel;
        private RoceVersion version = RoceVersion.V2;
        private @Nullable Vlan vlan;
        private @Nullable Integer serviceLevel;

        private Builder() {}

        /** DSCP times four, plus the ECN bits, which DCQCN replaces with ECT(0). The default is 0. */
        public Builder trafficClass(int trafficClass) {
            this.trafficClass = Arguments.range("the traffic class", trafficClass, 0, 255);
            return this;
        }

        /** Switches choose among equal paths by it. By default it is a hash of the two QP numbers, as on Linux. */
        public Builder udpSourcePort(int port) {
            this.udpSourcePort = Arguments.range("a UDP source port", port, 1, 65_535);
            return this;
        }

        /** IPv6's header carries it, and the UDP source port follows from it, as on Linux. The default, 0, is none. */
        public Builder flowLabel(int label) {
            this.flowLabel = Arguments.range("a flow label", label, 0, 0xF_FFFF);
            return this;
        }

        /** The TTL. By default it is that of the kernel's route, which is usually 64. */
        public Builder hopLimit(int hops) {
            this.hopLimit = Arguments.range("the hop limit", hops, 1, 255);
            return this;
        }

        /** The default is {@link RoceVersion#V2}. */
        public Builder roceVersion(RoceVersion version) {
            this.version = requireNonNull(version);
            return this;
        }

        /** Tags each frame. Id 0 carries only the priority. A connection takes packets from its own VLAN alone. */
        public Builder vlan(int id, int priority) {
            this.vlan = new Vlan(
                    Arguments.range("a VLAN id", id, 0, 4094), Arguments.range("a VLAN priority", priority, 0, 7));
            return this;
        }

        /** On a VLAN interface, the priority in each frame's tag. The default is that of the DSCP. */
        public Builder serviceLevel(int priority) {
            this.serviceLevel = Arguments.range("the service level", priority, 0, 7);
            return this;
        }

        /**
         * Sends to this MAC address, such as {@code "02:00:00:00:00:02"}, for a peer that does not answer ARP. The
         * kernel's routes and neighbours are then not asked.
         */
        public Builder destinationMac(String address) {
            this.destinationMac = MacAddress.parse(address);
            return this;
        }

        public PathOptions build() {
            return new PathOptions(this);
        }
    }
}
