package org.jroce.run;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.agrona.BitUtil;
import org.agrona.CloseHelper;
import org.agrona.concurrent.UnsafeBuffer;
import org.jroce.core.address.Gid;
import org.jroce.core.cm.PrivateData;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Struct;
import org.jroce.linux.unix.Caller;

/**
 * A control call or its reply: a fixed number of 64-bit words, written and read in order. The first is the
 * {@link Call}, or in a reply 0 or an errno.
 */
final class Message {
    static final int BYTES = 640;

    private final UnsafeBuffer words = new UnsafeBuffer(new byte[BYTES]);
    private final List<Descriptor> descriptors = new ArrayList<>();
    private final List<Descriptor> givenAway = new ArrayList<>();
    private int cursor;

    static Message copyOf(Struct received) {
        Message message = new Message();
        message.words.putBytes(0, received, 0, BYTES);
        return message;
    }

    long nextLong() {
        return words.getLong(advance(Long.BYTES));
    }

    int nextInt() {
        return (int) nextLong();
    }

    boolean nextBoolean() {
        return nextLong() != 0;
    }

    /** A value from 0 up to a limit. The name is the one that the program knows it by. */
    int nextUpTo(String name, int max) {
        return ErrnoException.upTo(name, nextLong(), max);
    }

    Gid nextGid() {
        return Gid.of(nextBytes(Gid.LENGTH));
    }

    PrivateData nextData() {
        return PrivateData.of(nextBytes(nextUpTo("private_data_len", 255)));
    }

    private byte[] nextBytes(int length) {
        byte[] bytes = new byte[length];
        words.getBytes(advance(length), bytes);
        return bytes;
    }

    Message put(long... values) {
        for (long value : values) {
            words.putLong(advance(Long.BYTES), value);
        }
        return this;
    }

    Message put(Gid gid) {
        return putBytes(gid.toBytes());
    }

    Message put(PrivateData data) {
        return put(data.toBytes().length).putBytes(data.toBytes());
    }

    Message put(Message rest) {
        return putBytes(Arrays.copyOf(rest.words.byteArray(), rest.cursor));
    }

    private Message putBytes(byte[] bytes) {
        words.putBytes(advance(bytes.length), bytes);
        return this;
    }

    /** The program gets a copy. */
    Message share(Descriptor descriptor) {
        descriptors.add(descriptor);
        return this;
    }

    /** The program gets the only copy. */
    Message giveAway(Descriptor descriptor) {
        givenAway.add(descriptor);
        return share(descriptor);
    }

    /** False if the program has gone. */
    boolean sendTo(Caller caller, Struct scratch) {
        scratch.putBytes(0, words, 0, BYTES);
        boolean sent = caller.send(scratch, descriptors);
        CloseHelper.closeAll(givenAway);
        return sent;
    }

    private int advance(int length) {
        int index = cursor;
        cursor += BitUtil.align(length, Long.BYTES);
        return index;
    }
}
