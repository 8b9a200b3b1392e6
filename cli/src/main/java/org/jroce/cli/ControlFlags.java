package org.jroce.cli;

import java.util.List;
import org.jroce.perf.control.PeerInfo;
import org.jroce.perf.plan.Addresses;
import org.jroce.perf.plan.ControlSettings;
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

    @Option(names = "--stay_up", description = "As a server, wait for another client after each.")
    private boolean stayUp;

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
