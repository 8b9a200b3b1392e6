package org.jroce.core.cm;

import org.jroce.core.wire.Bth;

/** Asks which UD QP serves a port. */
public record SidrReq(int senderId, long serviceId, PrivateData privateData) implements CmMessage {
    public static final int PRIVATE_DATA_BYTES = 216;

    static SidrReq read(MadBody body) {
        return new SidrReq(body.senderId(), body.u64(8), body.privateData(16));
    }

    @Override
    public void write(MadBody body) {
        body.ids(senderId, NO_ID)
                .bits(4, 0, 16, Bth.DEFAULT_PKEY)
                .u64(8, serviceId)
                .privateData(16, privateData);
    }

    @Override
    public String toString() {
        return "SIDR_REQ for " + ServiceId.describe(serviceId);
    }
}
