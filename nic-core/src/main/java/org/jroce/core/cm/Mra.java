package org.jroce.core.cm;

import org.jroce.core.units.TimeoutCode;
import org.jroce.core.units.Units;

/** "Message receipt acknowledged": the message has arrived, and its answer may take as long as this says. */
public record Mra(int senderId, int receiverId, Subject subject, int serviceTimeoutCode) implements CmMessage {

    static Mra read(MadBody body) {
        return new Mra(body.senderId(), body.receiverId(), Subject.of(body.bits(8, 0, 2)), body.bits(9, 0, 5));
    }

    @Override
    public void write(MadBody body) {
        body.ids(senderId, receiverId).bits(8, 0, 2, subject.code()).bits(9, 0, 5, serviceTimeoutCode);
    }

    @Override
    public String toString() {
        return "MRA of the " + subject + ", wait " + Units.formatTime(TimeoutCode.toNs(serviceTimeoutCode));
    }
}
