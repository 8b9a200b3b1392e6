package org.jroce.cli;

import java.net.InetAddress;
import java.util.OptionalInt;
import org.jroce.core.units.Units;
import org.jroce.perf.plan.Addresses;
import org.jroce.perf.rping.RpingClient;
import org.jroce.perf.rping.RpingPlan;
import org.jroce.perf.rping.RpingServer;
import org.jroce.report.Console;
import org.jroce.stat.metrics.Metrics;
import org.jroce.verbs.Device;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code jroce rping}. */
@Command(
        name = "rping",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Ping over RDMA CM, against rping or jroce.")
final class RpingCommand extends Subcommand {

    @Option(names = "-s", description = "Be the server.")
    private boolean server;

    @Option(names = "-c", description = "Be the client.")
    private boolean client;

    @Option(
            names = "-a",
            paramLabel = "ADDRESS",
            description = "The server's address. A server's default is all of its own.")
    private @Nullable String address;

    @Option(names = "-I", paramLabel = "ADDRESS", description = "The client's own address.")
    private @Nullable String source;

    @Option(names = "-p", paramLabel = "PORT", description = "The RDMA CM port (default: 7174).")
    private int port = 7174;

    @Option(names = "-S", paramLabel = "BYTES", description = "The size of a ping (default: 64).")
    String size = "64";

    @Option(names = "-C", paramLabel = "N", description = "How many pings a client sends (default: no end).")
    private long count;

    @Option(names = "-V", description = "Check the data that comes back.")
    private boolean validate;

    @Option(names = "-v", description = "Print the data.")
    private boolean verbose;

    @Option(names = "-P", description = "As a server, wait for another client after each.")
    private boolean persistent;

    @Option(names = "-q", description = "Accepted, and means nothing here.")
    boolean selfMadeQp;

    @Option(
            names = "--peer-timeout",
            paramLabel = "SECONDS",
            description = "How long to wait for a silent peer (default: 30).")
    private String peerTimeout = "30";

    @Option(names = "--counters", description = "Print the NIC's counters at the end.")
    private boolean counters;

    @Mixin
    private NicFlags nic = new NicFlags();

    @Mixin
    private MetricsFlag metricsFlag = new MetricsFlag();

    @Override
    public Integer call() throws InterruptedException {
        Console console = console();
        RpingPlan plan = plan();
        NicFlags.Purpose purpose = new NicFlags.Purpose(
                client ? address : null, client ? plan.source() : plan.address(), true, false, 0, 1);
        try (Metrics metrics = metricsFlag.serve(console);
                Device device = nic.source(console.err(), purpose, () -> {}).open(0, OptionalInt.empty())) {
            metrics.publish(device);
            nic.engine.announce(device, console);
            try {
                if (client) {
                    new RpingClient(plan, device, console).run();
                } else {
                    new RpingServer(plan, device, console).run();
                }
            } finally {
                nic.engine.report(device, counters, console);
            }
        }
        return 0;
    }

    private RpingPlan plan() {
        Flags.require(client != server, "give -s to be the server, or -c to be the client");
        Flags.require(server || address != null, "a client needs the server's address: -a ADDRESS");
        InetAddress host = address == null ? null : Addresses.resolve(address);
        long bytes = Flags.read("-S", () -> Units.parseBytes(size));
        return new RpingPlan(
                server && host != null && host.isAnyLocalAddress() ? null : host,
                source == null ? null : Addresses.resolve(source),
                Flags.range("-p", port, 1, 65_535),
                (int) Flags.range("-S", bytes, RpingPlan.MIN_MESSAGE_BYTES, RpingPlan.MAX_MESSAGE_BYTES),
                Flags.range("-C", count, 0, Long.MAX_VALUE),
                validate,
                verbose,
                persistent,
                Flags.peerTimeout(peerTimeout));
    }
}
