package org.jroce.transport.qp;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.observe.Counter;
import org.jroce.core.wire.Framing;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Vlan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FramingTest {
    private static final Route IPV6 = Route.roceV2(
            new MacAddress(1), new MacAddress(2), new Gid(0x2001_0DB8L << 32, 1), new Gid(0x2001_0DB8L << 32, 2));

    @ParameterizedTest
    @CsvSource({"ROCE_V2_IPV6,82,true", "ROCE_V1,74,false"})
    void aConnectionSpeaksItsOwnFramingAndNoOther(Framing framing, int ackBytes, boolean hasCnps) {
        Bench nic = new Bench(setup -> setup.route = IPV6.framedAs(framing, 64, null));
        Framing other = framing == Framing.ROCE_V1 ? Framing.ROCE_V2_IPV6 : Framing.ROCE_V1;
        nic.inject(nic.build(
                "WRITE_ONLY 0 8B AckReq", IPV6.framedAs(other, 64, null).reversed(), packet -> {}));
        assertThat(nic.count(Counter.RX_WRONG_ADDRESS)).isOne();

        nic.inject("WRITE_ONLY 0 8B AckReq CE");
        List<Packet> sent = nic.takeSent();
        assertThat(sent)
                .hasSize(hasCnps ? 2 : 1)
                .allMatch(packet -> packet.arrivedBy(nic.connection().route().reversed()));
        assertThat(sent.get(sent.size() - 1).frame().wireLength()).isEqualTo(ackBytes);
    }

    @Test
    void aTaggedConnectionSendsItsPriorityAndCnpsInTheirOwn() {
        Bench nic = new Bench(setup -> setup.route = tagged(new Vlan(5, 3)));
        nic.inject("WRITE_ONLY 0 8B AckReq CE");
        assertThat(nic.takeSent())
                .map(packet ->
                        packet.ethernet().vlanId() + "/" + packet.ethernet().vlanPriority())
                .containsExactly("5/6", "5/3");
    }

    @ParameterizedTest
    @CsvSource({"5,5,1", "5,6,0", "5,0,0", "-1,5,0", "-1,0,1"})
    void onlyTheVlanIdMustMatchAndIdZeroIsNoVlan(int ours, int theirs, int acks) {
        Bench nic = new Bench(setup -> setup.route = tagged(ours < 0 ? null : new Vlan(ours, 3)));
        nic.inject(
                nic.build("WRITE_ONLY 0 8B AckReq", tagged(new Vlan(theirs, 1)).reversed(), packet -> {}));
        assertThat(nic.takeSent()).hasSize(acks);
    }

    private static Route tagged(Vlan vlan) {
        return Bench.ROUTE.framedAs(Framing.ROCE_V2_IPV4, 64, vlan);
    }
}
