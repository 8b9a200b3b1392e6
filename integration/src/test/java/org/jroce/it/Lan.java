package org.jroce.it;

import org.agrona.CloseHelper;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Two hosts on a bridge, each with an interface wire0. The client is on port 1 and the server on port 2. */
final class Lan implements BeforeEachCallback, AfterEachCallback {
    static final String CLIENT = "198.18.0.1";
    static final String SERVER = "198.18.0.2";
    static final String GATEWAY = "198.18.0.254";
    static final String ROUTED_SERVER = "198.18.1.2";
    static final Bridge.Port CLIENT_PORT = Bridge.Port.PORT1;
    static final Bridge.Port SERVER_PORT = Bridge.Port.PORT2;

    private static final int MTU_BYTES = 9000;
    private static final String OWN_TABLE = "bridge lan";

    Namespace client;
    Namespace server;
    Namespace middle;
    Bridge bridge;

    @Override
    public void beforeEach(ExtensionContext context) {
        client = Namespace.create("client");
        server = Namespace.create("server");
        middle = Namespace.create("switch");
        middle.ip("link add bridge0 up type bridge");
        plugIn(client, CLIENT, CLIENT_PORT);
        plugIn(server, SERVER, SERVER_PORT);
        bridge = new Bridge(middle);
        bridge.reset();
    }

    void plugIn(Namespace host, String address, Bridge.Port port) {
        host.cable("wire0", middle, port.device(), MTU_BYTES);
        host.ip("address add " + address + "/24 dev wire0");
        middle.ip("link set " + port.device() + " master bridge0");
    }

    /** Moves the server to another subnet, with the bridge's host as the router between the two. */
    void routeBetweenTheHosts() {
        middle.sysctl("ipv4.ip_forward=1", "ipv4.conf.all.send_redirects=0", "ipv4.conf.bridge0.send_redirects=0");
        middle.ip("address add " + GATEWAY + "/24 dev bridge0");
        middle.ip("address add 198.18.1.254/24 dev bridge0");
        server.ip("address delete " + SERVER + "/24 dev wire0");
        server.ip("address add " + ROUTED_SERVER + "/24 dev wire0");
        server.ip("route add 198.18.0.0/16 via 198.18.1.254");
        client.ip("route add 198.18.1.0/24 via " + GATEWAY);
    }

    void addIpv6() {
        client.ip("address add " + Subnet.IPV6.text(1) + "/64 dev wire0 nodad");
        server.ip("address add " + Subnet.IPV6.text(2) + "/64 dev wire0 nodad");
    }

    void setMtu(int bytes) {
        client.ip("link set wire0 mtu " + bytes);
        server.ip("link set wire0 mtu " + bytes);
    }

    /** An nftables rule at the bridge, for a fault that {@link Bridge} has no method for. */
    void addRule(String rule) {
        middle.run(
                        "nft",
                        String.join(
                                "\n",
                                "add table " + OWN_TABLE,
                                "add chain " + OWN_TABLE + " rules { type filter hook forward priority 0; }",
                                "add rule " + OWN_TABLE + " rules " + rule))
                .succeeded();
    }

    void removeRules() {
        middle.run("nft", "delete table " + OWN_TABLE).succeeded();
    }

    /** Waits until the server listens. */
    Program startServer(String flags, Object... more) {
        return Jroce.server(server, "-d wire0 " + flags, more);
    }

    Program startClient(String flags, Object... more) {
        return Jroce.writeBw(client, "-d wire0 " + flags + " " + SERVER, more);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        CloseHelper.closeAll(client, server, middle);
    }
}
