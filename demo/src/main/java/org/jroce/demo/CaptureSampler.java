package org.jroce.demo;

import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.agrona.concurrent.OffsetEpochNanoClock;
import org.jroce.core.link.CaptureLink;
import org.jroce.core.link.PcapWriter;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Packet;
import org.jspecify.annotations.Nullable;

/** Captures a few hundred frames each time it is asked, since the whole demo would fill gigabytes. */
final class CaptureSampler implements CaptureLink.Tap {
    private static final int FRAMES_AFTER_TRIGGER = 600;

    private final PcapWriter writer;
    private final Packet packet = new Packet();
    private final AtomicReference<@Nullable Predicate<Packet>> awaitedTrigger = new AtomicReference<>();
    private int framesLeft;

    CaptureSampler(Path file) {
        this.writer = new PcapWriter(file, new OffsetEpochNanoClock()::nanoTime);
    }

    /** Records from now until some hundreds of frames after the first packet that matches the trigger. */
    void takeSample(Predicate<Packet> trigger) {
        awaitedTrigger.set(trigger);
    }

    @Override
    public void record(Frame frame) {
        Predicate<Packet> trigger = awaitedTrigger.get();
        if (trigger != null) {
            framesLeft = FRAMES_AFTER_TRIGGER;
            if (packet.parse(frame) == Packet.Shape.ROCE && trigger.test(packet)) {
                awaitedTrigger.compareAndSet(trigger, null);
            }
        }
        if (framesLeft > 0) {
            framesLeft--;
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
