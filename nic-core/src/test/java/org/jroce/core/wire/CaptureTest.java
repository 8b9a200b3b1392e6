package org.jroce.core.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jroce.core.link.CaptureLink;
import org.jroce.core.link.Link;
import org.jroce.core.link.MemoryLink;
import org.jroce.core.link.PcapWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CaptureTest {
    @Test
    void aCaptureHoldsBothDirectionsInOrder(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("both.pcap");
        List<MemoryLink> ends = MemoryLink.pair();
        try (Link near = new CaptureLink(ends.get(0), new PcapWriter(file, () -> 0))) {
            send(near, "out");
            send(ends.get(1), "back");
            assertThat(near.receive(frame -> {}, 10)).isOne();
        }
        assertThat(PcapFile.frames(file))
                .map(bytes -> new String(bytes, US_ASCII))
                .containsExactly("out", "back");
    }

    @Test
    void aCaptureIsReadableWhileItIsStillBeingWritten(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("open.pcap");
        try (PcapWriter writer = new PcapWriter(file, () -> 0)) {
            for (int i = 0; i < 1000; i++) {
                writer.record(Frame.of(new byte[1001]));
            }
            assertThat(PcapFile.frames(file)).isNotEmpty().allMatch(frame -> frame.length == 1001);
        }
    }

    @Test
    void aFullMemoryLinkHoldsTheSenderBackAndLosesNothing() {
        List<MemoryLink> ends = MemoryLink.pair();
        int sent = 0;
        while (ends.get(0).claim() != null) {
            send(ends.get(0), "x".repeat(4000));
            sent++;
        }
        int received = ends.get(1).receive(frame -> {}, Integer.MAX_VALUE);
        assertThat(ends.get(0).flush(0)).isTrue();
        for (int i = 0; i < 2; i++) {
            received += ends.get(1).receive(frame -> {}, Integer.MAX_VALUE);
        }
        assertThat(received).isEqualTo(sent);
    }

    private static void send(Link link, String text) {
        Frame frame = link.claim();
        frame.bytes().putBytes(0, text.getBytes(US_ASCII));
        frame.length(text.length());
        link.commit(frame);
        link.flush(0);
    }
}
