package org.jroce.core.cm;

/** The request to disconnect. */
public record Dreq(int senderId, int receiverId, int receiverQpn) implements CmMessage {
    static final int ATTRIBUTE = 0x15;

    static Dreq read(Body body) {
        return new Dreq(body.senderId(), body.receiverId(), body.bits(8, 0, 24));
    }

    @Override
    public void write(Body body) {
        body.ids(senderId, receiverId).bits(8, 0, 24, receiverQpn);
    }

    @Override
    public int attribute() {
        return ATTRIBUTE;
    }

    @Override
    public String toString() {
        return String.format("DREQ for QP 0x%06x", receiverQpn);
    }
}
