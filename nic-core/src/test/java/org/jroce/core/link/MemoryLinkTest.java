package org.jroce.core.link;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jroce.core.wire.Frame;
import org.junit.jupiter.api.Test;

class MemoryLinkTest {
    private final List<MemoryLink> network = new ArrayList<>();

    @Test
    void theRingsOfAClosedPortAreFreedOnceItsLastFrameHasArrived() {
        MemoryLink server = addPort();
        MemoryLink client = addPort();
        MemoryLink nextClient = addPort();
        send(server, client);
        WeakReference<ByteBuffer> toClient = receiveOne(client);
        send(client, server);

        client.close();
        WeakReference<ByteBuffer> toServer = receiveOne(server);
        send(server, client);
        send(server, nextClient);
        WeakReference<ByteBuffer> toNextClient = receiveOne(nextClient);
        System.gc();

        assertThat(List.of(toClient, toServer, toNextClient))
                .extracting(ring -> ring.refersTo(null))
                .containsExactly(true, true, false);
    }

    /** A port's MAC address is its position in the network. */
    private MemoryLink addPort() {
        network.add(new MemoryLink(mac -> network.get((int) mac), number -> null));
        return network.get(network.size() - 1);
    }

    private void send(MemoryLink from, MemoryLink to) {
        Frame frame = from.claim();
        frame.bytes().putByte(5, (byte) network.indexOf(to));
        frame.length(60);
        from.commit(frame);
        assertThat(from.flush(0)).isTrue();
    }

    /** Returns the memory of the ring that the frame came through. */
    private static WeakReference<ByteBuffer> receiveOne(MemoryLink port) {
        List<WeakReference<ByteBuffer>> rings = new ArrayList<>();
        port.receive(frame -> rings.add(new WeakReference<>(frame.bytes().byteBuffer())), 10);
        assertThat(rings).hasSize(1);
        return rings.get(0);
    }
}
