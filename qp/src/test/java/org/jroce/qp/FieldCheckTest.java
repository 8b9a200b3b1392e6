package org.jroce.qp;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import java.util.function.Consumer;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.wire.Envelope;
import org.jroce.core.wire.ExtensionOffer;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.core.wire.TrafficClass;
import org.junit.jupiter.api.Test;

/** The packets of jroce's extension are not taken for a peer's mistakes. */
class FieldCheckTest {
    private static final int MTU_BYTES = 256;
    private static final int FIRST_PSN = 100;
    private static final Gid PEER = Gid.ofIpv4(0xC612_0002);
    private static final OwnQp OWN = new OwnQp(
            Gid.ofIpv4(0xC612_0001),
            new MacAddress(1),
            Service.RC,
            MTU_BYTES,
            0x11,
            0,
            0,
            new OwnQp.OwnRegion(1, 0, 64));

    private final FieldCheck check =
            new FieldCheck(OWN, PEER, new QpNumbers(0x22, FIRST_PSN, null, null, null, null), 0, qpn -> false);

    private Optional<String> wrongField(Opcode opcode, int psn, int payloadBytes, Consumer<Packet> change) {
        Route route = Route.roceV2(new MacAddress(2), OWN.mac(), PEER, OWN.address());
        Frame frame = Frame.of(new byte[Frame.ROOM_BYTES]);
        Packet packet = new Packet()
                .layOut(frame, new Envelope(route, TrafficClass.ECT_0, 1), opcode, OWN.qpn(), psn, payloadBytes);
        change.accept(packet);
        packet.seal(0, new Icrc());
        return check.of(frame).map(WrongField::field);
    }

    @Test
    void anOfferIsNoResponseAndFeedbackIsNoWrongOpcode() {
        assertThat(wrongField(Opcode.RC_ACKNOWLEDGE, 7, 0, ack -> ExtensionOffer.write(ack, 0)))
                .isEmpty();
        assertThat(wrongField(Opcode.FEEDBACK, 0, 0, feedback -> feedback.extend(0, true)))
                .isEmpty();
        assertThat(check.lastResponse()).isEmpty();
    }

    @Test
    void onlySelectiveRepeatMayStartInTheMiddleOrBeTrimmed() {
        assertThat(wrongField(Opcode.RC_SEND_MIDDLE, FIRST_PSN + 1, MTU_BYTES, packet -> {}))
                .contains("first PSN");
        assertThat(wrongField(Opcode.RC_SEND_MIDDLE, FIRST_PSN + 1, MTU_BYTES, packet -> {
                    packet.extend(0, true).number(1, 0, Jeth.SELECTIVE);
                    packet.trim(new Icrc());
                }))
                .isEmpty();
    }
}
