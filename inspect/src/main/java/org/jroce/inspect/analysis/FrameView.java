package org.jroce.inspect.analysis;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Packet;
import org.jroce.inspect.capture.CaptureReader;
import org.jroce.inspect.capture.IcrcState;
import org.jroce.report.Fields;
import org.jroce.report.IcrcHint;

/** One frame of a capture, field by field. */
public final class FrameView {
    private FrameView() {}

    /** @throws IllegalArgumentException if the capture has no RoCE packet in a frame of this number */
    public static String ofFrame(CaptureReader reader, long frame) throws InterruptedException {
        List<String> packets = new ArrayList<>();
        CaptureReader.Totals totals = reader.read(
                (record, packet, icrc) -> {
                    if (record.number() == frame) {
                        packets.add(of(frame, packet, icrc));
                    }
                },
                records -> records < frame);
        if (packets.isEmpty()) {
            throw new IllegalArgumentException(
                    totals.records() == frame
                            ? "frame " + frame + " is not a RoCE packet"
                            : Objects.requireNonNullElse(
                                    totals.warning(), "the capture has only " + totals.records() + " frames"));
        }
        return String.join("\n\n", packets);
    }

    public static String of(long frame, Packet packet, IcrcState icrc) {
        String verdict = switch (icrc) {
            case OK -> "right";
            case TRUNCATED -> "not captured. Any field beyond the snap length shows as 0";
            case BAD ->
                String.format(
                        "should be %08x: %s", Integer.reverseBytes(new Icrc().compute(packet)), IcrcHint.of(packet));
        };
        return "Frame " + frame + ", " + packet.frame().wireLength() + " bytes\n"
                + Fields.asText(Fields.of(packet, verdict));
    }
}
