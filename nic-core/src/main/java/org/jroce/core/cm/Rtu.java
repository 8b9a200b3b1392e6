package org.jroce.core.cm;

/** "Ready to use": the answer to a {@link Rep}, and the end of the handshake. */
public record Rtu(int senderId, int receiverId) implements CmMessage {
    static final int ATTRIBUTE = 0x14;

    @Override
    public void write(Body body) {
        body.ids(senderId, receiverId);
    }

    @Override
    public int attribute() {
        return ATTRIBUTE;
    }

    @Override
    public String toString() {
        return "RTU";
    }
}
