package org.jroce.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.util.List;
import org.junit.jupiter.api.Test;

class MulticastTest {
    private static final int QKEY = 5;

    @Test
    void eachAttachedQpGetsACopyAndNoOtherDoes() throws Exception {
        InetAddress group = InetAddress.getByName("239.1.2.3");
        try (MemoryNetwork network = MemoryNetwork.open()) {
            ConnectionEnd sender = datagramEnd(network.addDevice());
            ConnectionEnd first = datagramEnd(network.addDevice());
            ConnectionEnd sameDevice = datagramEnd(first.device);
            ConnectionEnd elsewhere = datagramEnd(network.addDevice());
            ConnectionEnd left = datagramEnd(first.device);
            List.of(first, first, left, sameDevice, elsewhere).forEach(end -> end.qp.attach(group));
            left.qp.detach(group);
            left.qp.attach(InetAddress.getByName("239.129.2.3")); // It has the same MAC address.
            sender.put(0, "to all");

            sender.qp.post(new SendRequest()
                    .sendTo(sender.domain.createAddressHandle(group), SendRequest.MULTICAST, QKEY)
                    .buffer(sender.region, 0, 6));

            for (ConnectionEnd end : List.of(first, sameDevice, elsewhere)) {
                assertThat(end.next().sourceQueuePairNumber())
                        .isEqualTo(sender.qp.endpoint().queuePairNumber());
                assertThat(end.text(40, 6)).isEqualTo("to all");
            }
            assertThat(List.of(first, left).stream()
                            .map(end -> end.qp.counters().get("rx_packets")))
                    .containsExactly(1L, 0L);
            assertThatThrownBy(() -> left.qp.detach(group)).hasMessageContaining("not attached");
            assertThatThrownBy(() -> left.qp.attach(sender.qp.endpoint().address()))
                    .hasMessageContaining("not a multicast address");
        }
    }

    private static ConnectionEnd datagramEnd(Device device) {
        ConnectionEnd end = new ConnectionEnd(device, qp -> qp.transport(Transport.UD));
        end.qp.bind(QKEY);
        end.qp.post(new ReceiveRequest().buffer(end.region), new ReceiveRequest().buffer(end.region));
        return end;
    }
}
