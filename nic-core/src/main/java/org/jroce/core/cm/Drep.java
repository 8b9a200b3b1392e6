package org.jroce.core.cm;

/** The answer to a {@link Dreq}. */
public record Drep(int senderId, int receiverId) implements CmMessage {

    @Override
    public void write(MadBody body) {
        body.ids(senderId, receiverId);
    }

    @Override
    public String toString() {
        return "DREP";
    }
}
