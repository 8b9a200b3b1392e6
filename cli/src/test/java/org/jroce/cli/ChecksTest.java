package org.jroce.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jroce.check.Check;
import org.jroce.check.CheckResult;
import org.jroce.check.Judgement;
import org.jroce.check.Judgement.CheckVerdict;
import org.jroce.check.Script;
import org.jroce.check.Suite;
import org.jroce.check.Testbed;
import org.jroce.cli.BrokenPeer.Passing;
import org.jroce.core.wire.AtomicEth;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.DscpMap;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Syndrome;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each check that can pass is failed by a peer that breaks its rule, and passed by the same peer unbroken. */
@Tag("slow")
class ChecksTest {
    private static final List<Check> CHECKS = Suite.builtIn(false, DscpMap.DEFAULT);
    private static final Set<String> MEASUREMENTS = Set.of("cnp-interval", "cnp-scope", "rate-after-cnp");
    private static final int WRONG_KEY_BITS = 0x005A_5A00;

    private static BrokenPeer hears(String start, Consumer<Passing> change) {
        return new BrokenPeer().hears(start, change);
    }

    private static BrokenPeer says(String start, Consumer<Passing> change) {
        return new BrokenPeer().says(start, change);
    }

    private static Consumer<Passing> edit(Consumer<Packet> change) {
        return passing -> passing.edit(change).pass();
    }

    private static Consumer<Passing> psn(int relative) {
        return passing -> passing.psn(relative).pass();
    }

    private static Consumer<Passing> reth(long addressStep, int keyBits, long length) {
        return edit(packet -> packet.reth()
                .write(
                        packet.reth().virtualAddress() + addressStep,
                        packet.reth().rkey() ^ keyBits,
                        length));
    }

    private static Consumer<Passing> onlyFirst(int count) {
        return passing -> {
            if (passing.number < count) {
                passing.pass();
            }
        };
    }

    private static BrokenPeer acceptsAnything() {
        return hears("", passing -> passing.answer(Syndrome.ACK));
    }

    private static BrokenPeer countsPacketsAsMessages() {
        return says(
                "ACK",
                passing -> passing.edit(ack -> ack.aeth().write(Syndrome.ACK, passing.psn() + 1))
                        .pass());
    }

    /** After the first message it adds to each PSN, so that the repeated message is new to it. */
    private static BrokenPeer executesDuplicates(int packets) {
        return hears(
                        "",
                        passing -> passing.psn(passing.psn() + (passing.number < packets ? 0 : packets))
                                .pass())
                .says(
                        "",
                        passing -> passing.psn(passing.psn() - (passing.number == 0 ? 0 : packets))
                                .pass());
    }

    private static BrokenPeer keepsEarlyPackets() {
        List<Passing> early = new ArrayList<>();
        return hears("", passing -> {
            passing.pass();
            early.forEach(Passing::pass);
            early.clear();
            if (passing.number == 0) {
                early.add(passing);
            }
        });
    }

    private static Map<String, BrokenPeer> responders() {
        Map<String, BrokenPeer> peers = new LinkedHashMap<>();
        peers.put("ack-on-request", says("ACK", onlyFirst(0)));
        peers.put(
                "ack-inside-message",
                hears("WRITE_FIRST", edit(packet -> packet.bth().ackRequest(false))));
        peers.put("ack-is-cumulative", says("ACK", psn(0)));
        peers.put("msn-counts-messages", countsPacketsAsMessages());
        peers.put("nak-on-gap", says("NAK", psn(2)));
        peers.put(
                "one-nak-per-gap",
                hears("WRITE_ONLY 2", passing -> passing.psn(0).answer(Syndrome.NAK_SEQUENCE_ERROR)));
        peers.put("nak-for-next-gap", says("NAK", onlyFirst(1)));
        peers.put("early-packet-is-dropped", keepsEarlyPackets());
        peers.put("duplicate-write", executesDuplicates(1));
        peers.put("psn-wrap", hears("WRITE_LAST", psn(3)));
        peers.put("every-pad-count", hears("WRITE_ONLY 1 2B", onlyFirst(0)));
        peers.put(
                "zero-length-write",
                hears("WRITE_ONLY 0 0B", passing -> passing.answer(Syndrome.NAK_REMOTE_ACCESS_ERROR)));
        peers.put("bad-icrc", hears("", passing -> passing.resealed().pass()));
        peers.put("bad-pkey", hears("", edit(packet -> packet.bth().pkey(Bth.DEFAULT_PKEY))));
        peers.put(
                "udp-checksum",
                hears(
                        "",
                        passing -> onlyFirst(passing.packet.udp().checksum() == 0 ? 9 : 0)
                                .accept(passing)));
        peers.put("no-cnp-without-mark", hears("", edit(Packet::markCongestion)));
        peers.put("bad-rkey", hears("", reth(0, WRONG_KEY_BITS, 8)));
        peers.put("bad-range", hears("", reth(-(1L << 40), 0, 8)));
        peers.put(
                "silent-after-error",
                hears(
                        "",
                        passing ->
                                passing.answer(passing.number == 0 ? Syndrome.NAK_REMOTE_ACCESS_ERROR : Syndrome.ACK)));
        peers.put("bad-length", hears("", reth(0, 0, 16)));
        peers.put("short-first", acceptsAnything());
        peers.put("middle-without-first", acceptsAnything());
        peers.put("first-inside-message", acceptsAnything());
        peers.put("send-is-acknowledged", countsPacketsAsMessages());
        peers.put("duplicate-send", executesDuplicates(2));
        peers.put("read-segments", says("RESPONSE", psn(0)));
        peers.put("read-takes-psns", hears("READ 2", psn(3)));
        peers.put("duplicate-read", hears("READ", onlyFirst(1)));
        peers.put(
                "resumed-read", hears("READ 1", passing -> reth(-1024, 0, 3072).accept(passing.psn(0))));
        peers.put("zero-length-read", hears("READ", passing -> passing.answer(Syndrome.ACK)));
        peers.put("read-with-bad-rkey", hears("", reth(0, WRONG_KEY_BITS, 8)));
        peers.put("fetch-add", hears("", atomic(0, 0)));
        peers.put("compare-swap", hears("COMPARE_SWAP 1", atomic(0, 1)));
        peers.put("replayed-atomic", executesDuplicates(1));
        peers.put("misaligned-atomic", hears("", atomic(-4, 1)));
        peers.put("cnp-format", says("CNP", psn(5)));
        return peers;
    }

    /** It compares with the word as it is at first. */
    private static Consumer<Passing> atomic(long addressStep, long operand) {
        return edit(packet -> {
            AtomicEth atomic = packet.atomicEth();
            atomic.write(atomic.virtualAddress() + addressStep, atomic.rkey(), operand, atomic.compare() - 1);
        });
    }

    private static Map<String, BrokenPeer> requesters() {
        Map<String, BrokenPeer> peers = new LinkedHashMap<>();
        peers.put(
                "request-segments",
                says("WRITE_LAST", edit(packet -> packet.bth().ackRequest(false))));
        peers.put("go-back-n", hears("NAK", psn(0)));
        peers.put("nak-acknowledges", hears("NAK", psn(0)));
        peers.put("coalesced-ack", hears("ACK", psn(3)));
        peers.put("ack-of-unsent-psn", hears("ACK", psn(7)));
        peers.put(
                "read-depth",
                says(
                        "READ 3",
                        passing ->
                                Stream.of(3, 6).forEach(psn -> passing.psn(psn).pass())));
        peers.put("lost-read-response", says("READ", onlyFirst(2)));
        peers.put("rnr-wait", hears("RNR", edit(packet -> packet.aeth().write(Syndrome.NAK_SEQUENCE_ERROR, 0))));
        peers.put(
                "ack-timeout",
                says("WRITE", passing -> Stream.of(passing, passing).forEach(Passing::pass)));
        peers.put("retry-count", says("WRITE", onlyFirst(4)));
        return peers;
    }

    static Stream<Arguments> brokenPeers() {
        return Stream.of(responders(), requesters())
                .flatMap(peers -> peers.entrySet().stream())
                .map(peer -> Arguments.of(peer.getKey(), peer.getValue()));
    }

    private static List<CheckResult> run(Testbed peer, Duration answerTimeout, List<Check> checks) throws Exception {
        int port;
        try (ServerSocket free = new ServerSocket(0)) {
            port = free.getLocalPort();
        }
        List<CheckResult> results = new ArrayList<>();
        new Suite(peer, new Suite.Options(port, 0, answerTimeout, Duration.ofMinutes(1))).run(checks, results::add);
        return results;
    }

    private static List<Check> named(String name) {
        return CHECKS.stream().filter(check -> check.name().equals(name)).toList();
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("brokenPeers")
    void aCheckFailsThePeerThatBreaksItsRule(String name, BrokenPeer broken) throws Exception {
        assertThat(run(new BrokenPeer(), Duration.ofSeconds(20), named(name))
                        .get(0)
                        .judgement())
                .extracting(Judgement::verdict)
                .isEqualTo(CheckVerdict.PASS);
        assertThat(run(broken, Duration.ofSeconds(1), named(name)).get(0).judgement())
                .extracting(Judgement::verdict)
                .isEqualTo(CheckVerdict.FAIL);
    }

    @Test
    void everyCheckThatCanPassHasItsBrokenPeer() {
        assertThat(CHECKS.stream().map(Check::name).filter(name -> !MEASUREMENTS.contains(name)))
                .containsExactlyInAnyOrderElementsOf(brokenPeers()
                        .map(arguments -> (String) arguments.get()[0])
                        .toList());
    }

    @Test
    void aUsersFileRunsAsItIsSavedOnWindows(@TempDir Path folder) throws Exception {
        String text = "\uFEFFpeer write responder\r\ncheck mine  # a comment\r\nrule"
                + " Mine.\r\n>WRITE_ONLY\t0 8B AckReq\r\n<  ACK 0 msn=1\r\n";
        CheckResult result = run(
                        new BrokenPeer(),
                        Duration.ofSeconds(20),
                        Script.read(Files.writeString(folder.resolve("f"), text)))
                .get(0);
        assertThat(result.packets()).map(Object::toString).containsExactly("> WRITE_ONLY 0 8B AckReq", "< ACK 0 msn=1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            > WRITE 0                | f:4: 'WRITE' is no packet
            > WRITE_ONLY             | needs a PSN
            > RNR 0 wait=100         | wait= goes from 0 to 31
            > WRITE_ONLY 0 ackreq    | 'ackreq' does not fit here
            > WRITE_ONLY 0 5000B     | at most 4096
            > FETCH_ADD 0 add=x      | must first come
            < ACK 0 after=5          | is not a time
            < ACK 0 msn=one          | not a number
            > WRITE_ONLY 0           | needs a rule, and a line that starts with <
            > WRITE_ONLY 0 data=abc  | pairs of hexadecimal digits
            > WRITE_ONLY 0 pad=4     | pad= goes from 0 to 3
            wait 5                   | is not a time
            < no CPN                 | 'CPN' is no packet
            peer write sender        | a peer is such as
            """)
    void aMistakeInAFileIsNamed(String line, String message, @TempDir Path folder) throws IOException {
        String start = line.startsWith("peer") ? "" : "peer write responder\ncheck mine\nrule Mine.\n";
        Path file = Files.writeString(folder.resolve("f"), start + line);
        assertThatThrownBy(() -> Script.read(file))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(message);
    }
}
