package org.jroce.perf.traffic;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jroce.perf.RunFailure;
import org.jroce.perf.control.KeyRecord;
import org.jroce.verbs.Access;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionQueue;
import org.jroce.verbs.ConnectOptions;
import org.jroce.verbs.Device;
import org.jroce.verbs.MemoryRegion;
import org.jroce.verbs.ProtectionDomain;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.QueuePairOptions;

/** One end's QPs, each with its row of memory, and the completion queue that they share. */
public final class Lanes {
    private final Layout layout;
    private final CompletionQueue completions;
    private final List<Lane> lanes = new ArrayList<>();

    /** Which end this is. */
    public enum Role {
        WRITER,
        TARGET
    }

    /** A QP and its row. */
    public record Lane(QueuePair qp, MemoryRegion row, ByteBuffer bytes) {}

    /** Everything made here is closed with the device. */
    public Lanes(Device device, InetAddress address, Layout layout, Role role) {
        boolean writer = role == Role.WRITER;
        int sendDepth = writer ? layout.depth() : 0;
        int receiveDepth = !writer && layout.verify() ? layout.depth() : 0;
        this.layout = layout;
        this.completions = device.createCompletionQueue(Math.max(1, layout.queuePairs() * (sendDepth + receiveDepth)));
        ProtectionDomain domain = device.createProtectionDomain();
        QueuePairOptions options = QueuePairOptions.builder(completions)
                .address(address)
                .maxInline(0)
                .sendDepth(sendDepth)
                .receiveDepth(receiveDepth)
                .build();
        for (int i = 0; i < layout.queuePairs(); i++) {
            // A plain writer sends the same bytes on every QP.
            MemoryRegion row = writer && !layout.verify() && i > 0
                    ? lanes.get(0).row()
                    : writer
                            ? domain.allocate(layout.rowBytes())
                            : domain.allocate(layout.rowBytes(), Access.REMOTE_WRITE);
            QueuePair qp = domain.createQueuePair(options);
            qp.init();
            lanes.add(new Lane(qp, row, row.buffer()));
        }
    }

    /** What the peer must know of each lane. */
    public List<KeyRecord> keys() {
        return lanes.stream()
                .map(lane -> new KeyRecord(lane.qp.endpoint(), lane.row.remoteKey(), lane.row.address()))
                .toList();
    }

    public void connect(List<KeyRecord> peer, ConnectOptions options) {
        for (int i = 0; i < lanes.size(); i++) {
            lanes.get(i).qp.connect(peer.get(i).endpoint(), options);
        }
    }

    /** Throws if a QP is in error, with its explanation. */
    public void requireHealthy() {
        for (Lane lane : lanes) {
            Optional<String> failure = lane.qp.failure();
            if (failure.isPresent()) {
                throw new RunFailure(
                        String.format("QP 0x%06x: %s", lane.qp.endpoint().queuePairNumber(), failure.get()));
            }
        }
    }

    /** Waits for a successful completion. Returns false if none came. */
    boolean await(Completion completion, Duration timeout) throws InterruptedException {
        if (!completions.await(completion, timeout)) {
            return false;
        }
        if (!completion.isSuccess()) {
            requireHealthy();
            throw new RunFailure("a work request failed: " + completion);
        }
        return true;
    }

    public Lane get(int index) {
        return lanes.get(index);
    }

    public Layout layout() {
        return layout;
    }
}
