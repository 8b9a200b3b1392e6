package org.jroce.core.link;

import java.util.function.Consumer;
import org.jroce.core.wire.Frame;

/** Shows a tap every frame that passes, in both directions, once. */
public final class CaptureLink extends ForwardingLink {
    private final Tap tap;
    private final Consumer<Frame> recordingHandler = this::onReceived;
    private Consumer<Frame> handler = frame -> {};

    /** Where the frames go. */
    public interface Tap extends AutoCloseable {
        void record(Frame frame);

        /** The link is about to sleep: a good time to write out what is buffered. */
        void flush();

        @Override
        void close();
    }

    public CaptureLink(Link inner, Tap tap) {
        super(inner);
        this.tap = tap;
    }

    @Override
    public int receive(Consumer<Frame> handler, int maxFrames) {
        this.handler = handler;
        return super.receive(recordingHandler, maxFrames);
    }

    private void onReceived(Frame frame) {
        if (!isEcho(frame)) {
            tap.record(frame);
        }
        handler.accept(frame);
    }

    @Override
    public void commit(Frame frame) {
        tap.record(frame);
        super.commit(frame);
    }

    @Override
    public void await(long timeoutNs) {
        tap.flush();
        super.await(timeoutNs);
    }

    @Override
    public void close() {
        try (tap) {
            super.close();
        }
    }
}
