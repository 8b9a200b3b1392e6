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
import org.jroce.core.wire.ExtensionOffer;
import org.jroce.core.wire.Ipv4;
import org.jroce.core.wire.Jeth;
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
            put(options >> 8, options);
        }

        byte[] bytes() {
            return bytes.toByteArray();
        }

        private Seed packet(int flags, Victim.Fields fields) {
            return packet(Step.PACKET, flags, fields);
        }

        private Seed packet(Step step, int flags, Victim.Fields fields) {
            put(step.ordinal(), flags, lane.ordinal(), fields.opcode().code(), fields.psn());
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

        private Seed offer(int wishes) {
            return put(Step.OFFER.ordinal(), 0, lane.ordinal(), -1, wishes);
        }

        /** Its RETH, if it has one, names four packets of memory. */
        private Seed numbered(Opcode opcode, int psn, int payloadBytes, int sequence, int jethFlags) {
            Victim.Fields fields = new Victim.Fields(opcode, psn, payloadBytes, Area.OPEN, 0, 4 * MTU, Syndrome.ACK);
            return packet(Step.NUMBERED, ReceiveTarget.MARKED, fields).jeth(sequence, jethFlags);
        }

        /** It counts as many packets as it expects, and one of them as marked. */
        private Seed feedback(int sequence, int jethFlags, int expected, int bitmap) {
            put(Step.FEEDBACK.ordinal(), 0, lane.ordinal(), 0, expected, 0, expected, 0, 1);
            return put(Long.BYTES, 0, 0, 0, 0, 0, 0, 0, bitmap).jeth(sequence, jethFlags);
        }

        /** A first attempt with one hop record, whose counts grow with the sequence number. */
        private Seed jeth(int sequence, int flags) {
            put(sequence >> 8, sequence, 0, flags, 1, 1);
            return put(0, 0, sequence, 0, 0, 0, sequence, 0, 0x04, 0x00, 0x6C, 0xC4);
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
        for (int algorithm = 0; algorithm <= Victim.ACK_DRIVEN.size(); algorithm++) {
            corpus.addSelectiveRepeat(algorithm % 2 == 0 ? FuzzedQp.RC_IPV4 : FuzzedQp.RC_IPV6_SHARED, algorithm);
            corpus.addAgreements(FuzzedQp.RC_IPV4, algorithm);
        }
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

    /** The victim's first work has the sequence numbers 0 and 1 for the SEND, 2 for the READ and 3 for the atomic. */
    private void addSelectiveRepeat(FuzzedQp lane, int algorithm) {
        int options = Victim.SELECTIVE | Victim.SPRAYED | Victim.AGREED | algorithm << Victim.ALGORITHM_SHIFT;
        int selective = Jeth.SELECTIVE;
        add("early-write-" + algorithm, lane, options, Counter.SR_RX_PLACED_EARLY)
                .numbered(Opcode.RC_WRITE_FIRST, 0, MTU, 0, selective)
                .numbered(Opcode.RC_WRITE_LAST, 3, MTU, 3, selective)
                .numbered(Opcode.RC_WRITE_MIDDLE, 2, MTU, 2, selective)
                .numbered(Opcode.RC_WRITE_MIDDLE, 1, MTU, 1, selective);
        add("early-response-" + algorithm, lane, options | Victim.TRACED, Counter.SR_RX_OUT_OF_ORDER)
                .feedback(1, selective, 2, 0)
                .numbered(Opcode.RC_ACKNOWLEDGE, 1, 0, 0, selective)
                .numbered(Opcode.RC_READ_RESPONSE_MIDDLE, 3, MTU, 2, selective)
                .numbered(Opcode.RC_READ_RESPONSE_FIRST, 2, MTU, 1, selective)
                .numbered(Opcode.RC_READ_RESPONSE_LAST, 4, 88, 3, selective);
        add("trimmed-" + algorithm, lane, options, Counter.SR_RX_TRIMMED)
                .numbered(Opcode.RC_SEND_ONLY, 0, 0, 0, selective | Jeth.TRIMMED)
                .numbered(Opcode.RC_READ_REQUEST, 0, 0, 0, selective)
                .numbered(Opcode.RC_READ_REQUEST, 0, 0, 0, selective);
        add("far-ahead-" + algorithm, lane, options, Counter.SR_RX_NO_ROOM)
                .numbered(Opcode.RC_SEND_ONLY, 0, 8, 1900, selective)
                .numbered(Opcode.RC_SEND_ONLY, 0, 8, 2100, selective);
        add("overtaken-" + algorithm, lane, options, Counter.SR_OVERTAKEN)
                .put(Step.TIME.ordinal(), 13)
                .feedback(1, selective | Jeth.MARKED, 0, 0b10)
                .put(Step.TIME.ordinal(), 15)
                .feedback(0, selective, 2, 0);
        add("trim-reported-" + algorithm, lane, options, Counter.SR_TRIMS_REPORTED)
                .feedback(0, selective | Jeth.TRIMMED, 0, 0);
    }

    private void addAgreements(FuzzedQp lane, int algorithm) {
        int options = algorithm << Victim.ALGORITHM_SHIFT;
        add("unagreed-" + algorithm, lane, options, Counter.RX_UNAGREED_EXTENSION)
                .feedback(0, 0, 1, 0)
                .numbered(Opcode.RC_SEND_ONLY, 0, 8, 0, Jeth.SELECTIVE);
        add("late-offer-" + algorithm, lane, options | Victim.SELECTIVE, Counter.EXT_RX_FEEDBACK)
                .packet("ACKNOWLEDGE", 1, 0)
                .offer(ExtensionOffer.SELECTIVE | ExtensionOffer.ANSWER)
                .numbered(Opcode.RC_READ_REQUEST, 0, 0, 0, Jeth.SELECTIVE)
                .put(Step.TIME.ordinal(), 13)
                .feedback(0, Jeth.SELECTIVE, 1, 0);
        Counter proof = algorithm == 0 ? Counter.EXT_TX_FEEDBACK : Counter.EXT_RX_FEEDBACK;
        add("feedback-only-" + algorithm, lane, options | Victim.AGREED, proof)
                .numbered(Opcode.RC_SEND_ONLY, 0, 8, 0, Jeth.NO_CNP)
                .put(Step.TIME.ordinal(), 13)
                .feedback(0, Jeth.MARKED, 1, 0)
                .put(Step.TIME.ordinal(), 13)
                .feedback(1, 0, 2, 0)
                .offer(ExtensionOffer.FEEDBACK);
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
