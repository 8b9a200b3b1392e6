package org.jroce.transport.fuzz;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jroce.core.observe.Counter;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Ipv4;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Service;
import org.jroce.core.wire.Syndrome;
import org.jroce.core.wire.Udp;
import org.jroce.transport.fuzz.ReceiveTarget.Step;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.Verb;

/** Where fuzzing starts: traffic of each kind on each QP, and requests that are one step from breaking a rule. */
public final class ReceiveSeeds {
    private static final int MTU = Victim.MTU;
    private static final int RKEY_INDEX = Ethernet.LENGTH + Ipv4.LENGTH + Udp.LENGTH + Bth.LENGTH + Long.BYTES;

    private final List<Seed> seeds = new ArrayList<>();

    /** An input, and a counter that it must move, which shows that it still means what it was written to. */
    static final class Seed {
        final Counter proof;
        private final String name;
        private final FuzzedQp lane;
        private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

        private Seed(String name, FuzzedQp lane, int options, Counter proof) {
            this.name = lane + "-" + name;
            this.lane = lane;
            this.proof = proof;
            put(options);
        }

        byte[] bytes() {
            return bytes.toByteArray();
        }

        private Seed packet(int flags, Victim.Fields fields) {
            put(Step.PACKET.ordinal(), flags, lane.ordinal(), fields.opcode().code(), fields.psn());
            put(fields.payloadBytes() >> 8, fields.payloadBytes(), fields.area().ordinal());
            put(fields.offset() >> 8, fields.offset(), (int) fields.length() >> 8, (int) fields.length());
            return put(fields.syndrome());
        }

        private Seed packet(String opcode, int psn, int payloadBytes) {
            return access(opcode, psn, payloadBytes, Area.OPEN, 0, 0);
        }

        private Seed access(String opcode, int psn, int payloadBytes, Area area, int offset, int length) {
            Opcode named = Opcode.valueOf(opcode.equals("CNP") ? opcode : lane.service + "_" + opcode);
            return packet(0, new Victim.Fields(named, psn, payloadBytes, area, offset, length, Syndrome.ACK));
        }

        private Seed nak(int psn, int syndrome) {
            return packet(0, new Victim.Fields(Opcode.RC_ACKNOWLEDGE, psn, 0, Area.OPEN, 0, 0, syndrome));
        }

        private Seed post(Verb verb, Area area, int length, int flags) {
            put(Step.POST.ordinal(), lane.ordinal(), verb.ordinal(), area.ordinal());
            return put(0, 0, length >> 8, length, flags);
        }

        private Seed put(int... values) {
            for (int value : values) {
                bytes.write(value);
            }
            return this;
        }

        @Override
        public String toString() {
            return name;
        }
    }

    private ReceiveSeeds() {}

    /** Writes the seeds into a directory. */
    public static void main(String[] arguments) throws IOException {
        for (Seed seed : all()) {
            Files.write(Path.of(arguments[0], "seed-" + seed), seed.bytes());
        }
    }

    static List<Seed> all() {
        ReceiveSeeds corpus = new ReceiveSeeds();
        for (FuzzedQp lane : FuzzedQp.EXPOSED) {
            corpus.addSends(lane);
            if (lane.service != Service.UD && lane != FuzzedQp.RC_NO_RIGHTS) {
                corpus.addWrites(lane);
            }
            if (lane.service == Service.RC && lane != FuzzedQp.RC_NO_RIGHTS) {
                corpus.addReadsAndAtomics(lane);
                corpus.addResponses(lane);
            }
        }
        corpus.addTrespasses();
        return corpus.seeds;
    }

    private void addSends(FuzzedQp lane) {
        Opcode send = Opcode.valueOf(lane.service + "_SEND_ONLY");
        Victim.Fields fields = new Victim.Fields(send, 0, 21, Area.OPEN, 0, 0, 0);
        add("send", lane, Victim.TRACED, Counter.RX_SEND_REQUESTS)
                .packet(ReceiveTarget.MARKED, fields)
                .packet("SEND_ONLY_IMMEDIATE", 1, 0);
        byte[] raw = new Victim(0, (byte) 0).frame(lane, fields, false, true);
        // The ICRC is spoilt, so this seed shows that the repair works.
        raw[raw.length - 1] ^= 1;
        add("raw", lane, 0, Counter.RX_SEND_REQUESTS)
                .put(Step.RAW.ordinal(), 0, 0, raw.length)
                .bytes
                .writeBytes(raw);
    }

    private void addWrites(FuzzedQp lane) {
        add("long-send", lane, 0, Counter.RX_SEND_REQUESTS)
                .packet("SEND_FIRST", 0, MTU)
                .packet("SEND_MIDDLE", 1, MTU)
                .packet("SEND_LAST", 2, 88);
        add("write", lane, 0, Counter.RX_WRITE_REQUESTS)
                .access("WRITE_FIRST", 0, MTU, Area.WRITE_ONLY, Area.BYTES - 2 * MTU - 5, 2 * MTU + 5)
                .packet("WRITE_MIDDLE", 1, MTU)
                .packet("WRITE_LAST_IMMEDIATE", 2, 5)
                .access("WRITE_ONLY", 3, 8, Area.OPEN, 0, 8);
        add("cnp", lane, Victim.PACED, Counter.RP_CNP_HANDLED)
                .put(Step.TIME.ordinal(), 16)
                .packet("CNP", 0, 0)
                .post(Verb.WRITE, Area.OPEN, 2000, PostRecord.FLAG_IMMEDIATE)
                .put(Step.TIME.ordinal(), 20);
    }

    private void addReadsAndAtomics(FuzzedQp lane) {
        add("read", lane, 0, Counter.RX_READ_REQUESTS)
                .access("READ_REQUEST", 0, 0, Area.READ_ONLY, Area.BYTES - 600, 600)
                .access("READ_REQUEST", 1, 0, Area.READ_ONLY, Area.BYTES - 600 + MTU, 600 - MTU);
        add("atomics", lane, 0, Counter.RX_ATOMIC_REQUESTS)
                .access("COMPARE_SWAP", 0, 0, Area.OPEN, Area.BYTES - 8, 5)
                .access("FETCH_ADD", 1, 0, Area.OPEN, 0, 5)
                .access("FETCH_ADD", 1, 0, Area.OPEN, 0, 5);
    }

    private void addResponses(FuzzedQp lane) {
        add("responses", lane, 0, Counter.RX_FETCH_RESPONSES)
                .packet("ACKNOWLEDGE", 1, 0)
                .packet("READ_RESPONSE_FIRST", 2, MTU)
                .packet("READ_RESPONSE_MIDDLE", 3, MTU)
                .packet("READ_RESPONSE_LAST", 4, 88)
                .packet("ATOMIC_ACKNOWLEDGE", 5, 0)
                .post(Verb.COMPARE_SWAP, Area.OPEN, 8, PostRecord.FLAG_FENCE)
                .packet("ATOMIC_ACKNOWLEDGE", 6, 0);
        add("naks", lane, Victim.SMALL_WINDOW, Counter.RNR_NAK_RETRY_ERR)
                .nak(0, Syndrome.rnrNak(1))
                .put(Step.TIME.ordinal(), 20)
                .nak(1, Syndrome.NAK_SEQUENCE_ERROR)
                .nak(1, Syndrome.NAK_REMOTE_ACCESS_ERROR)
                .put(Step.RECONNECT.ordinal(), lane.ordinal());
    }

    private void addTrespasses() {
        FuzzedQp lane = FuzzedQp.RC_IPV4;
        Counter refused = Counter.RESP_REMOTE_ACCESS_ERRORS;
        for (Area area : List.of(Area.READ_ONLY, Area.LOCAL_ONLY, Area.FOREIGN)) {
            add("write-" + area, lane, 0, refused).access("WRITE_ONLY", 0, 8, area, 0, 8);
        }
        for (Area area : List.of(Area.WRITE_ONLY, Area.LOCAL_ONLY, Area.FOREIGN)) {
            add("read-" + area, lane, 0, refused).access("READ_REQUEST", 0, 0, area, 0, 8);
            add("add-" + area, lane, 0, refused).access("FETCH_ADD", 0, 0, area, 0, 1);
        }
        Victim.Fields write = new Victim.Fields(Opcode.RC_WRITE_ONLY, 0, 8, Area.OPEN, 0, 8, 0);
        for (int i = 0; i < Integer.BYTES; i++) {
            add("wrong-key-" + i, lane, 0, refused)
                    .packet(ReceiveTarget.PATCHED, write)
                    .put(0, RKEY_INDEX + i, 1);
        }
        add("write-past-end", lane, 0, refused).access("WRITE_ONLY", 0, 8, Area.OPEN, Area.BYTES - 7, 8);
        add("read-past-end", lane, 0, refused).access("READ_REQUEST", 0, 0, Area.OPEN, Area.BYTES - 7, 8);
        add("closed-in-mid-write", lane, 0, refused)
                .access("WRITE_FIRST", 0, MTU, Area.CLOSING, 0, MTU + 1)
                .put(Step.DEREGISTER.ordinal())
                .packet("WRITE_LAST", 1, 1);
        add("closed-in-mid-read", lane, 0, refused)
                .put(Step.LINK.ordinal(), 1)
                .access("READ_REQUEST", 0, 0, Area.CLOSING, 0, 600)
                .put(Step.DEREGISTER.ordinal());
        add("write", FuzzedQp.RC_NO_RIGHTS, 0, Counter.TX_NAKS).access("WRITE_ONLY", 0, 8, Area.FOREIGN, 0, 8);
    }

    private Seed add(String name, FuzzedQp lane, int options, Counter proof) {
        Seed seed = new Seed(name, lane, options, proof);
        seeds.add(seed);
        return seed;
    }
}
