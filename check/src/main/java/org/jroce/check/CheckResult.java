package org.jroce.check;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.agrona.collections.MutableLong;
import org.jroce.core.link.PcapWriter;
import org.jroce.core.wire.Frame;
import org.jroce.report.PacketLine;

/** A check, its verdict, and the packets that show it. */
public record CheckResult(Check check, Judgement judgement, List<TracedPacket> packets) {
    /** @param timeNs by {@link System#nanoTime} */
    public record TracedPacket(long timeNs, boolean wasSent, PacketLine line, Frame frame) {
        @Override
        public String toString() {
            return (wasSent ? "> " : "< ") + line;
        }
    }

    public byte[] toPcap() {
        try {
            Path file = Files.createTempFile("jroce", ".pcap");
            try {
                writePcap(file);
                return Files.readAllBytes(file);
            } finally {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write a temporary file: " + e.getMessage(), e);
        }
    }

    public void writePcap(Path file) {
        long epochNs = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis()) - System.nanoTime();
        MutableLong stampNs = new MutableLong();
        try (PcapWriter writer = new PcapWriter(file, stampNs::get)) {
            for (TracedPacket exchange : packets) {
                stampNs.set(epochNs + exchange.timeNs);
                writer.record(exchange.frame);
            }
        }
    }
}
