package org.jroce.net;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.agrona.concurrent.NanoClock;
import org.agrona.concurrent.OffsetEpochNanoClock;
import org.jroce.core.link.CaptureLink;
import org.jroce.core.link.PcapWriter;
import org.jroce.core.wire.Frame;
import org.jroce.linux.sys.Threads;

/** Everyone who captures the switch's frames. One that fails is dropped. Only the switch's thread uses this class. */
final class Captures implements CaptureLink.Tap {
    private final NanoClock epochClock = new OffsetEpochNanoClock()::nanoTime;
    private final List<PcapWriter> writers = new ArrayList<>();
    private final Consumer<String> log;

    Captures(Consumer<String> log) {
        this.log = log;
    }

    void add(Path file) {
        writers.add(new PcapWriter(file, epochClock));
    }

    void add(SocketChannel reader) {
        writers.add(new PcapWriter(new ReaderQueue(reader), epochClock));
    }

    @Override
    public void record(Frame frame) {
        for (int i = writers.size() - 1; i >= 0; i--) {
            try {
                writers.get(i).record(frame);
            } catch (UncheckedIOException e) {
                drop(i, e);
            }
        }
    }

    @Override
    public void flush() {
        for (int i = writers.size() - 1; i >= 0; i--) {
            try {
                writers.get(i).flush();
            } catch (UncheckedIOException e) {
                drop(i, e);
            }
        }
    }

    private void drop(int index, UncheckedIOException failure) {
        log.accept(String.valueOf(failure.getMessage()));
        CloseHelper.quietClose(writers.remove(index));
    }

    @Override
    public void close() {
        CloseHelper.closeAll(writers);
    }

    /**
     * Stands between the switch and a reader, who is cut off rather than allowed to slow the network or miss frames.
     */
    private static final class ReaderQueue extends OutputStream {
        private static final long MAX_WAITING_BYTES = 64 << 20;
        private static final byte[] END = {};

        private final BlockingQueue<byte[]> waiting = new LinkedBlockingQueue<>();
        private final AtomicLong waitingBytes = new AtomicLong();
        private volatile boolean hasReader = true;

        ReaderQueue(SocketChannel reader) {
            Threads.startDaemon("jroce-capture", () -> send(reader));
        }

        private void send(SocketChannel reader) {
            try (OutputStream out = Channels.newOutputStream(reader)) {
                for (byte[] records = waiting.take(); records.length > 0; records = waiting.take()) {
                    out.write(records);
                    waitingBytes.addAndGet(-records.length);
                }
            } catch (IOException | InterruptedException e) {
                hasReader = false;
            }
        }

        @Override
        public void write(byte[] records, int offset, int length) throws IOException {
            if (!hasReader || waitingBytes.addAndGet(length) > MAX_WAITING_BYTES) {
                throw new IOException(hasReader ? "its reader is too slow" : "its reader has gone");
            }
            waiting.add(Arrays.copyOfRange(records, offset, offset + length));
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void close() {
            waiting.add(END);
        }
    }
}
