package org.jroce.doctor;

import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.core.address.Gid;
import org.jroce.core.wire.PathMtu;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.net.NextHop;
import org.jroce.linux.net.RdmaDevice;
import org.jroce.linux.packet.RocePort;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.sys.Sysctl;
import org.jspecify.annotations.Nullable;

/**
 * {@code jroce doctor}. It changes nothing, and sends only ARP and pings, to a peer that the user names.
 *
 * @param privilegeFix the command that runs the doctor again with CAP_NET_RAW
 */
public record Doctor(Path sysfs, String privilegeFix, FindingSink findings) {

    /**
     * Without an interface name, examines the one that leads to the peer, or else all that are up.
     *
     * @param vlanId the VLAN ID that the traffic will carry, or 0
     */
    public void examine(@Nullable String interfaceName, @Nullable InetAddress peer, int vlanId) {
        Gid peerGid = peer == null ? null : Gid.of(peer);
        boolean privileged = checkPrivilege();
        List<String> names;
        try {
            names = interfaceName != null
                    ? List.of(interfaceName)
                    : peerGid != null ? List.of(NextHop.interfaceTo(peerGid)) : HostInterface.candidates();
        } catch (LinuxException e) {
            findings.fail(
                    "route", String.valueOf(e.getMessage()), "ip route add " + peerGid + " via GATEWAY dev IFACE");
            return;
        }
        if (names.isEmpty()) {
            findings.fail("link", "no Ethernet interface is up", "ip link set IFACE up");
        }
        names.forEach(name -> examineInterface(name, peerGid, vlanId, privileged));
    }

    private void examineInterface(String name, @Nullable Gid peer, int vlanId, boolean privileged) {
        HostInterface link;
        try {
            link = HostInterface.usable(name);
        } catch (LinuxException e) {
            // The exception's message ends with the command that fixes the problem.
            List<String> parts = List.of(String.valueOf(e.getMessage()).split("\\. To [a-z ]+: ", 2));
            findings.fail(
                    "link",
                    parts.get(0),
                    parts.size() > 1 ? parts.get(1) : "check the cable, and that the other end is up");
            return;
        }
        findings.ok(
                "link",
                name + " is up, with "
                        + link.addresses().stream().map(Gid::toString).collect(Collectors.joining(", ")));
        checkMtu(link);
        checkPort(link);
        checkRdmaDevices(name);
        checkArpFlux(link);
        new DataPathCheck(link, findings).run();
        if (peer != null) {
            new PathCheck(link, peer, vlanId, findings).run(privileged);
        }
    }

    private boolean checkPrivilege() {
        try (Descriptor socket = Descriptor.socket(LibC.AF_PACKET, LibC.SOCK_RAW, 0, "open a packet socket")) {

            findings.ok("privilege", "this process may send raw frames");
            return true;
        } catch (LinuxException e) {
            if (e.errno() == Errno.EPERM) {
                findings.fail("privilege", "raw frames need CAP_NET_RAW", "run jroce with sudo, or: " + privilegeFix);
            } else {
                findings.fail("privilege", String.valueOf(e.getMessage()), "use 64-bit Linux with AF_PACKET");
            }
            return false;
        }
    }

    private void checkMtu(HostInterface link) {
        int pathMtuBytes = PathMtu.forLinkMtu(link.mtuBytes());
        String text = "its MTU of " + link.mtuBytes() + " carries ";
        String raise = "ip link set " + link.name() + " mtu ";
        if (pathMtuBytes == 0) {
            findings.fail("MTU", text + "no RoCE packet", raise + 1500);
        } else if (pathMtuBytes < PathMtu.MAX_BYTES) {
            findings.ok(
                    "MTU",
                    text + "a path MTU of " + pathMtuBytes + "; 4096 is faster, and needs "
                            + PathMtu.linkMtuNeeded(PathMtu.MAX_BYTES) + " on every link of the path");
        } else {
            findings.ok("MTU", text + "the largest path MTU, " + pathMtuBytes);
        }
    }

    private void checkPort(HostInterface link) {
        try (RocePort port = new RocePort(link)) {
            if (port.isTakenByAnother()) {
                findings.warn(
                        "port 4791",
                        "another program holds UDP 4791, and sees jroce's packets too",
                        "find it with: ss -ulpn 'sport = :4791'",
                        "if it shows no process it is Soft-RoCE: modprobe -r rdma_rxe");
            } else {
                findings.ok("port 4791", "UDP 4791 is free, or shared with other jroce processes");
            }
        }
    }

    private void checkRdmaDevices(String name) {
        List<RdmaDevice> devices = RdmaDevice.behind(name, sysfs);
        if (devices.isEmpty()) {
            findings.ok("RNIC", "no RDMA device competes for the frames of " + name);
        }
        devices.forEach(rdma -> reportRdmaDevice(rdma, name));
    }

    private void reportRdmaDevice(RdmaDevice rdma, String name) {
        String text = rdma.name() + " takes the RoCE frames of " + name + " before AF_PACKET sees them";
        if (rdma.driver().equals("rxe")) {
            findings.warn(
                    "RNIC",
                    "Soft-RoCE (" + rdma.name() + ") runs on " + name
                            + ", and will reject RDMA CM requests meant for jroce",
                    "rdma link delete " + rdma.name());
        } else if (rdma.driver().startsWith("mlx5")) {
            String device = "pci/" + rdma.busAddress();
            findings.fail(
                    "RNIC",
                    text,
                    "devlink dev param set " + device + " name enable_roce value false cmode driverinit",
                    "devlink dev reload " + device);
        } else {
            findings.fail(
                    "RNIC", text, "use an ordinary port, or unload the card's RDMA driver (lsmod | grep ib_core)");
        }
    }

    private void checkArpFlux(HostInterface link) {
        List<String> answering = link.portsInSameSubnet().stream()
                .map(HostInterface::name)
                .filter(Doctor::answersArpForOtherPorts)
                .toList();
        if (!answering.isEmpty()) {
            findings.warn(
                    "ARP",
                    String.join(", ", answering) + " in the same subnet may answer ARP for " + link.name()
                            + ", and its frames then come in there",
                    "sysctl -w net.ipv4.conf.all.arp_ignore=1 net.ipv4.conf.all.arp_announce=2");
        }
    }

    private static boolean answersArpForOtherPorts(String port) {
        return Stream.of("all", port)
                .allMatch(scope ->
                        Sysctl.read("net/ipv4/conf/" + scope + "/arp_ignore").orElse(0) == 0);
    }
}
