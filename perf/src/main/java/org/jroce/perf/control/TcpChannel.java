package org.jroce.perf.control;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import jdk.net.ExtendedSocketOptions;
import org.agrona.CloseHelper;
import org.jroce.report.RunFailure;

/** The handshake over TCP. */
public final class TcpChannel extends ControlChannel {
    private static final int CONNECT_TIMEOUT_MS = 5000;

    private final SocketChannel socket;

    TcpChannel(SocketChannel socket, boolean client) throws IOException {
        super(client, socket.socket().getLocalAddress(), socket.socket().getInetAddress());
        this.socket = socket;
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        // Keepalive detects a peer that crashed or was unplugged, which sends no FIN.
        socket.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
        if (socket.supportedOptions().contains(ExtendedSocketOptions.TCP_KEEPIDLE)) {
            socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 2);
            socket.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, 1);
        }
        socket.configureBlocking(false);
    }

    public static TcpChannel connect(InetSocketAddress server) throws InterruptedException {
        SocketChannel socket = null;
        try {
            socket = SocketChannel.open();
            socket.socket().connect(server, CONNECT_TIMEOUT_MS);
            return new TcpChannel(socket, true);
        } catch (IOException e) {
            CloseHelper.quietClose(socket);
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            String advice = String.valueOf(e.getMessage()).contains("refused")
                    ? "Start the server first, with the same -p, and with -R or -z only if the client has it"
                    : "Check the address, the route and any firewall";
            throw new RunFailure(
                    "cannot connect to " + server.getHostString() + " on TCP port " + server.getPort() + ": "
                            + e.getMessage() + ". " + advice,
                    e);
        }
    }

    public int localPort() {
        return socket.socket().getLocalPort();
    }

    public InetSocketAddress peerSocket() {
        return new InetSocketAddress(peerAddress(), socket.socket().getPort());
    }

    @Override
    protected boolean fill(ByteBuffer into) throws IOException {
        return socket.read(into) >= 0;
    }

    @Override
    protected void write(byte[] record) throws IOException {
        // Each record is answered before the next, so only a peer that never reads can fill the socket.
        if (socket.write(ByteBuffer.wrap(record)) < record.length) {
            throw new IOException("it does not read what we send");
        }
    }

    @Override
    public void close() {
        CloseHelper.quietClose(socket);
    }
}
