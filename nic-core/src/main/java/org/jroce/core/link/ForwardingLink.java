package org.jroce.core.link;

import java.util.function.Consumer;
import org.jroce.core.observe.Counters;
import org.jroce.core.wire.Frame;
import org.jspecify.annotations.Nullable;

/** A link in front of another one. Subclasses override what they change, and stack in any order. */
public abstract class ForwardingLink implements Link {
    private final Link inner;

    protected ForwardingLink(Link inner) {
        this.inner = inner;
    }

    @Override
    public int receive(Consumer<Frame> handler, int maxFrames) {
        return inner.receive(handler, maxFrames);
    }

    @Override
    public @Nullable Frame claim() {
        return inner.claim();
    }

    @Override
    public @Nullable Frame claimLoopback() {
        return inner.claimLoopback();
    }

    @Override
    public void commit(Frame frame) {
        inner.commit(frame);
    }

    @Override
    public boolean flush(long nowNs) {
        return inner.flush(nowNs);
    }

    @Override
    public boolean usesGso() {
        return inner.usesGso();
    }

    @Override
    public boolean carriesPayload() {
        return inner.carriesPayload();
    }

    @Override
    public boolean isEcho(Frame frame) {
        return inner.isEcho(frame);
    }

    @Override
    public boolean isBacklogged() {
        return inner.isBacklogged();
    }

    @Override
    public long nextDeadlineNs() {
        return inner.nextDeadlineNs();
    }

    @Override
    public void await(long timeoutNs) {
        inner.await(timeoutNs);
    }

    @Override
    public void wake() {
        inner.wake();
    }

    @Override
    public void collectLosses(Counters counters) {
        inner.collectLosses(counters);
    }

    @Override
    public void close() {
        inner.close();
    }
}
