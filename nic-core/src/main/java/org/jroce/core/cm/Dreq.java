package org.jroce.core.cm;

/** The request to disconnect. */
public record Dreq(int senderId, int receiverId, int receiverQpn) implements CmMessage {

    static Dreq read(MadBody body) {
        return new Dreq(body.senderId(), body.receiverId(), body.bits(8, 0, 24));
    }

    @Override
    public void write(MadBody body) {
        body.ids(senderId, receiverId).bits(8, 0, 24, receiverQpn);
    }

    @Override
    public String toString() {
        return String.format("DREQ for QP 0x%06x", receiverQpn);
    }
}
