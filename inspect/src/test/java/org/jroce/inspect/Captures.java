package org.jroce.inspect;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Ipv4;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Udp;
import org.jroce.inspect.analysis.Analyser;
import org.jroce.inspect.analysis.Analysis;
import org.jroce.inspect.capture.CaptureReader;
import org.jroce.inspect.drawing.CaptureDrawings;
import org.jroce.inspect.report.InspectReport;
import org.jroce.verbs.Access;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionQueue;
import org.jroce.verbs.CongestionAlgorithm;
import org.jroce.verbs.ConnectOptions;
import org.jroce.verbs.Connection;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.DevicePair;
import org.jroce.verbs.Listener;
import org.jroce.verbs.MemoryRegion;
import org.jroce.verbs.ProtectionDomain;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.QueuePairOptions;
import org.jroce.verbs.SendRequest;
import org.jroce.verbs.Threading;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;

/** Makes captures of two devices in memory, and reads them back. */
public final class Captures {
    static final int MTU_BYTES = 1024;
    static final int BTH_OFFSET = Ethernet.LENGTH + Ipv4.LENGTH + Udp.LENGTH;

    private Captures() {}

    /** Twenty messages of eight packets, four at a time. The capture is at the requester, where the faults are too. */
    public static byte[] of(boolean reads, String... faults) {
        return capture(false, reads, options -> options, faults);
    }

    /** The same WRITEs, after RDMA CM has connected the QPs. */
    public static byte[] overCm(String... faults) {
        return capture(true, false, options -> options, faults);
    }

    /** The same between two devices that spray under selective repeat, and ask for hop records. */
    public static byte[] selective(boolean reads, String... faults) {
        CongestionAlgorithm hpcc = CongestionAlgorithm.named("hpcc");
        return capture(
                false, reads, options -> options.selectiveRepeat().spray(4).congestionAlgorithm(hpcc), faults);
    }

    private static byte[] capture(
            boolean byCm, boolean reads, UnaryOperator<DeviceOptions.Builder> both, String... faults) {
        try {
            Path file = Files.createTempFile("captures", ".pcap");
            DeviceOptions.Builder requester = both.apply(DeviceOptions.builder())
                    .threading(Threading.CALLER)
                    .pathMtu(MTU_BYTES)
                    .pcap(file);
            Stream.of(faults).forEach(requester::fault);
            try (DevicePair pair = DevicePair.open(
                    requester.build(),
                    both.apply(DeviceOptions.builder())
                            .threading(Threading.CALLER)
                            .pathMtu(MTU_BYTES)
                            .build())) {
                transfer(pair, byCm, reads);
            }
            byte[] bytes = Files.readAllBytes(file);
            Files.delete(file);
            return bytes;
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    private static void transfer(DevicePair pair, boolean byCm, boolean reads) throws InterruptedException {
        ProtectionDomain here = pair.first().createProtectionDomain();
        ProtectionDomain there = pair.second().createProtectionDomain();
        CompletionQueue cq = pair.first().createCompletionQueue(32);
        QueuePair qp = here.createQueuePair(QueuePairOptions.builder(cq).build());
        QueuePair peer = there.createQueuePair(
                QueuePairOptions.builder(pair.second().createCompletionQueue(1)).build());
        ConnectOptions options = ConnectOptions.builder().ackTimeout(18).build();
        if (byCm) {
            Listener listener = pair.second().listen(1);
            Connection connection =
                    qp.connect(new InetSocketAddress(peer.endpoint().address(), 1), options);
            listener.await(Duration.ofMinutes(1)).orElseThrow().accept(peer);
            connection.awaitEstablished(Duration.ofMinutes(1));
        } else {
            qp.connect(peer.endpoint(), options);
            peer.connect(qp.endpoint());
        }
        int bytes = 8 * MTU_BYTES;
        MemoryRegion local = here.allocate(bytes, Access.LOCAL_WRITE);
        MemoryRegion remote = there.allocate(bytes, Access.REMOTE_WRITE, Access.REMOTE_READ);
        SendRequest request = reads
                ? new SendRequest().read(remote.address(), remote.remoteKey())
                : new SendRequest().write(remote.address(), remote.remoteKey());
        request.buffer(local, 0, bytes);
        for (int i = 0; i < 24; i++) {
            if (i >= 4 && !cq.await(new Completion(), Duration.ofMinutes(1))) {
                throw new AssertionError("no completion");
            }
            if (i < 20) {
                qp.post(request);
            }
        }
        Thread.sleep(5); // So that a delayed packet is due.
        pair.first().awaitActivity(Duration.ofMillis(1));
    }

    public static Analysis analyse(byte[] capture, Analyser.PacketObserver observer) {
        return analyse(capture, observer, null);
    }

    /** The HTML page of a capture. */
    public static Document page(byte[] capture) {
        CaptureDrawings drawings = new CaptureDrawings();
        Analysis analysis = analyse(capture, (record, timeNs, packet, icrc, place) -> {}, drawings);
        return Jsoup.parse(InspectReport.of("it", analysis, drawings));
    }

    public static Analysis analyse(byte[] capture, Analyser.PacketObserver observer, CaptureDrawings drawings) {
        try {
            Analyser analyser = new Analyser(observer, drawings);
            return analyser.finish(
                    new CaptureReader("it", new ByteArrayInputStream(capture)).read(analyser, records -> true));
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public static Analysis analyse(byte[] capture) {
        return analyse(capture, (record, timeNs, packet, icrc, place) -> {});
    }

    /** Of a capture that jroce wrote. */
    public static List<byte[]> framesOf(byte[] capture) {
        ByteBuffer file = ByteBuffer.wrap(capture).order(LITTLE_ENDIAN).position(24);
        List<byte[]> frames = new ArrayList<>();
        while (file.hasRemaining()) {
            byte[] frame = new byte[file.getInt(file.position() + 8)];
            file.position(file.position() + 16).get(frame);
            frames.add(frame);
        }
        return frames;
    }

    static byte[] withoutIpId(byte[] bytes) {
        Packet packet = new Packet();
        packet.parse(Frame.of(bytes));
        packet.seal(0, new Icrc());
        return packet.frame().toBytes();
    }

    /** With microsecond stamps, ten apart. */
    static byte[] pcap(ByteOrder order, int linkType, int snapBytes, List<byte[]> frames) {
        ByteBuffer file = ByteBuffer.allocate(24
                        + frames.stream().mapToInt(frame -> 16 + frame.length).sum())
                .order(order);
        file.putInt(0xA1B2C3D4)
                .putShort((short) 2)
                .putShort((short) 4)
                .putLong(0)
                .putInt(snapBytes)
                .putInt(linkType);
        for (int i = 0; i < frames.size(); i++) {
            int stored = Math.min(snapBytes, frames.get(i).length);
            file.putInt(1)
                    .putInt(10 * i)
                    .putInt(stored)
                    .putInt(frames.get(i).length)
                    .put(frames.get(i), 0, stored);
        }
        return Arrays.copyOf(file.array(), file.position());
    }

    public static byte[] pcap(List<byte[]> frames) {
        return pcap(LITTLE_ENDIAN, 1, 65_535, frames);
    }

    /** With nanosecond stamps, 10 us apart, and a block that says nothing. */
    static byte[] pcapng(ByteOrder order, List<byte[]> frames) {
        ByteBuffer file = ByteBuffer.allocate(1 << 20).order(order);
        file.putInt(0x0A0D0D0A)
                .putInt(28)
                .putInt(0x1A2B3C4D)
                .putShort((short) 1)
                .putShort((short) 0)
                .putLong(-1)
                .putInt(28);
        file.putInt(1).putInt(32).putShort((short) 1).putShort((short) 0).putInt(0);
        file.putShort((short) 9)
                .putShort((short) 1)
                .put(new byte[] {9, 0, 0, 0})
                .putInt(0)
                .putInt(32);
        file.putInt(4).putInt(16).putInt(0).putInt(16);
        for (int i = 0; i < frames.size(); i++) {
            byte[] padded = Arrays.copyOf(frames.get(i), frames.get(i).length + 3 & ~3);
            file.putInt(6).putInt(32 + padded.length).putInt(0).putInt(0).putInt(10_000 * i);
            file.putInt(frames.get(i).length)
                    .putInt(frames.get(i).length)
                    .put(padded)
                    .putInt(32 + padded.length);
        }
        return Arrays.copyOf(file.array(), file.position());
    }

    /** Small ones of several kinds. */
    public static List<byte[]> seeds() {
        List<byte[]> writes = framesOf(of(false, "drop,psn=1", "mark,psn=0"));
        List<byte[]> reads = framesOf(of(true, "drop,in,psn=1"));
        List<byte[]> shortOnes =
                writes.stream().filter(frame -> frame.length < 100).limit(8).toList();
        return List.of(
                pcap(LITTLE_ENDIAN, 1, 80, writes.subList(0, 20)),
                pcap(BIG_ENDIAN, 1, 80, reads.subList(0, 20)),
                pcap(List.of(writes.get(0))),
                pcap(
                        LITTLE_ENDIAN,
                        1,
                        150,
                        framesOf(selective(false, "drop,psn=17")).stream()
                                .filter(frame -> frame.length < 1000 || frame[BTH_OFFSET] == (byte) Jeth.BTH_OPCODE)
                                .limit(14)
                                .toList()),
                pcap(Stream.of(Tunnel.values())
                        .map(tunnel -> tunnel.around(shortOnes.get(0)))
                        .toList()),
                pcapng(LITTLE_ENDIAN, shortOnes),
                pcapng(BIG_ENDIAN, shortOnes));
    }
}
