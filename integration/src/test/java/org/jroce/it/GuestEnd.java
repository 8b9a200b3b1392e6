package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.verbs.CompletionKind;
import org.jroce.verbs.CompletionStatus;
import org.jroce.verbs.Endpoint;
import org.jroce.verbs.Transport;

/** libibverbs on Soft-RoCE, through {@code tools/verbs-peer.c}. */
final class GuestEnd implements End {
    private static final Path BINARY = Jroce.scratchFile("verbs-peer");
    private static final Map<Integer, CompletionKind> KIND_BY_WC_OPCODE = Map.of(
            0, CompletionKind.SEND,
            1, CompletionKind.WRITE,
            2, CompletionKind.READ,
            3, CompletionKind.COMPARE_AND_SWAP,
            4, CompletionKind.FETCH_AND_ADD,
            128, CompletionKind.RECEIVE,
            129, CompletionKind.RECEIVE_WRITE);

    private static boolean compiled;

    /** Starting the program takes longer than most tests, so the tests share one. */
    private static Program idle;

    private final Program peer;
    private boolean healthy = true;
    private Endpoint endpoint;
    private boolean datagrams;

    GuestEnd(SoftRoce guest) {
        compileOnce();
        peer = idle == null ? guest.start(SoftRoce.pathInGuest(BINARY) + " rxe0") : idle;
        idle = null;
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
    public Endpoint createQueuePair(QpSettings settings) {
        int qpn = (int) numbers("create", nameOf(settings.transport), settings.subnet.text(2))[0];
        datagrams = settings.transport == Transport.UD;
        endpoint = new Endpoint(settings.subnet.address(2), qpn, settings.firstPsn);
        return endpoint;
    }

    @Override
    public void connect(Endpoint other, QpSettings settings) {
        String address = other.address().getHostAddress();
        if (datagrams) {
            ask("bind", address, other.queuePairNumber(), endpoint.firstPsn(), QpSettings.QKEY);
            return;
        }
        ask(
                "connect",
                address,
                other.queuePairNumber(),
                other.firstPsn(),
                endpoint.firstPsn(),
                settings.pathMtuBytes,
                settings.ackTimeoutCode,
                settings.rnrRetries,
                QpSettings.READS_AND_ATOMICS);
    }

    @Override
    public Endpoint endpoint() {
        return endpoint;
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
    public void post(List<Work> requests) {
        for (Work work : requests) {
            ask(
                    "stage",
                    nameOf(work.operation()),
                    work.id(),
                    work.range().offset(),
                    work.range().bytes(),
                    work.target().address(),
                    work.target().key(),
                    work.operand(),
                    work.swap(),
                    work.fence() ? 1 : 0,
                    work.solicited() ? 1 : 0);
        }
        ask("post");
    }

    @Override
    public Done awaitCompletion() {
        long[] wc = numbers("poll", Wait.TIMEOUT.toSeconds() / 2);
        CompletionStatus status = Stream.of(CompletionStatus.values())
                .filter(candidate -> candidate.code() == wc[1])
                .findFirst()
                .orElseThrow(() -> new AssertionError("the guest completed with status " + wc[1]));
        OptionalInt immediate = wc[4] == 0 ? OptionalInt.empty() : OptionalInt.of((int) wc[5]);
        OptionalInt source = datagrams ? OptionalInt.of((int) wc[6]) : OptionalInt.empty();
        return new Done(wc[0], status, KIND_BY_WC_OPCODE.get((int) wc[2]), (int) wc[3], immediate, source);
    }

    @Override
    public boolean awaitSolicited(Duration timeout) {
        return numbers("solicited", timeout.toMillis())[0] == 1;
    }

    private static String nameOf(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    private long[] numbers(Object... command) {
        return Stream.of(ask(command).split(" ")).mapToLong(Long::parseLong).toArray();
    }

    private String ask(Object... words) {
        String command = Stream.of(words).map(String::valueOf).collect(Collectors.joining(" "));
        healthy = false;
        String answer = peer.ask(command);
        assertThat(answer).as("the answer to '%s'", command).startsWith("ok");
        healthy = true;
        return answer.substring("ok".length()).strip();
    }

    @Override
    public void close() {
        if (healthy) {
            ask("reset");
            idle = peer;
            return;
        }
        try (peer) {
            peer.hangUp().await();
        }
    }
}
