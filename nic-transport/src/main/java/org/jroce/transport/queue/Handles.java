package org.jroce.transport.queue;

import org.agrona.collections.Int2ObjectHashMap;
import org.jroce.core.wire.Bth;
import org.jspecify.annotations.Nullable;

/** Objects that records in the rings name by number. A number is not given out again while its object lives. */
public final class Handles<T> {
    private final Int2ObjectHashMap<T> byNumber = new Int2ObjectHashMap<>();
    private int last;

    public int add(T object) {
        do {
            last = last % Bth.MAX_QPN + 1; // An XRC packet has 24 bits for the number of an SRQ.
        } while (byNumber.containsKey(last));
        byNumber.put(last, object);
        return last;
    }

    public @Nullable T find(int number) {
        return byNumber.get(number);
    }

    public void remove(int number) {
        byNumber.remove(number);
    }
}
