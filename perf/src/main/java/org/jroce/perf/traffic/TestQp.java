package org.jroce.perf.traffic;

import java.nio.ByteBuffer;
import org.jroce.perf.control.KeyRecord;
import org.jroce.perf.plan.TestParameters;
import org.jroce.verbs.AddressHandle;
import org.jroce.verbs.MemoryRegion;
import org.jroce.verbs.QueuePair;
import org.jspecify.annotations.Nullable;

/** One QP under test, its memory, and where its messages go. */
public final class TestQp {
    final int index;
    final QueuePair qp;

    /** What our own requests send from or fetch into. */
    final MemoryRegion local;

    final ByteBuffer localBytes;

    /** What the peer's requests reach. */
    final MemoryRegion target;

    final ByteBuffer targetBytes;

    long peerAddress;
    long peerMarkersAddress;
    int peerKey;
    int peerQpn;

    @Nullable
    AddressHandle peerHost;

    // These count the messages of the current size.
    long quota;
    long posted;
    long completed;
    long arrived;
    boolean isReady;

    TestQp(int index, QueuePair qp, Buffers buffers) {
        this.index = index;
        this.qp = qp;
        this.local = buffers.local();
        this.localBytes = startOf(local);
        this.target = buffers.target();
        this.targetBytes = startOf(target);
    }

    /** A ByteBuffer spans at most 1 GiB. Only {@code --data_validation} needs more, and has its own views. */
    private static ByteBuffer startOf(MemoryRegion region) {
        return region.buffer(0, (int) Math.min(region.length(), TestParameters.MAX_MESSAGE_BYTES));
    }

    public int index() {
        return index;
    }

    public QueuePair qp() {
        return qp;
    }

    /** Whether all that was posted has completed. */
    public boolean isIdle() {
        return completed == posted;
    }

    public void setPeer(KeyRecord peer) {
        peerAddress = peer.address();
        peerMarkersAddress = peer.markersAddress();
        peerKey = peer.remoteKey();
    }

    public void setDatagramPeer(AddressHandle host, int qpn, int qkey) {
        peerHost = host;
        peerQpn = qpn;
        peerKey = qkey;
    }
}
