package org.jroce.core.link;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.agrona.concurrent.NanoClock;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Frame;
import org.jspecify.annotations.Nullable;

/** Writes a pcap file with nanosecond stamps. Only whole records reach the file, so it is readable at any moment. */
public final class PcapWriter implements CaptureLink.Tap {
    private static final int MAGIC_NANOSECONDS = 0xA1B23C4D;
    private static final int SNAP_LENGTH = 262_144;
    private static final int LINKTYPE_ETHERNET = 1;
    private static final int RECORD_HEADER_LENGTH = 16;

    private final @Nullable Path file;
    private final NanoClock epochClock;
    // A stream, because a channel closes itself when its thread is interrupted.
    private final OutputStream out;
    private final ByteBuffer pending = ByteBuffer.allocate(2 * SNAP_LENGTH).order(LITTLE_ENDIAN);
    private long writtenBytes;
    private boolean failed;

    /** @throws UncheckedIOException here and in every method, with a message for the user */
    public PcapWriter(Path file, NanoClock epochClock) {
        this(open(file), file, epochClock);
    }

    /** Each write to the stream holds whole records, apart from the first, which is the file's header. */
    public PcapWriter(OutputStream out, NanoClock epochClock) {
        this(out, null, epochClock);
    }

    private PcapWriter(OutputStream out, @Nullable Path file, NanoClock epochClock) {
        this.out = out;
        this.file = file;
        this.epochClock = epochClock;
        pending.putInt(MAGIC_NANOSECONDS).putShort((short) 2).putShort((short) 4);
        pending.putLong(0).putInt(SNAP_LENGTH).putInt(LINKTYPE_ETHERNET);
        flush();
    }

    private static OutputStream open(Path file) {
        try {
            return new FileOutputStream(file.toFile());
        } catch (FileNotFoundException e) {
            throw new UncheckedIOException("cannot write the capture " + e.getMessage(), e);
        }
    }

    @Override
    public void record(Frame frame) {
        int length = frame.storedLength();
        if (pending.remaining() < RECORD_HEADER_LENGTH + length) {
            flush();
        }
        long epochNs = epochClock.nanoTime();
        pending.putInt((int) (epochNs / Time.SECOND_NS)).putInt((int) (epochNs % Time.SECOND_NS));
        pending.putInt(length).putInt(frame.wireLength());
        frame.bytes().getBytes(0, pending, length);
    }

    @Override
    public void flush() {
        try {
            if (!failed && pending.position() > 0) {
                out.write(pending.array(), 0, pending.position());
                writtenBytes += pending.position();
            }
        } catch (IOException e) {
            failed = true;
            cutOffPartialRecord(e);
            throw failure(e);
        } finally {
            pending.clear();
        }
    }

    @Override
    public void close() {
        try (out) {
            flush();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** A disk that fills up takes part of a write. */
    private void cutOffPartialRecord(IOException cause) {
        if (file != null && Files.isRegularFile(file)) {
            try (RandomAccessFile partial = new RandomAccessFile(file.toFile(), "rw")) {
                partial.setLength(writtenBytes);
            } catch (IOException e) {
                cause.addSuppressed(e);
            }
        }
    }

    private UncheckedIOException failure(IOException cause) {
        return new UncheckedIOException(
                "cannot write the capture" + (file == null ? "" : " " + file) + ": " + cause.getMessage(), cause);
    }
}
