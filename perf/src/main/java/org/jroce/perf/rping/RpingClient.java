package org.jroce.perf.rping;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import org.jroce.report.Console;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Access;
import org.jroce.verbs.Connection;
import org.jroce.verbs.ConnectionException;
import org.jroce.verbs.Device;

/** For each ping, offers a text for the server to READ, and then a place for it to WRITE the text back. */
public record RpingClient(RpingPlan plan, Device device, Console console) {
    private static final int FIRST_LETTER = 'A';
    private static final int LETTERS = 'z' - 'A' + 1;
    private static final Duration DISCONNECT_TIMEOUT = Duration.ofSeconds(3);

    /** @throws ConnectionException if the server refuses, or does not answer */
    public void run() throws InterruptedException {
        InetAddress server = requireNonNull(plan.address());
        InetAddress source = Objects.requireNonNullElseGet(plan.source(), () -> device.addressFor(server));
        try (RpingEnd end = new RpingEnd(device, source, plan.peerTimeout(), Access.REMOTE_READ, Access.REMOTE_WRITE)) {
            Connection connection = end.connect(new InetSocketAddress(server, plan.port()));
            if (!connection.awaitEstablished(plan.peerTimeout().plusSeconds(10))) {
                throw new RunFailure("the server has the request, but is too busy to accept it");
            }
            long pings = 0;
            try {
                for (; plan.count() == 0 || pings < plan.count(); pings++) {
                    ping(end, pings);
                }
            } catch (RpingEnd.Disconnected e) {
                throw new RunFailure("the server disconnected after " + pings + " pings", e);
            }
            connection.disconnect();
            connection.awaitDisconnected(DISCONNECT_TIMEOUT);
            console.notice(pings + " pings of " + plan.messageBytes() + " bytes came back"
                    + (plan.validate() ? " intact" : ""));
        }
    }

    private void ping(RpingEnd end, long number) throws InterruptedException, RpingEnd.Disconnected {
        int size = plan.messageBytes();
        ByteBuffer text = end.data.buffer(0, size).put(0, textOf(number, size));
        ByteBuffer echo = end.data.buffer(size, size).put(0, new byte[size]);
        end.signal(new RpingEnd.Buffer(end.data.address(), end.data.remoteKey(), size));
        end.awaitSignal("while the server was to READ ping " + number);
        end.signal(new RpingEnd.Buffer(end.data.address() + size, end.data.remoteKey(), size));
        end.awaitSignal("while the server was to WRITE ping " + number + " back");
        end.awaitCompletions("after ping " + number);
        int wrong = text.mismatch(echo);
        if (plan.validate() && wrong >= 0) {
            throw new RunFailure(String.format(
                    Locale.ROOT,
                    "data mismatch: byte %d of ping %d came back as 0x%02x, and was 0x%02x",
                    wrong,
                    number,
                    echo.get(wrong),
                    text.get(wrong)));
        }
        if (plan.verbose()) {
            console.out().println("ping data: " + RpingEnd.show(echo));
            console.out().flush();
        }
    }

    /** rping's payload: "rdma-ping-N: ", then letters that start one later with each ping, then a NUL. */
    static byte[] textOf(long number, int size) {
        byte[] greeting = ("rdma-ping-" + (int) number + ": ").getBytes(US_ASCII);
        byte[] text = Arrays.copyOf(greeting, size);
        for (int i = greeting.length; i < size - 1; i++) {
            text[i] = (byte) (FIRST_LETTER + (number + i - greeting.length) % LETTERS);
        }
        return text;
    }
}
