package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.it.End.Operation;
import org.jroce.it.End.Range;
import org.jroce.it.End.Remote;
import org.jroce.verbs.ResumedRead;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** READ against Soft-RoCE, in both roles. */
class ReadInteropIT extends AgainstSoftRoce {
    private static final String REQUEST = "12";
    private static final Set<String> FIRST_OR_ONLY = Set.of("13", "16");

    @ParameterizedTest
    @MethodSource("directionsAndFamilies")
    void everyLengthArrivesIntactAndPsnsWrapInsideAResponse(Direction direction, Subnet subnet) {
        connect(direction, new QpSettings().subnet(subnet).firstPsn(0xFF_FFF0));

        transfer(Transfer.READS, 0, 1, 2, 3, 4, 1023, 1024, 1025, 20_001, 2048, 0, 3074, 100_003)
                .run();
    }

    @ParameterizedTest
    @MethodSource("directionsAndFamilies")
    void severalAreInFlightAtOnce(Direction direction, Subnet subnet) {
        connect(direction, new QpSettings().subnet(subnet));
        Transfer transfer = transfer(Transfer.READS, 2501, 1, 1024, 5000, 2502, 3, 2048, 7);
        guest.bridge.dropAllRoce(responderPort());

        transfer.post();
        Wait.until(() -> "a full window of READs", () -> readsBegun() >= QpSettings.READS_AND_ATOMICS);
        assertThat(readsBegun()).isEqualTo(QpSettings.READS_AND_ATOMICS);
        guest.bridge.heal();

        transfer.assertDelivered();
    }

    private long readsBegun() {
        return requester == jroce
                ? jroce.difference("tx_request_packets", "retransmitted_packets")
                : jroce.counter("rx_read_requests");
    }

    /** Soft-RoCE answers the repeat of an empty READ only if its R_Key is 0. */
    @ParameterizedTest
    @EnumSource
    void aLostEmptyResponseIsSentAgain(Direction direction) {
        connect(direction, new QpSettings());
        guest.bridge.dropOnce(responderPort(), 0);

        requester.perform(List.of(new Work(Operation.READ, 0, new Range(0, 0), new Remote(0, 0))));

        assertThat(guest.bridge.dropped(responderPort())).isOne();
    }

    /** The responder chooses how a resumed READ is answered, and only jroce has more than one way. */
    static Stream<Arguments> directionsFamiliesAndForms() {
        return Stream.of(Subnet.IPV4, Subnet.IPV6)
                .flatMap(subnet -> Stream.of(
                        arguments(Direction.JROCE_TO_RXE, subnet, ResumedRead.CONTINUES),
                        arguments(Direction.RXE_TO_JROCE, subnet, ResumedRead.CONTINUES),
                        arguments(Direction.RXE_TO_JROCE, subnet, ResumedRead.RESTARTS)));
    }

    @ParameterizedTest
    @MethodSource("directionsFamiliesAndForms")
    void readsResumeAfterLoss(Direction direction, Subnet subnet, ResumedRead form, @TempDir Path directory) {
        connect(
                direction,
                new QpSettings().subnet(subnet).firstPsn(0xFF_FF00).pathMtu(256).resumedRead(form));
        // Over 1,000 response packets, so that some are lost in the middle of a READ.
        Transfer transfer = transfer(
                Transfer.READS, IntStream.range(0, 40).map(i -> 7000 + i).toArray());
        Recorder recorder = guest.bridge.record(JROCE_PORT, directory.resolve("reads.pcap"));
        guest.bridge.loseOnePercent();

        transfer.run();

        assertRecoveredFromLoss();
        assertResumed(recorder.finish(guest.host, SoftRoce.GUEST), transfer.messages, form);
    }

    private static void assertResumed(Pcap pcap, List<Work> reads, ResumedRead form) {
        List<List<String>> frames =
                pcap.fields(Pcap.ROCE, "infiniband.bth.opcode", "infiniband.bth.psn", "infiniband.reth.va");
        Set<Long> starts = reads.stream().map(read -> read.target().address()).collect(Collectors.toSet());
        Set<String> resumedPsns = frames.stream()
                .filter(frame -> frame.get(0).equals(REQUEST) && !starts.contains(Long.decode(frame.get(2))))
                .map(frame -> frame.get(1))
                .collect(Collectors.toSet());
        boolean restarted = frames.stream()
                .anyMatch(frame -> FIRST_OR_ONLY.contains(frame.get(0)) && resumedPsns.contains(frame.get(1)));

        assertThat(resumedPsns)
                .as("the PSNs of requests for the rest of a READ")
                .isNotEmpty();
        assertThat(restarted ? ResumedRead.RESTARTS : ResumedRead.CONTINUES).isEqualTo(form);
    }
}
