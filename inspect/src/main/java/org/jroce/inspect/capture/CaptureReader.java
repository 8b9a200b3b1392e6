package org.jroce.inspect.capture;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.zip.GZIPInputStream;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Packet;
import org.jspecify.annotations.Nullable;

/** Streams a pcap or pcapng file, which may be gzipped, to a listener. */
public final class CaptureReader {
    private static final int GZIP_MAGIC = 0x1F8B;
    private static final Map<Integer, String> OTHER_PACKERS =
            Map.of(0x504B, "zip", 0x28B5, "zstd", 0xFD37, "xz", 0x425A, "bzip2", 0x0422, "lz4");

    private final String name;
    private final ReadBuffer input;
    private final CaptureFormat format;

    /** Is called for each record, in order. The arguments are valid only during the call. */
    public interface RecordListener {
        /** This is called several times with the same record if the record is a GSO batch. */
        void onPacket(CaptureRecord record, Packet packet, IcrcState icrc);

        default void onPause(CaptureRecord record, Ethernet ethernet, int priorities, boolean pauses) {}

        /**
         * The frame is for RoCE's port, but its lengths contradict each other, or it was cut off before the end of its
         * BTH.
         */
        default void onUnreadable(CaptureRecord record, Packet.Shape shape) {}

        default void onOther(CaptureRecord record) {}
    }

    /** @param warning why the reading stopped before the end */
    public record Totals(
            long records, long gsoBatches, @Nullable String warning) {}

    /** @throws IllegalArgumentException if it is no capture */
    public CaptureReader(String name, InputStream source) {
        this.name = name;
        try {
            this.input = new ReadBuffer(unpacked(source));
            int magic = input.holds(Integer.BYTES) ? (int) input.u32(0) : 0;
            if (magic != PcapngFormat.SECTION && !PcapFormat.startsWith(magic)) {
                throw new IllegalArgumentException(name + whyNoCapture(magic));
            }
            this.format = magic == PcapngFormat.SECTION ? new PcapngFormat(input) : new PcapFormat(input);
        } catch (IOException e) {
            String problem =
                    e instanceof EOFException ? " ends inside its header" : " cannot be read: " + e.getMessage();
            throw new IllegalArgumentException(name + problem, e);
        }
    }

    private static InputStream unpacked(InputStream source) throws IOException {
        PushbackInputStream in = new PushbackInputStream(source, Short.BYTES);
        byte[] start = in.readNBytes(Short.BYTES);
        in.unread(start);
        return start.length == Short.BYTES && ByteBuffer.wrap(start).getChar() == GZIP_MAGIC
                ? new GZIPInputStream(in, 1 << 16)
                : in;
    }

    private String whyNoCapture(int magic) throws IOException {
        String packer = OTHER_PACKERS.get(magic >>> 16);
        if (packer != null) {
            return " is packed with " + packer + ". Unpack it into a pipe, and give - as the file";
        }
        return input.holds(1) ? " is not a pcap or pcapng file. tcpdump makes one with -w" : " is empty";
    }

    /**
     * @param readsOn is asked before each record, with the number of those read so far
     * @throws IllegalArgumentException if it has frames, and none is of a kind that can hold RoCE
     */
    public Totals read(RecordListener listener, LongPredicate readsOn) throws InterruptedException {
        Unwrapper unwrapper = new Unwrapper(input.bytes);
        Dissector dissector = new Dissector(listener);
        CaptureRecord record = new CaptureRecord();
        long unknownRecords = 0;
        String warning = null;
        try {
            while (readsOn.test(record.number) && format.next(record)) {
                record.number++;
                unknownRecords += Unwrapper.knows(record.linkType) ? 0 : 1;
                Frame frame = Unwrapper.knows(record.linkType) ? unwrapper.unwrap(record) : null;
                if (frame == null) {
                    listener.onOther(record);
                } else {
                    dissector.dissect(record, frame);
                }
                // This comes before the next read, which on a pipe may wait for ever.
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
            }
        } catch (EOFException e) {
            warning = name + " is cut short after frame " + record.number;
        } catch (IOException e) {
            warning = name + " is damaged after frame " + record.number + ", at byte " + input.streamOffset() + ": "
                    + e.getMessage();
        }
        if (unknownRecords > 0 && unknownRecords == record.number) {
            throw new IllegalArgumentException(name + " has link type " + record.linkType
                    + ". jroce reads Ethernet, Linux cooked and raw IP captures");
        }
        return new Totals(record.number, dissector.gsoBatches(), warning);
    }
}
