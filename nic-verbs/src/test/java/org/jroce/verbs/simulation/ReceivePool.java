package org.jroce.verbs.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.jroce.verbs.ReceiveRequest;
import org.jroce.verbs.simulation.Arena.Piece;

/** The buffers of one receive queue, own or shared. They are posted late and at random, to draw RNR NAKs. */
final class ReceivePool {
    static final int DEPTH = 6;

    private final List<List<Piece>> buffers = new ArrayList<>();
    private final Deque<Integer> idle = new ArrayDeque<>();
    private final Deque<Integer> posted = new ArrayDeque<>();
    private final Arena arena;
    private final Consumer<ReceiveRequest> queue;
    private final boolean shared;

    ReceivePool(Arena arena, int bufferBytes, Consumer<ReceiveRequest> queue, boolean shared, SplittableRandom random) {
        this.arena = arena;
        this.queue = queue;
        this.shared = shared;
        for (int i = 0; i < DEPTH; i++) {
            buffers.add(arena.takeScattered(bufferBytes, random));
            idle.add(i);
        }
    }

    boolean postOne() {
        Integer id = idle.poll();
        if (id != null) {
            ReceiveRequest request = new ReceiveRequest().id(id);
            buffers.get(id).forEach(piece -> request.buffer(arena.region, piece.offset(), piece.length()));
            posted.add(id);
            queue.accept(request);
        }
        return id != null;
    }

    /** Each request completes once, and those of one QP's own queue in order. */
    List<Piece> complete(int id) {
        assertThat(shared ? posted.contains(id) : posted.getFirst() == id)
                .as("receive %d is due, of %s", id, posted)
                .isTrue();
        posted.remove(id);
        idle.add(id);
        return buffers.get(id);
    }

    /** A UC message that is cut short leaves its start in a buffer, with no completion. */
    void allowScribbles() {
        buffers.forEach(arena::giveUpOn);
    }
}
