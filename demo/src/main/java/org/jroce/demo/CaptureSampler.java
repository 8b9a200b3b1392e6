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
    private static final int FRAMES_AFTER_SIGN = 600;

    private final PcapWriter writer;
    private final Packet packet = new Packet();
    private final AtomicReference<@Nullable Predicate<Packet>> awaitedSign = new AtomicReference<>();
    private int framesLeft;

    CaptureSampler(Path file) {
        this.writer = new PcapWriter(file, new OffsetEpochNanoClock()::nanoTime);
    }

    /** Records from now until well after the first packet that shows what the phase is about. */
    void takeSample(Predicate<Packet> sign) {
        awaitedSign.set(sign);
    }

    @Override
    public void record(Frame frame) {
        Predicate<Packet> sign = awaitedSign.get();
        if (sign != null) {
            framesLeft = FRAMES_AFTER_SIGN;
            if (packet.parse(frame) == Packet.Shape.ROCE && sign.test(packet)) {
                awaitedSign.compareAndSet(sign, null);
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
