package org.jroce.cli.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.core.wire.Operation;
import org.jroce.verbs.CompletionKind;
import org.jroce.verbs.CompletionStatus;
import org.jroce.verbs.Endpoint;

/** libibverbs on Soft-RoCE, through {@code tools/verbs-peer.c}. */
final class GuestEnd implements End {
    private static final Path BINARY = Jroce.ROOT.resolve("cli/target/verbs-peer");
    private static final Map<Integer, CompletionKind> KIND_BY_WC_OPCODE = Map.of(
            0, CompletionKind.SEND,
            1, CompletionKind.WRITE,
            128, CompletionKind.RECEIVE,
            129, CompletionKind.RECEIVE_WRITE);

    private static boolean compiled;

    private final Program peer;
    private final InetAddress address = new InetSocketAddress(SoftRoce.GUEST, 0).getAddress();
    private int firstPsn;

    GuestEnd(SoftRoce guest) {
        compileOnce();
        peer = guest.start(SoftRoce.pathInGuest(BINARY) + " rxe0 " + SoftRoce.GUEST);
    }

    private static void compileOnce() {
        if (!compiled) {
            Needs.programs("cc");
            Needs.toSucceed("libibverbs-dev", Program.words("cc -E -x c -include infiniband/verbs.h /dev/null"));
            Program.run("cc", "-O2", "-o", BINARY, Jroce.ROOT.resolve("tools/verbs-peer.c"), "-libverbs")
                    .succeeded();
            compiled = true;
        }
    }

    @Override
    public Endpoint createQueuePair(int firstPsn) {
        this.firstPsn = firstPsn;
        return new Endpoint(address, (int) numbers("create")[0], firstPsn);
    }

    @Override
    public void connect(Endpoint other, int pathMtuBytes, int rnrRetries) {
        ask(
                "connect",
                other.address().getHostAddress(),
                other.queuePairNumber(),
                other.firstPsn(),
                firstPsn,
                pathMtuBytes,
                ACK_TIMEOUT_CODE,
                rnrRetries);
    }

    @Override
    public Remote memory() {
        long[] answer = numbers("memory");
        return new Remote(answer[0], (int) answer[1]);
    }

    @Override
    public void fill(Range range, int seed) {
        ask("fill", range.offset(), range.bytes(), seed);
    }

    @Override
    public byte[] read(Range range) {
        return HexFormat.of().parseHex(ask("dump", range.offset(), range.bytes()));
    }

    @Override
    public void postReceive(long id, Range range) {
        ask("receive", id, range.offset(), range.bytes());
    }

    @Override
    public void post(Operation operation, long id, Range range, Remote target, int immediate) {
        String name = operation.name().toLowerCase(Locale.ROOT);
        ask("post", name, id, range.offset(), range.bytes(), target.address(), target.key(), immediate);
    }

    @Override
    public Done awaitCompletion() {
        long[] wc = numbers("poll", Wait.PATIENCE.toSeconds() / 2);
        CompletionStatus status = Stream.of(CompletionStatus.values())
                .filter(candidate -> candidate.code() == wc[1])
                .findFirst()
                .orElseThrow(() -> new AssertionError("the guest completed with status " + wc[1]));
        OptionalInt immediate = wc[4] == 0 ? OptionalInt.empty() : OptionalInt.of((int) wc[5]);
        return new Done(wc[0], status, KIND_BY_WC_OPCODE.get((int) wc[2]), (int) wc[3], immediate);
    }

    private long[] numbers(Object... command) {
        return Stream.of(ask(command).split(" ")).mapToLong(Long::parseLong).toArray();
    }

    private String ask(Object... words) {
        String command = Stream.of(words).map(String::valueOf).collect(Collectors.joining(" "));
        String answer = peer.ask(command);
        assertThat(answer).as("the answer to '%s'", command).startsWith("ok");
        return answer.substring("ok".length()).strip();
    }

    @Override
    public void close() {
        try (peer) {
            peer.hangUp().await();
        }
    }
}
