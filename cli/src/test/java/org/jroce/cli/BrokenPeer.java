package org.jroce.cli;

import static java.nio.ByteOrder.BIG_ENDIAN;

import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.jroce.check.Testbed;
import org.jroce.core.link.ForwardingLink;
import org.jroce.core.link.Link;
import org.jroce.core.wire.Envelope;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.run.Generator;
import org.jroce.report.Console;
import org.jroce.report.PacketLine;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.Threading;
import org.jroce.verbs.internal.Devices;
import org.jroce.verbs.internal.device.MemoryPort;
import org.jroce.verbs.internal.device.Port;
import org.jroce.verbs.internal.device.Wiring;

/** jroce's own perftest in memory, behind a link that can change what it hears and says on the check's QP. */
final class BrokenPeer implements Testbed {
    private static final int CHECKED_QPN = 1 << 16;
    private static final int TESTERS_FIRST_PSN = Psn.MAX - 1;

    private Consumer<Passing> hears = Passing::pass;
    private Consumer<Passing> says = Passing::pass;
    private List<Port> ports;

    /** One packet, which goes on only if it is passed. */
    static final class Passing {
        final Packet packet = new Packet();

        /** Counted from the first of its kind, as is the PSN. */
        int number;

        private int firstPsn;
        private Consumer<Frame> onward;
        private Consumer<Frame> back;

        boolean is(String start) {
            return PacketLine.describe(packet, psn()).startsWith(start);
        }

        int psn() {
            return Psn.distance(firstPsn, packet.psn());
        }

        Passing psn(int relative) {
            int at = packet.payloadOffset() - packet.opcode().headersLength() + 8;
            int word = packet.frame().bytes().getInt(at, BIG_ENDIAN) & ~Psn.MAX;
            packet.frame().bytes().putInt(at, word | Psn.add(firstPsn, relative), BIG_ENDIAN);
            return resealed();
        }

        Passing edit(Consumer<Packet> change) {
            change.accept(packet);
            return resealed();
        }

        Passing resealed() {
            packet.seal(packet.ipv4().id(), new Icrc());
            return this;
        }

        void pass() {
            onward.accept(packet.frame());
        }

        void answer(int syndrome) {
            Frame frame = Frame.of(new byte[Frame.MAX_BYTES]);
            Packet answer = new Packet()
                    .layOut(
                            frame,
                            new Envelope(packet.routeBack(), 0, 1),
                            Opcode.RC_ACKNOWLEDGE,
                            CHECKED_QPN,
                            packet.psn(),
                            0);
            answer.aeth().write(syndrome, 0);
            answer.seal(0, new Icrc());
            back.accept(frame);
        }
    }

    /** Only for the packets whose lines start so. */
    BrokenPeer hears(String start, Consumer<Passing> change) {
        hears = only(start, change);
        return this;
    }

    BrokenPeer says(String start, Consumer<Passing> change) {
        says = only(start, change);
        return this;
    }

    private static Consumer<Passing> only(String start, Consumer<Passing> change) {
        int[] seen = {0};
        return passing -> {
            if (passing.is(start)) {
                passing.number = seen[0]++;
                change.accept(passing);
            } else {
                passing.pass();
            }
        };
    }

    private final class Meddler extends ForwardingLink {
        private final Link inner;
        private final Deque<Frame> leaving = new ArrayDeque<>();
        private Integer ownQpn;
        private Integer ownFirstPsn;

        Meddler(Link inner) {
            super(inner);
            this.inner = inner;
        }

        @Override
        public int receive(Consumer<Frame> handler, int maxFrames) {
            return super.receive(
                    frame -> {
                        Passing passing = passing(frame, handler, leaving::add);
                        ownQpn = ownQpn == null ? passing.packet.bth().destinationQp() : ownQpn;
                        boolean isResponse = passing.packet.opcode().operation().isResponse();
                        passing.firstPsn = isResponse && ownFirstPsn != null ? ownFirstPsn : TESTERS_FIRST_PSN;
                        (passing.packet.bth().destinationQp() == ownQpn ? hears : (Consumer<Passing>) Passing::pass)
                                .accept(passing);
                    },
                    maxFrames);
        }

        @Override
        public void commit(Frame frame) {
            Passing passing = passing(frame, changed -> leaving.add(Frame.of(changed.toBytes())), null);
            if (passing.packet.bth().destinationQp() != CHECKED_QPN) {
                passing.pass();
                return;
            }
            ownFirstPsn = ownFirstPsn == null ? passing.packet.psn() : ownFirstPsn;
            passing.firstPsn = passing.packet.opcode().operation().isResponse() ? TESTERS_FIRST_PSN : ownFirstPsn;
            says.accept(passing);
        }

        @Override
        public boolean flush(long nowNs) {
            while (!leaving.isEmpty() && inner.trySend(leaving.getFirst())) {
                leaving.removeFirst();
            }
            return super.flush(nowNs) && leaving.isEmpty();
        }

        private Passing passing(Frame frame, Consumer<Frame> onward, Consumer<Frame> back) {
            Passing passing = new Passing();
            passing.packet.parse(Frame.of(frame.toBytes()));
            passing.onward = onward;
            passing.back = back;
            return passing;
        }
    }

    @Override
    public Port port() {
        ports = MemoryPort.pair();
        return ports.get(0);
    }

    @Override
    public InetAddress peer() {
        return ports.get(1).gids().get(0).toInetAddress();
    }

    @Override
    public InetAddress peerForHandshake() {
        return InetAddress.getLoopbackAddress();
    }

    @Override
    public InetAddress ownForHandshake() {
        return InetAddress.getLoopbackAddress();
    }

    @Override
    public PeerProgram start(List<String> arguments) {
        Plan plan = TwoEnds.planOf(String.join(" ", arguments));
        Port port = ports.get(1);
        DeviceOptions options = DeviceOptions.builder()
                .threading(Threading.CALLER)
                .pathMtu(1024)
                .build();
        FutureTask<Void> task = new FutureTask<>(() -> {
            new Generator(
                            plan,
                            (engine, mtu) ->
                                    Devices.open(port, options, Wiring.real().wrapping(Meddler::new)),
                            Console.silent())
                    .run();
            return null;
        });
        new Thread(task, "broken-peer").start();
        return new PeerProgram() {
            @Override
            public boolean hasEnded() {
                return task.isDone();
            }

            @Override
            public String output() {
                return "";
            }

            @Override
            public void close() {
                task.cancel(true);
            }
        };
    }
}
