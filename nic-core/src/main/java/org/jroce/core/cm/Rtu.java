package org.jroce.core.cm;

/** "Ready to use": the answer to a {@link Rep}, and the end of the handshake. */
public record Rtu(int senderId, int receiverId) implements CmMessage {

    @Override
    public void write(MadBody body) {
        body.ids(senderId, receiverId);
    }

    @Override
    public String toString() {
        return "RTU";
    }
}
