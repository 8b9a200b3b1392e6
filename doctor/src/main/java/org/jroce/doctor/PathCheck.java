package org.jroce.doctor;

import java.util.Optional;
import org.jroce.core.address.Gid;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.PathMtu;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.net.NextHop;
import org.jroce.linux.net.Ping;
import org.jroce.linux.route.RouteCache;
import org.jroce.linux.sys.LinuxException;
import org.jspecify.annotations.Nullable;

/** Checks the path from one interface to a peer. It uses a {@link RouteCache}, as real traffic does. */
record PathCheck(HostInterface link, Gid peer, int vlanId, FindingSink findings) {
    private static final int SMALL_PING_BYTES = 84;

    void run(boolean mayPing) {
        try (RouteCache routes = new RouteCache(link)) {
            Gid source = routes.sourceFor(peer).orElse(null);
            NextHop next = source == null ? null : checkRoute(source);
            if (source == null) {
                findings.fail(
                        "route",
                        link.name() + " has no " + (peer.isIpv4() ? "IPv4" : "IPv6") + " address",
                        "ip address add ADDRESS/PREFIX dev " + link.name());
            } else if (next != null && checkNeighbour(routes, source, next) && mayPing) {
                checkMtu(source, next);
            }
        }
    }

    private @Nullable NextHop checkRoute(Gid source) {
        try {
            NextHop next = NextHop.to(peer, link, source);
            HostInterface ownPort = next.ownPort();
            String way = next.address().equals(peer) ? "" : " through the gateway " + next.address();
            String owner = ownPort == null || link.isLoopback() ? "" : ", which is this host's " + ownPort.name();
            Optional<String> other = kernelsChoice(source).filter(name -> ownPort == null && !name.equals(link.name()));
            if (other.isPresent()) {
                findings.warn(
                        "route", "the kernel reaches " + peer + " through " + other.get(), "use -d " + other.get());
            } else {
                findings.ok(
                        "route",
                        link.name() + " leads to " + peer + owner + way + ", from " + source + " with a TTL of "
                                + next.hopLimit());
            }
            return next;
        } catch (LinuxException e) {
            findings.fail(
                    "route",
                    String.valueOf(e.getMessage()),
                    kernelsChoice(source)
                            .filter(name -> !name.equals(link.name()))
                            .map(name -> "use -d " + name)
                            .orElse(addRoute()));
            return null;
        }
    }

    private boolean checkNeighbour(RouteCache routes, Gid source, NextHop next) {
        try {
            String found =
                    "frames for it go to " + routes.route(source, peer, vlanId).nextHopMac();
            if (isTaggedByUs() && next.ownPort() == null && !routes.hasAnsweredOn(vlanId, next.address())) {
                findings.warn(
                        "neighbour",
                        found + ", but it has not answered on VLAN " + vlanId,
                        "put it and the switches on that VLAN, or start the jroce there that has --vlan");
            } else {
                findings.ok("neighbour", found);
            }
            return true;
        } catch (LinuxException e) {
            if (kernelsChoice(source).isEmpty()) {
                findings.fail("route", "there is none to " + peer + ", so it was looked for on the link", addRoute());
            }
            findings.fail(
                    "neighbour",
                    String.valueOf(e.getMessage()),
                    "check the address, the cable, and that both ends are on one VLAN");
            return false;
        }
    }

    private String addRoute() {
        return "ip route add " + peer + " via GATEWAY dev " + link.name();
    }

    /** The interface that the kernel would choose by itself for this source address, if it has a route. */
    private Optional<String> kernelsChoice(Gid source) {
        try {
            return Optional.of(NextHop.interfaceTo(peer, source));
        } catch (LinuxException e) {
            return Optional.empty();
        }
    }

    private boolean isTaggedByUs() {
        return vlanId != 0 && vlanId != link.vlanId();
    }

    private void checkMtu(Gid source, NextHop next) {
        if (isTaggedByUs() || (next.ownPort() != null && !link.isLoopback())) {
            findings.warn(
                    "path MTU",
                    "the path is untested, since the kernel's pings cannot "
                            + (isTaggedByUs() ? "carry the tag" : "cross a cable between its own ports"));
            return;
        }
        if (!Ping.isAnswered(link, source, peer, SMALL_PING_BYTES)) {
            findings.warn(
                    "path MTU",
                    peer + " does not answer pings, so the path is untested",
                    "allow ICMP echo, or try -m 1024");
            return;
        }
        int own = PathMtu.forLinkMtu(link.mtuBytes());
        int carried = own;
        // A full packet with a RETH and immediate data.
        int headerBytes =
                Frame.MAX_OVERHEAD_BYTES - Ethernet.LENGTH - Ethernet.VLAN_TAG_LENGTH - (peer.isIpv4() ? 20 : 0);
        while (carried >= PathMtu.MIN_BYTES && !Ping.isAnswered(link, source, peer, carried + headerBytes)) {
            carried /= 2;
        }
        if (carried == own) {
            findings.ok("path MTU", "packets of " + own + " bytes reach " + peer + " and come back");
        } else {
            findings.fail(
                    "path MTU",
                    "packets of " + own + " bytes do not reach " + peer + "; the path carries "
                            + (carried < PathMtu.MIN_BYTES ? "none" : carried),
                    "run the tests with -m " + Math.max(carried, PathMtu.MIN_BYTES)
                            + ", or raise the MTU of the peer and of each switch to "
                            + PathMtu.linkMtuNeeded(own));
        }
    }
}
