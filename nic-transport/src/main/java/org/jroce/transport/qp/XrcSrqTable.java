package org.jroce.transport.qp;

import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The shared receive queues of one XRC domain, which its requests may name, by number. */
public final class XrcSrqTable {
    private final Int2ObjectHashMap<RequestTarget> bySrqNumber = new Int2ObjectHashMap<>();

    public void add(int srqNumber, RequestTarget target) {
        bySrqNumber.put(srqNumber, target);
    }

    public void remove(int srqNumber) {
        RequestTarget target = bySrqNumber.remove(srqNumber);
        if (target != null) {
            target.close();
        }
    }

    public @Nullable RequestTarget find(int srqNumber) {
        return bySrqNumber.get(srqNumber);
    }
}
