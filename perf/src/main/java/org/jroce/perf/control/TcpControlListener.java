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
import org.jroce.report.RunFailure;

/**
 * A TCP port. For a server that stays up, callers wait in a lobby until one opens with a perftest version, so that a
 * port scan or a silent connection neither ends the server nor holds up a real client.
 */
public final class TcpControlListener implements ControlListener {
    private static final int LOBBY_PLACES = 64;

    private final ServerSocketChannel listener;
    private final ControlSettings control;
    private final Consumer<String> notices;
    private final Deque<Caller> lobby = new ArrayDeque<>();

    private record Caller(ControlChannel channel, long sinceNs) {}

    public TcpControlListener(ControlSettings control, Consumer<String> notices) {
        this.control = control;
        this.notices = notices;
        ServerSocketChannel opened = null;
        try {
            opened = ServerSocketChannel.open();
            opened.setOption(StandardSocketOptions.SO_REUSEADDR, true);
            opened.bind(new InetSocketAddress(control.port())).configureBlocking(false);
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
        Optional<ControlChannel> newcomer = accept();
        if (!control.stayUp()) {
            newcomer.ifPresent(client -> close());
            return newcomer;
        }
        for (; newcomer.isPresent(); newcomer = accept()) {
            lobby.addLast(new Caller(newcomer.get(), System.nanoTime()));
            if (lobby.size() > LOBBY_PLACES) {
                lobby.removeFirst().channel.close();
            }
        }
        return pickFromLobby();
    }

    private Optional<ControlChannel> pickFromLobby() {
        for (Iterator<Caller> callers = lobby.iterator(); callers.hasNext(); ) {
            Caller caller = callers.next();
            ControlChannel channel = caller.channel;
            boolean hasSpoken = channel.waitingBytes() >= Opening.VERSION_LENGTH;
            boolean hasLeft = channel.isClosedByPeer();
            if (hasSpoken
                    || hasLeft
                    || System.nanoTime() - caller.sinceNs
                            > control.peerTimeout().toNanos()) {
                callers.remove();
                if (hasSpoken && !hasLeft && Opening.isVersion(channel.peek(Opening.VERSION_LENGTH))) {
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
            CloseHelper.quietClose(socket); // It was reset before we could look at it.
            return Optional.empty();
        }
    }

    @Override
    public String name() {
        return "TCP port " + listener.socket().getLocalPort();
    }

    @Override
    public void close() {
        lobby.forEach(caller -> caller.channel.close());
        CloseHelper.quietClose(listener);
    }
}
