package org.jroce.perf.demo;

import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.agrona.concurrent.OffsetEpochNanoClock;
import org.jroce.core.link.CaptureLink;
import org.jroce.core.link.PcapWriter;
import org.jroce.core.wire.Frame;

/** Captures a few hundred frames each time it is asked, since the whole demo would fill gigabytes. */
final class Sampler implements CaptureLink.Tap {
    private static final int SAMPLE_FRAMES = 800;

    private final PcapWriter writer;
    private final AtomicInteger framesWanted = new AtomicInteger();

    Sampler(Path file) {
        this.writer = new PcapWriter(file, new OffsetEpochNanoClock()::nanoTime);
    }

    void takeSample() {
        framesWanted.set(SAMPLE_FRAMES);
    }

    @Override
    public void record(Frame frame) {
        if (framesWanted.get() > 0 && framesWanted.getAndDecrement() > 0) {
            writer.record(frame);
        }
    }

    @Override
    public void flush() {
        writer.flush();
    }

    @Override
    public void close() {
        writer.close();
    }
}
