package org.jroce.core.cm;

/** The answer to a {@link Dreq}. */
public record Drep(int senderId, int receiverId) implements CmMessage {
    static final int ATTRIBUTE = 0x16;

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
        return "DREP";
    }
}
