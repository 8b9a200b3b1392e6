package org.jroce.perf.control;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.Optional;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.jroce.perf.plan.ControlSettings;
import org.jroce.perf.plan.ServerLimits;
import org.jroce.report.RunFailure;

/**
 * Listens on a TCP port. Under {@code --stay_up}, new connections wait in a backlog until they send a perftest version,
 * so that a port scan or a silent connection neither ends the server nor delays a real client.
 */
public final class TcpControlListener implements ControlListener {
    private static final int MAX_BACKLOG = ServerLimits.MAX_CLIENTS;

    private final ServerSocketChannel listener;
    private final ControlSettings control;
    private final Consumer<String> notices;
    private final Deque<PendingClient> backlog = new ArrayDeque<>();

    private record PendingClient(ControlChannel channel, long sinceNs) {}

    public TcpControlListener(ControlSettings control, Consumer<String> notices) {
        this.control = control;
        this.notices = notices;
        ServerSocketChannel opened = null;
        try {
            opened = ServerSocketChannel.open();
            opened.setOption(StandardSocketOptions.SO_REUSEADDR, true);
            opened.bind(new InetSocketAddress(control.port()), MAX_BACKLOG).configureBlocking(false);
            this.listener = opened;
        } catch (IOException e) {
            CloseHelper.quietClose(opened);
            throw new RunFailure(
                    "cannot listen on TCP port " + control.port() + ": " + e.getMessage() + ". Choose another with -p",
                    e);
        }
    }

    @Override
    public Optional<ControlChannel> poll() {
        Optional<ControlChannel> accepted = accept();
        if (!control.stayUp()) {
            accepted.ifPresent(client -> close());
            return accepted;
        }
        for (; accepted.isPresent(); accepted = accept()) {
            backlog.addLast(new PendingClient(accepted.get(), System.nanoTime()));
            if (backlog.size() > MAX_BACKLOG) {
                backlog.removeFirst().channel.close();
            }
        }
        return pickFromBacklog();
    }

    @Override
    public Optional<String> refuseNext(String reason) throws InterruptedException {
        try (ControlChannel client = poll().orElse(null)) {
            return client == null
                    ? Optional.empty()
                    : Optional.ofNullable(
                            client.refuse(reason, PeerInfo.isOfJroce(client.peek(PeerInfo.VERSION_LENGTH)))
                                    .getMessage());
        }
    }

    private Optional<ControlChannel> pickFromBacklog() {
        for (Iterator<PendingClient> clients = backlog.iterator(); clients.hasNext(); ) {
            PendingClient client = clients.next();
            ControlChannel channel = client.channel;
            boolean hasVersion = channel.waitingBytes() >= PeerInfo.VERSION_LENGTH;
            boolean hasLeft = channel.isClosedByPeer();
            if (hasVersion
                    || hasLeft
                    || System.nanoTime() - client.sinceNs
                            > control.peerTimeout().toNanos()) {
                clients.remove();
                if (hasVersion && !hasLeft && PeerInfo.isVersion(channel.peek(PeerInfo.VERSION_LENGTH))) {
                    return Optional.of(channel);
                }
                notices.accept("ignored a stray connection from "
                        + channel.peerAddress().getHostAddress());
                channel.close();
            }
        }
        return Optional.empty();
    }

    private Optional<ControlChannel> accept() {
        SocketChannel socket = null;
        try {
            socket = listener.accept();
            return socket == null ? Optional.empty() : Optional.of(new TcpChannel(socket, false));
        } catch (IOException e) {
            CloseHelper.quietClose(socket); // The client reset the connection before it was set up.
            return Optional.empty();
        }
    }

    @Override
    public String name() {
        return "TCP port " + listener.socket().getLocalPort();
    }

    @Override
    public void close() {
        backlog.forEach(client -> client.channel.close());
        CloseHelper.quietClose(listener);
    }
}
