package org.jroce.perf.control;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The handshake between two threads of this process. */
public final class PipeChannel extends ControlChannel {
    private static final byte[] END = {};

    private final Queue<byte[]> in;
    private final Queue<byte[]> out;

    private PipeChannel(boolean client, InetAddress own, InetAddress peer, Queue<byte[]> in, Queue<byte[]> out) {
        super(client, own, peer);
        this.in = in;
        this.out = out;
    }

    /** The client's end, and then the server's. */
    public static List<ControlChannel> pair(InetAddress client, InetAddress server) {
        Queue<byte[]> forth = new ConcurrentLinkedQueue<>();
        Queue<byte[]> back = new ConcurrentLinkedQueue<>();
        return List.of(
                new PipeChannel(true, client, server, back, forth),
                new PipeChannel(false, server, client, forth, back));
    }

    @Override
    protected boolean fill(ByteBuffer into) {
        byte[] record = in.poll();
        if (record == null) {
            return true;
        }
        into.put(record);
        return record.length > 0;
    }

    @Override
    protected void write(byte[] record) {
        out.add(record);
    }

    @Override
    public void close() {
        out.add(END);
    }
}
