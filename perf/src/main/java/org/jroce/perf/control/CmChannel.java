package org.jroce.perf.control;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.OptionalInt;
import org.jroce.perf.ControlQp;
import org.jroce.perf.plan.PathSettings;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionKind;
import org.jroce.verbs.CompletionStatus;
import org.jroce.verbs.Connection;
import org.jroce.verbs.ConnectionException;
import org.jroce.verbs.ConnectionRequest;
import org.jroce.verbs.ConnectionState;
import org.jroce.verbs.Device;
import org.jroce.verbs.SendRequest;

/** The handshake of {@code -z} and {@code -R}: each record is a SEND on an RC connection that RDMA CM made. */
public final class CmChannel extends ControlChannel {
    private static final int RECORD_BYTES = 512;
    private static final int DEPTH = 4;

    /** A small MTU is enough for every record, and works even if the peer's link MTU is below ours. */
    private static final int PATH_MTU_BYTES = 1024;

    /** Private data that marks a request as for the handshake, and not for a QP under test. perftest ignores it. */
    private static final byte[] MARK = "jroce handshake".getBytes(US_ASCII);

    private static final Duration DISCONNECT_TIMEOUT = Duration.ofSeconds(2);

    private final ControlQp control;
    private final Connection connection;
    private final Completion completion = new Completion();
    private int unacknowledged;

    private CmChannel(boolean client, ControlQp control, Connection connection) {
        super(client, connection.localAddress(), connection.peer().getAddress());
        this.control = control;
        this.connection = connection;
    }

    /** If this fails, the resources that it created are released when the device is closed. */
    public static CmChannel connect(Device device, InetAddress source, InetSocketAddress server, PathSettings path)
            throws InterruptedException {
        ControlQp control = ControlQp.open(device, source, DEPTH, DEPTH, RECORD_BYTES);
        Connection connection = control.qp()
                .connect(
                        server,
                        path.optionsOf(0)
                                .pathMtu(Math.min(PATH_MTU_BYTES, device.pathMtu()))
                                .privateData(MARK)
                                .build());
        try {
            if (!connection.awaitEstablished(Duration.ofMinutes(2))) {
                throw new RunFailure("the server " + server.getHostString() + " is too busy to take the connection");
            }
        } catch (ConnectionException e) {
            String note = new String(e.privateData(), US_ASCII).replaceAll("[^ -~]", "");
            if (note.startsWith(FailureNote.REFUSAL)) {
                throw new RunFailure("the server " + server.getHostString() + " " + note, e);
            }
            boolean absent = e.rejectReason().equals(OptionalInt.of(ConnectionException.NO_LISTENER));
            String advice = ". Start the server first, with " + (source.isLoopbackAddress() ? "-d lo, " : "")
                    + "the same -p and the same -R or -z";
            throw new RunFailure(e.getMessage() + (absent ? advice : ""), e);
        }
        return new CmChannel(true, control, connection);
    }

    static boolean isAskedFor(ConnectionRequest request) {
        return Arrays.equals(Arrays.copyOf(request.privateData(), MARK.length), MARK);
    }

    static CmChannel accept(Device device, ConnectionRequest request) {
        ControlQp control = ControlQp.open(device, request.localAddress(), DEPTH, DEPTH, RECORD_BYTES);
        try {
            return new CmChannel(false, control, request.accept(control.qp()));
        } catch (RuntimeException e) {
            control.close();
            throw e;
        }
    }

    @Override
    protected boolean fill(ByteBuffer into) throws IOException {
        while (into.remaining() >= RECORD_BYTES && control.completions().poll(completion)) {
            if (completion.status() == CompletionStatus.FLUSHED) {
                return false;
            }
            if (!completion.isSuccess()) {
                throw new IOException(control.qp().failure().orElse(completion.toString()));
            }
            if (completion.kind() == CompletionKind.SEND) {
                unacknowledged--;
            } else {
                into.put(control.messageOf(completion));
                control.postReceive(completion.id());
            }
        }
        // A disconnect normally shows as flushed receives, but not if it came before the QP was ready.
        return connection.state() != ConnectionState.FAILED;
    }

    @Override
    protected void write(byte[] record) throws IOException {
        if (control.qp().sendRoom() == 0) {
            throw new IOException("it does not acknowledge what we send");
        }
        control.qp().post(new SendRequest().send().inline(record));
        unacknowledged++;
        waitingBytes(); // Runs the NIC, so that the record leaves now.
    }

    @Override
    public void finish() throws InterruptedException {
        long endNs = System.nanoTime() + DISCONNECT_TIMEOUT.toNanos();
        while (!isClosedByPeer() && unacknowledged > 0 && System.nanoTime() < endNs) {
            connection.awaitDisconnected(Duration.ofMillis(1));
        }
        connection.disconnect();
        connection.awaitDisconnected(DISCONNECT_TIMEOUT);
    }

    @Override
    public void close() {
        control.close();
    }
}
