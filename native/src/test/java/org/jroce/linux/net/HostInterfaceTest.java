package org.jroce.linux.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.agrona.CloseHelper;
import org.jroce.core.address.Gid;
import org.jroce.linux.Prerequisites;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LinuxException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Reads the kernel's netlink replies about a veth pair between two private network namespaces. */
class HostInterfaceTest {
    private static final Gid ADDRESS = Gid.ofIpv4(0xC612_0001);

    private final PrivateHost host = new PrivateHost();
    private final PrivateHost peer = new PrivateHost();

    @BeforeAll
    static void requireNamespaces() {
        Prerequisites.requireNamespaces();
    }

    @BeforeEach
    void cable() {
        host.cableTo(peer, ADDRESS, Gid.ofIpv4(0xC612_0002), 4200);
    }

    @AfterEach
    void close() {
        CloseHelper.closeAll(host, peer);
    }

    @Test
    void anInterfaceIsReadAsItWasMade() {
        HostInterface wire = host.call(() -> HostInterface.usable("wire0"));

        assertThat(wire)
                .extracting(
                        HostInterface::mtuBytes,
                        HostInterface::isUp,
                        HostInterface::isLoopback,
                        HostInterface::vlanId,
                        HostInterface::wireIndex)
                .containsExactly(4200, true, false, 0, wire.index());
        assertThat(wire.addresses()).startsWith(ADDRESS);
        assertThat(host.call(HostInterface::candidates)).containsExactly("wire0");
    }

    @Test
    void anInterfaceThatIsMissingOrDownIsExplained() {
        assertThatThrownBy(() -> host.call(() -> HostInterface.usable("wire7")))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("no interface 'wire7'", "wire0");
        assertThatThrownBy(() -> host.call(() -> HostInterface.usable("lo")))
                .isInstanceOf(LinuxException.class)
                .hasMessageContaining("ip link set lo up");
    }

    @Test
    void aDeletedInterfaceReadsAsDownAndTheKernelsErrorKeepsItsNumber() {
        HostInterface before = host.call(() -> HostInterface.usable("wire0"));
        NetlinkMessage link = new NetlinkMessage(Netlink.LINK_LENGTH).u32(Netlink.LINK_INDEX, before.index());
        Runnable delete =
                () -> host.call(() -> Netlink.request(Netlink.RTM_DELLINK, Netlink.ONE, link, "delete wire0"));

        delete.run();

        HostInterface after = host.call(before::reread);
        assertThat(after.isUp()).isFalse();
        assertThat(after.addresses()).isEmpty();
        assertThatThrownBy(delete::run)
                .hasMessageStartingWith("cannot delete wire0: ")
                .isInstanceOfSatisfying(
                        LinuxException.class, e -> assertThat(e.errno()).isEqualTo(Errno.ENODEV));
    }
}
