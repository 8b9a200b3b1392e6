package org.jroce.cli;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jroce.report.Console;
import org.jroce.stat.metrics.Metrics;
import org.jroce.stat.metrics.MetricsServer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --metrics}, for every command that has a NIC or a switch. */
final class MetricsFlag {
    private static final Pattern SOCKET = Pattern.compile("(?:(\\[[^]]+]|[^:\\[\\]]+):)?(\\d{1,9})");

    @Option(
            names = "--metrics",
            paramLabel = "[ADDRESS:]PORT",
            description = "Serve Prometheus metrics on this TCP port (default address: 127.0.0.1).")
    private @Nullable String socket;

    /** Starts to listen, so that a bad address or a busy port ends the command before it sends anything. */
    Metrics serve(Console console) {
        if (socket == null) {
            return Metrics.OFF;
        }
        MetricsServer server = new MetricsServer(parse(socket));
        console.notice("serving metrics at " + server.url());
        return server;
    }

    static InetSocketAddress parse(String text) {
        Matcher parts = SOCKET.matcher(text);
        Flags.require(
                parts.matches(),
                "--metrics takes [ADDRESS:]PORT, such as 9100, 0.0.0.0:9100 or [::1]:9100, not '" + text + "'");
        int port = Flags.range("the port of --metrics", Integer.parseInt(parts.group(2)), 0, 65_535);
        String host = Objects.requireNonNullElse(parts.group(1), "127.0.0.1");
        try {
            return new InetSocketAddress(InetAddress.getByName(host), port);
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException("--metrics: " + host + " is neither an address nor a known name", e);
        }
    }
}
