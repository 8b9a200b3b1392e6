package org.jroce.perf.control;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.agrona.CloseHelper;
import org.jroce.perf.plan.PathSettings;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Access;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionKind;
import org.jroce.verbs.CompletionQueue;
import org.jroce.verbs.CompletionStatus;
import org.jroce.verbs.Connection;
import org.jroce.verbs.ConnectionException;
import org.jroce.verbs.ConnectionRequest;
import org.jroce.verbs.ConnectionState;
import org.jroce.verbs.Device;
import org.jroce.verbs.MemoryRegion;
import org.jroce.verbs.ProtectionDomain;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.QueuePairOptions;
import org.jroce.verbs.ReceiveRequest;
import org.jroce.verbs.SendRequest;

/** The handshake of {@code -z} and {@code -R}: each record is a SEND on an RC connection that RDMA CM made. */
public final class CmChannel extends ControlChannel {
    private static final int RECORD_BYTES = 512;
    private static final int DEPTH = 4;

    /** No record is longer, and the peer's link may carry less than ours. */
    private static final int PATH_MTU_BYTES = 1024;

    /** The private data that tells our request for a handshake from one for a QP under test. perftest reads none. */
    private static final byte[] MARK = "jroce handshake".getBytes(US_ASCII);

    private static final Duration FAREWELL = Duration.ofSeconds(2);

    private final End end;
    private final Connection connection;
    private final Completion completion = new Completion();
    private int unacknowledged;

    private record End(ProtectionDomain domain, CompletionQueue completions, MemoryRegion slots, QueuePair qp)
            implements AutoCloseable {
        static End on(Device device, InetAddress address) {
            ProtectionDomain domain = device.createProtectionDomain();
            CompletionQueue completions = device.createCompletionQueue(4 * DEPTH);
            QueuePair qp = domain.createQueuePair(QueuePairOptions.builder(completions)
                    .address(address)
                    .sendDepth(DEPTH)
                    .receiveDepth(DEPTH)
                    .maxInline(RECORD_BYTES)
                    .build());
            End end = new End(domain, completions, domain.allocate(DEPTH * RECORD_BYTES, Access.LOCAL_WRITE), qp);
            qp.init();
            IntStream.range(0, DEPTH).forEach(end::postReceive);
            return end;
        }

        void postReceive(int slot) {
            qp.post(new ReceiveRequest()
                    .buffer(slots, (long) slot * RECORD_BYTES, RECORD_BYTES)
                    .id(slot));
        }

        @Override
        public void close() {
            CloseHelper.closeAll(domain, completions);
        }
    }

    private CmChannel(boolean client, End end, Connection connection) {
        super(client, connection.localAddress(), connection.peer().getAddress());
        this.end = end;
        this.connection = connection;
    }

    /** What it makes is closed with the device, should it fail. */
    public static CmChannel connect(Device device, InetAddress source, InetSocketAddress server, PathSettings wire)
            throws InterruptedException {
        End end = End.on(device, source);
        Connection connection = end.qp.connect(
                server,
                wire.optionsOf(0)
                        .pathMtu(Math.min(PATH_MTU_BYTES, device.pathMtu()))
                        .privateData(MARK)
                        .build());
        try {
            if (!connection.awaitEstablished(Duration.ofMinutes(2))) {
                throw new RunFailure("the server " + server.getHostString() + " is too busy to take the connection");
            }
        } catch (ConnectionException e) {
            boolean absent = e.rejectReason().equals(OptionalInt.of(ConnectionException.NO_LISTENER));
            String advice = ". Start the server first, with " + (source.isLoopbackAddress() ? "-d lo, " : "")
                    + "the same -p and the same -R or -z";
            throw new RunFailure(e.getMessage() + (absent ? advice : ""), e);
        }
        return new CmChannel(true, end, connection);
    }

    static boolean isAskedFor(ConnectionRequest request) {
        return Arrays.equals(Arrays.copyOf(request.privateData(), MARK.length), MARK);
    }

    static CmChannel accept(Device device, ConnectionRequest request) {
        End end = End.on(device, request.localAddress());
        return new CmChannel(false, end, request.accept(end.qp));
    }

    @Override
    protected boolean fill(ByteBuffer into) throws IOException {
        while (into.remaining() >= RECORD_BYTES && end.completions.poll(completion)) {
            if (completion.status() == CompletionStatus.FLUSHED) {
                return false;
            }
            if (!completion.isSuccess()) {
                throw new IOException(end.qp.failure().orElse(completion.toString()));
            }
            if (completion.kind() == CompletionKind.SEND) {
                unacknowledged--;
            } else {
                into.put(end.slots.buffer(completion.id() * RECORD_BYTES, completion.length()));
                end.postReceive((int) completion.id());
            }
        }
        // An end of the connection flushes the receives, unless it came before the QP was ever ready.
        return connection.state() != ConnectionState.FAILED;
    }

    @Override
    protected void write(byte[] record) throws IOException {
        if (end.qp.sendRoom() == 0) {
            throw new IOException("it does not acknowledge what we send");
        }
        end.qp.post(new SendRequest().send().inline(record));
        unacknowledged++;
        waitingBytes(); // Runs the NIC, so that the record leaves now.
    }

    @Override
    public void finish() throws InterruptedException {
        long endNs = System.nanoTime() + FAREWELL.toNanos();
        while (!isClosedByPeer() && unacknowledged > 0 && System.nanoTime() < endNs) {
            connection.awaitDisconnected(Duration.ofMillis(1));
        }
        connection.disconnect();
        connection.awaitDisconnected(FAREWELL);
    }

    @Override
    public void close() {
        end.close();
    }
}
