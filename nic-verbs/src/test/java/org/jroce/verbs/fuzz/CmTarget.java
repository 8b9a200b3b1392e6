package org.jroce.verbs.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.agrona.CloseHelper;
import org.jroce.core.cm.Mad;
import org.jroce.core.units.Time;
import org.jroce.core.units.TimeoutCode;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Packet;
import org.jroce.transport.engine.Engine;
import org.jroce.verbs.CompletionQueue;
import org.jroce.verbs.ConnectOptions;
import org.jroce.verbs.Connection;
import org.jroce.verbs.ConnectionRequest;
import org.jroce.verbs.ConnectionState;
import org.jroce.verbs.Device;
import org.jroce.verbs.Listener;
import org.jroce.verbs.ProtectionDomain;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.QueuePairOptions;
import org.jroce.verbs.QueuePairState;
import org.jroce.verbs.SendRequest;
import org.jroce.verbs.Transport;
import org.jroce.verbs.VirtualPair;

/**
 * For Jazzer: two devices use RDMA CM as the input says, and it also loses their messages and sends changed copies. No
 * call may throw but for a stated misuse, and afterwards the devices must come to rest, keep nothing, and connect
 * again.
 */
public final class CmTarget {
    /** What the next byte of the input can mean. Each is followed by a byte that chooses a side and a QP. */
    enum Step {
        CONNECT,
        ACCEPT,
        REJECT,
        DISCONNECT,
        RESET,
        WAIT,
        LOSE,
        REPLAY,
        CHANGE,
        LISTEN,
        SEND
    }

    static final int PORT = 7471;
    private static final List<Transport> TRANSPORTS = List.of(Transport.RC, Transport.RC, Transport.UC, Transport.UD);
    private static final int MAX_STEPS = 200;

    /** A changed MRA or REQ can ask for the longest timeout there is, once for each of the retries. */
    private static final long REST_NS = 40 * TimeoutCode.toNs(31);

    private final VirtualPair pair = new VirtualPair(1, false, options -> options, options -> options);
    private final List<End> ends = pair.devices.stream().map(End::new).toList();
    private final List<byte[]> messages = new ArrayList<>();
    private final ByteBuffer input;
    private int toLose;

    private static final class End {
        final Device device;
        final ProtectionDomain domain;
        final CompletionQueue cq;
        final List<QueuePair> qps;
        final Connection[] connections = new Connection[TRANSPORTS.size()];
        List<Listener> listeners = List.of();

        End(Device device) {
            this.device = device;
            this.domain = device.createProtectionDomain();
            this.cq = device.createCompletionQueue(MAX_STEPS);
            this.qps = TRANSPORTS.stream().map(this::newQp).toList();
            toggleListeners();
        }

        QueuePair newQp(Transport transport) {
            return domain.createQueuePair(QueuePairOptions.builder(cq)
                    .transport(transport)
                    .sendDepth(4)
                    .receiveDepth(1)
                    .build());
        }

        void toggleListeners() {
            CloseHelper.closeAll(listeners);
            listeners = listeners.isEmpty() ? List.of(device.listen(PORT), device.listenForDatagrams(PORT)) : List.of();
        }

        InetSocketAddress address() {
            return new InetSocketAddress(device.addresses().get(0), PORT);
        }
    }

    private CmTarget(byte[] bytes) {
        input = ByteBuffer.wrap(bytes);
        pair.links.forEach(link -> link.filter = sent -> {
            byte[] frame = sent.toBytes();
            if (parse(frame).bth().destinationQp() == Mad.QPN) {
                messages.add(frame);
            }
            return toLose-- <= 0;
        });
    }

    public static void fuzzerTestOneInput(byte[] bytes) throws InterruptedException {
        play(bytes);
    }

    /** Returns the names of the messages that the input led to. */
    static List<String> play(byte[] bytes) throws InterruptedException {
        CmTarget target = new CmTarget(bytes);
        for (int i = 0; i < MAX_STEPS && target.input.hasRemaining(); i++) {
            target.take(Step.values()[target.next() % Step.values().length], target.next());
            target.runFor(20 * Time.MICROSECOND_NS);
        }
        List<String> names = target.messages.stream()
                .map(frame -> Mad.parse(parse(frame).copyOfPayload())
                        .message()
                        .getClass()
                        .getSimpleName())
                .toList();
        target.checkTheEnd();
        return names;
    }

    private void take(Step step, int choice) throws InterruptedException {
        End end = ends.get(choice & 1);
        int index = (choice >> 1) % TRANSPORTS.size();
        QueuePair qp = end.qps.get(index);
        boolean isFree = TRANSPORTS.get(index) == Transport.UD
                || (qp.state().compareTo(QueuePairState.INIT) <= 0
                        && (end.connections[index] == null
                                || end.connections[index].state() != ConnectionState.CONNECTING));
        switch (step) {
            case CONNECT -> {
                if (isFree) {
                    end.connections[index] = qp.connect(
                            ends.get(~choice & 1).address(),
                            ConnectOptions.builder().cmRetries(3).build());
                }
            }
            case ACCEPT, REJECT -> decide(end, index, step == Step.ACCEPT && isFree);
            case DISCONNECT -> {
                if (end.connections[index] != null && end.connections[index].state() == ConnectionState.ESTABLISHED) {
                    end.connections[index].disconnect();
                }
            }
            case RESET -> {
                qp.reset();
                end.connections[index] = null;
            }
            case WAIT -> runFor(Time.MILLISECOND_NS << (choice & 15));
            case LOSE -> toLose = choice & 7;
            case REPLAY, CHANGE -> sendAgain(choice, step == Step.CHANGE);
            case LISTEN -> end.toggleListeners();
            case SEND -> {
                if (TRANSPORTS.get(index) != Transport.UD && qp.state() == QueuePairState.RTS && qp.sendRoom() > 0) {
                    qp.post(new SendRequest().write(0, 0));
                }
            }
        }
    }

    private void decide(End end, int index, boolean accept) throws InterruptedException {
        if (end.listeners.isEmpty()) {
            return;
        }
        Listener listener = end.listeners.get(TRANSPORTS.get(index) == Transport.UD ? 1 : 0);
        try (ConnectionRequest request = listener.await(Duration.ZERO).orElse(null)) {
            if (request != null && accept && request.transport() == TRANSPORTS.get(index)) {
                end.connections[index] = request.accept(end.qps.get(index));
            }
        }
    }

    /** The ICRC is repaired, and the copy goes to whom the message was for. */
    private void sendAgain(int age, boolean change) {
        if (messages.isEmpty()) {
            return;
        }
        Packet packet = parse(messages.get(messages.size() - 1 - age % messages.size()));
        for (int changes = change ? 1 + next() % 4 : 0; changes > 0; changes--) {
            packet.frame().bytes().putByte(packet.payloadOffset() + next(), (byte) next());
        }
        packet.seal(0, new Icrc());
        int side = packet.destination()
                        .toInetAddress()
                        .equals(ends.get(0).address().getAddress())
                ? 0
                : 1;
        pair.links.get(side).inject(packet.frame().toBytes(), pair.nowNs);
    }

    private void checkTheEnd() throws InterruptedException {
        toLose = 0;
        for (End end : ends) {
            CloseHelper.closeAll(end.qps);
            CloseHelper.closeAll(end.listeners);
        }
        runFor(REST_NS);
        for (End end : ends) {
            Engine engine = VirtualPair.engineOf(end.device);
            assertThat(engine.connectionManager().isEmpty())
                    .as("RDMA CM has forgotten all")
                    .isTrue();
            assertThat(engine.nextDeadlineNs()).as("the next deadline").isEqualTo(Time.NEVER);
        }
        Listener listener = ends.get(1).device.listen(PORT);
        Connection fresh = ends.get(0).newQp(Transport.RC).connect(ends.get(1).address());
        runFor(Time.MILLISECOND_NS);
        listener.await(Duration.ZERO).orElseThrow().accept(ends.get(1).newQp(Transport.RC));
        runFor(Time.MILLISECOND_NS);
        assertThat(fresh.state()).isEqualTo(ConnectionState.ESTABLISHED);
    }

    private void runFor(long ns) {
        pair.runUntil(() -> false, ns);
    }

    /** Zeros follow the end, so that every input means something. */
    private int next() {
        return input.hasRemaining() ? Byte.toUnsignedInt(input.get()) : 0;
    }

    private static Packet parse(byte[] frame) {
        Packet packet = new Packet();
        packet.parse(Frame.of(frame));
        return packet;
    }
}
