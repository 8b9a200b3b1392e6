package org.jroce.cli.wire;

import java.util.OptionalInt;
import java.util.concurrent.Executors;
import org.agrona.CloseHelper;
import org.jroce.core.wire.Operation;
import org.jroce.verbs.Access;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionQueue;
import org.jroce.verbs.ConnectOptions;
import org.jroce.verbs.Device;
import org.jroce.verbs.Endpoint;
import org.jroce.verbs.MemoryRegion;
import org.jroce.verbs.ProtectionDomain;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.QueuePairOptions;
import org.jroce.verbs.ReceiveRequest;
import org.jroce.verbs.SendRequest;

/** jroce in this JVM, through its public API alone, on the wire0 of a namespace. */
final class JroceEnd implements End {
    private static final int DEPTH = 256;

    private final Namespace host;
    private final Device device;
    private final ProtectionDomain domain;
    private final MemoryRegion region;
    private final CompletionQueue completions;
    private QueuePair qp;

    JroceEnd(Namespace host) {
        this.host = host;
        this.device = host.call(() -> Device.open("wire0"));
        this.domain = device.createProtectionDomain();
        this.region = domain.allocate(MEMORY_BYTES, Access.REMOTE_WRITE);
        this.completions = device.createCompletionQueue(2 * DEPTH);
    }

    long counter(String name) {
        return device.counters().get(name);
    }

    @Override
    public Endpoint createQueuePair(int firstPsn) {
        CloseHelper.close(qp);
        qp = domain.createQueuePair(QueuePairOptions.builder(completions)
                .sendDepth(DEPTH)
                .receiveDepth(DEPTH)
                .firstPsn(firstPsn)
                .build());
        return qp.endpoint();
    }

    @Override
    public void connect(Endpoint peer, int pathMtuBytes, int rnrRetries) {
        ConnectOptions options = ConnectOptions.builder()
                .pathMtu(pathMtuBytes)
                .ackTimeout(ACK_TIMEOUT_CODE)
                .rnrRetries(rnrRetries)
                .build();
        // Connecting asks the kernel for the route.
        host.call(Executors.callable(() -> qp.connect(peer, options)));
    }

    @Override
    public Remote memory() {
        return new Remote(region.address(), region.remoteKey());
    }

    @Override
    public void fill(Range range, int seed) {
        region.buffer().put(range.offset(), End.pattern(range.bytes(), seed));
    }

    @Override
    public byte[] read(Range range) {
        byte[] bytes = new byte[range.bytes()];
        region.buffer().get(range.offset(), bytes);
        return bytes;
    }

    @Override
    public void postReceive(long id, Range range) {
        qp.post(new ReceiveRequest()
                .buffer(region, range.offset(), range.bytes())
                .id(id));
    }

    @Override
    public void post(Operation operation, long id, Range range, Remote target, int immediate) {
        SendRequest request = switch (operation) {
            case WRITE, WRITE_IMMEDIATE -> new SendRequest().write(target.address(), target.key());
            case SEND, SEND_IMMEDIATE -> new SendRequest().send();
        };
        if (operation.hasImmediate) {
            request.immediate(immediate);
        }
        qp.post(request.buffer(region, range.offset(), range.bytes()).id(id));
    }

    @Override
    public Done awaitCompletion() {
        Completion done = new Completion();
        Wait.until(() -> "a completion; " + device.counters(), () -> completions.poll(done));
        OptionalInt immediate = done.hasImmediate() ? OptionalInt.of(done.immediate()) : OptionalInt.empty();
        return new Done(done.id(), done.status(), done.kind(), done.length(), immediate);
    }

    @Override
    public void close() {
        device.close();
    }
}
