package org.jroce.perf.jmh;

import java.nio.ByteBuffer;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.wire.Envelope;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Route;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** One WRITE Only packet. */
public class WireBenchmark extends Defaults {
    private final Frame frame = new Frame(ByteBuffer.allocateDirect(Frame.MAX_BYTES));
    private final Packet packet = new Packet();
    private final Icrc icrc = new Icrc();
    private final Envelope envelope = new Envelope(
            Route.roceV2(new MacAddress(1), new MacAddress(2), Gid.ofIpv4(0xC612_0001), Gid.ofIpv4(0xC612_0002)),
            0,
            50_000);

    @Param({"8", "4096"})
    public int payloadBytes;

    private int psn;

    @Setup
    public void buildOne() {
        buildHeaders().seal(0, icrc);
    }

    @Benchmark
    public Packet buildHeaders() {
        psn = Psn.next(psn);
        packet.layOut(frame, envelope, Opcode.RC_WRITE_ONLY, 0x12, psn, payloadBytes)
                .reth()
                .write(1L << 32, 7, payloadBytes);
        return packet;
    }

    @Benchmark
    public long parseHeaders() {
        return packet.parse(frame) == Packet.Shape.ROCE
                ? packet.psn() + packet.reth().virtualAddress()
                : -1;
    }

    @Benchmark
    public int icrc() {
        return icrc.compute(packet);
    }
}
