package org.jroce.perf.plan;

import java.nio.file.Path;
import java.util.List;

/** What this end's buffers hold, in a run that does not check them. */
public sealed interface Payload {
    Payload ARBITRARY = new Arbitrary();

    /** Bytes that look random, as perftest's do. */
    record Arbitrary() implements Payload {}

    /** As from a null memory region: what is sent or served is zeros, and what arrives is never read. */
    record Zeros() implements Payload {}

    /** Little-endian words of 32 bits, repeated. */
    record RepeatedWords(List<Integer> words) implements Payload {}

    /** The buffers lie in a file: first the one for our own requests, and then the one that the peer reaches. */
    record Mapped(Path file, long offsetBytes) implements Payload {}
}
