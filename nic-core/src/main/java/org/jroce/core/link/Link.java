package org.jroce.core.link;

import java.util.function.Consumer;
import org.jroce.core.observe.Counters;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Frame;
import org.jspecify.annotations.Nullable;

/**
 * Carries Ethernet frames. The engine builds each frame in the link's own memory: {@link #claim}, {@link #commit}, and
 * after a batch {@link #flush}. Only {@link #wake} may be called from another thread than the engine's.
 */
public interface Link extends AutoCloseable {
    /**
     * Hands over waiting frames, each valid only during the call.
     *
     * @return how many
     */
    int receive(Consumer<Frame> handler, int maxFrames);

    /** Room for one frame, or null while the link can take no more. Room that is not committed is used again. */
    @Nullable
    Frame claim();

    /** The same for a frame that the NIC addresses to itself, which need not wait for the wire. */
    default @Nullable Frame claimLoopback() {
        return claim();
    }

    /** Queues the frame last claimed. */
    void commit(Frame frame);

    /** Queues a copy of a frame that was built elsewhere. Returns false if there is no room. */
    default boolean trySend(Frame frame) {
        Frame room = claim();
        if (room == null) {
            return false;
        }
        room.bytes().putBytes(0, frame.bytes(), 0, frame.storedLength());
        room.length(frame.storedLength());
        commit(room);
        return true;
    }

    /**
     * Sends what is queued.
     *
     * @return false if some of it has to wait for another flush
     */
    boolean flush(long nowNs);

    /** Whether it joins packets for segmentation offload (GSO), which makes a long batch as cheap as a short one. */
    default boolean usesGso() {
        return false;
    }

    /** False for a simulated link that carries only headers. The ICRC is then neither computed nor checked. */
    default boolean carriesPayload() {
        return true;
    }

    /** Whether a received frame is one that this very link sent. */
    default boolean isEcho(Frame frame) {
        return false;
    }

    /** Whether received frames are piling up faster than they are taken. */
    boolean isBacklogged();

    /** When it next has a frame of its own to hand over or to send, such as one that a fault has delayed. */
    default long nextDeadlineNs() {
        return Time.NEVER;
    }

    /** Sleeps until a frame arrives, {@link #wake} is called or the time is over. It may return sooner. */
    void await(long timeoutNs);

    /** Ends the current or next {@link #await}. */
    void wake();

    /** Adds what only the link can count, such as the frames lost inside it, since the last call. */
    void collectLosses(Counters counters);

    @Override
    void close();
}
