package org.jroce.transport.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.wire.Envelope;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Route;
import org.junit.jupiter.api.Test;

class FrameCopiesTest {
    @Test
    void stuckConnectionsTakeBoundedMemoryAndLeaveRoomForAnother() {
        Route route = Route.roceV2(new MacAddress(1), new MacAddress(2), Gid.ofIpv4(1), Gid.ofIpv4(2));
        Packet packet = new Packet()
                .layOut(Frame.of(new byte[Frame.ROOM_BYTES]), new Envelope(route, 0, 0), Opcode.RC_SEND_ONLY, 1, 0, 8);
        FrameCopies copies = new FrameCopies(false);
        int total = 0;
        for (int connection = 0; connection < 100; connection++) {
            for (int own = 0; copies.hasRoomForSent(own); own++, total++) {
                copies.copyOfSent(packet);
            }
        }
        assertThat(total).isBetween(16_384, 16_384 + 100);
        assertThat(copies.hasRoomForSent(0)).isTrue();
    }
}
