package org.jroce.verbs;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.function.UnaryOperator;

/** One end of a connection, with all that it needs. */
final class ConnectionEnd {
    final Device device;
    final ProtectionDomain domain;
    final CompletionQueue cq;
    final MemoryRegion region;
    final QueuePair qp;

    ConnectionEnd(Device device, UnaryOperator<QueuePairOptions.Builder> options) {
        this.device = device;
        domain = device.createProtectionDomain();
        cq = device.createCompletionQueue(8192);
        region = domain.allocate(1 << 16, Access.values());
        qp = domain.createQueuePair(options.apply(QueuePairOptions.builder(cq)).build());
    }

    static void connect(ConnectionEnd one, ConnectionEnd other) {
        one.qp.connect(other.qp.endpoint());
        other.qp.connect(one.qp.endpoint());
    }

    SendRequest writeTo(ConnectionEnd other) {
        return new SendRequest().write(other.region.address(), other.region.remoteKey());
    }

    Completion next() throws InterruptedException {
        Completion completion = new Completion();
        assertThat(cq.await(completion, Duration.ofSeconds(30)))
                .as("a completion")
                .isTrue();
        return completion;
    }

    void put(int offset, String text) {
        region.buffer().put(offset, text.getBytes(US_ASCII));
    }

    String text(int offset, int length) {
        return US_ASCII.decode(region.buffer(offset, length)).toString();
    }
}
