package org.jroce.cli;

import java.util.List;
import org.jroce.perf.control.PeerInfo;
import org.jroce.perf.plan.Addresses;
import org.jroce.perf.plan.ControlSettings;
import org.jroce.perf.plan.ServerLimits;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags for the control connection, which carries the handshake. */
final class ControlFlags {
    @Option(
            names = {"-p", "--port"},
            paramLabel = "PORT",
            description = "Port of the handshake (default: 18515).")
    private int port = 18_515;

    @Option(names = "--ipv6-addr", description = "Call the server by its IPv6 address, if its name has both kinds.")
    private boolean ipv6;

    @Option(names = "--stay_up", description = "As a server, keep running, and serve several clients at once.")
    private boolean stayUp;

    @Option(
            names = "--max_clients",
            paramLabel = "N",
            description = "How many clients --stay_up serves at once (default: 16). With 1 they wait their turn.")
    private @Nullable Integer maxClients;

    @Option(
            names = "--max_memory",
            paramLabel = "BYTES",
            description = "What a server's tests may allocate together (default: 4GiB).")
    private @Nullable String maxMemory;

    @Option(
            names = "--peer-timeout",
            paramLabel = "SECONDS",
            description = "How long to wait for a silent peer (default: 8).")
    private String peerTimeout = "8";

    @Option(names = "--announce", paramLabel = "VERSION", description = "Claim to be this perftest, such as 6.29.")
    private @Nullable String version;

    @Option(
            names = "--parameter_block",
            paramLabel = "auto|on|short|off",
            description = "Whether to trade the parameters that perftest has from 6.28 on (default: auto).")
    private String parameterBlock = "auto";

    ServerLimits toServerLimits(ControlSettings control) {
        Flags.require(maxClients == null || control.stayUp(), "--max_clients needs --stay_up");
        Flags.require(maxMemory == null || !control.isClient(), "--max_memory is for a server");
        return new ServerLimits(
                maxClients == null
                        ? ServerLimits.DEFAULT.clients()
                        : Flags.range("--max_clients", maxClients, 1, ServerLimits.MAX_CLIENTS),
                maxMemory == null
                        ? null
                        : Long.valueOf(Flags.range(
                                "--max_memory", Flags.bytes("--max_memory", maxMemory), 1 << 20, 1L << 50)));
    }

    ControlSettings toControlSettings(@Nullable String server) {
        Flags.require(!stayUp || server == null, "--stay_up is for a server");
        Flags.require(version == null || PeerInfo.isVersion(version), "--announce takes a version such as 6.29");
        return new ControlSettings(
                ipv6 && server != null ? Addresses.resolveIpv6(server).getHostAddress() : server,
                Flags.range("-p", port, 1, 65_535),
                stayUp,
                Flags.peerTimeout(peerTimeout),
                version,
                Flags.oneOf("--parameter_block", parameterBlock, List.of(ControlSettings.Block.values())));
    }
}
