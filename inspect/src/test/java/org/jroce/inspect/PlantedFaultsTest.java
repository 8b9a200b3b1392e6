package org.jroce.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jroce.core.wire.Psn;
import org.jroce.inspect.analysis.Analysis;
import org.jroce.report.PacketLine;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code inspect} finds what {@code --fault} planted, and nothing else. */
class PlantedFaultsTest {
    private static String findings(Analysis analysis) {
        return analysis.findings().stream()
                .map(finding -> finding.kind() + " "
                        + Objects.requireNonNullElse(finding.relativePsn(), "x" + finding.packets()))
                .collect(Collectors.joining(", "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            write | drop,psn=999                        | ''
            write | drop,psn=13                         | lost 13
            write | drop,psn=13-15                      | lost 13
            write | drop,psn=8 drop,psn=100             | lost 8, lost 100
            write | drop,psn=13 drop,psn=15,round=2     | lost 13, lost 15
            write | duplicate,psn=13                    | duplicate 13
            write | duplicate,psn=15                    | duplicate 15
            write | reorder,psn=13                      | late 13
            write | reorder=5,psn=9                     | late 9
            write | reorder,psn=5-6                     | late 5
            write | drop,psn=0                          | lost -1
            write | drop,psn=13 drop,psn=14,round=2     | lost 13, lost 14
            read  | drop,psn=16                         | lost 16
            write | delay=2ms,psn=13                    | late 13
            write | corrupt,psn=13                      | bad_icrc 13
            write | mark,psn=13-14                      | marks x2
            write | pause,psn=13                        | pauses x1
            write | drop,psn=159                        | timeout 152
            write | drop,psn=13 duplicate,psn=70 corrupt,psn=120 | lost 13, duplicate 70, bad_icrc 120
            read  | drop,psn=999                        | ''
            read  | drop,in,psn=13                      | lost 13
            read  | drop,in,psn=16                      | lost 16
            read  | drop,psn=40                         | lost 40
            read  | duplicate,in,psn=13                 | duplicate 13
            read  | reorder,in,psn=13                   | late 13
            read  | corrupt,in,psn=13                   | bad_icrc 13
            """)
    void exactlyThePlantedFaultsAreFound(String operation, String faults, String expected) {
        Analysis analysis = Captures.analyse(Captures.of(operation.equals("read"), faults.split(" ")));
        assertThat(findings(analysis)).isEqualTo(expected);
        assertThat(analysis.connections()).singleElement().satisfies(connection -> {
            assertThat(connection.payloadBytes()).isEqualTo(20 * 8 * Captures.MTU_BYTES);
            assertThat(connection.operations()).isEqualTo(Map.of(operation, 20L));
        });
    }

    /** With and without IP IDs that count up. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            write | drop,p=4%,psn=1-140,round=all       | false | lost timeout
            write | drop,p=4%,psn=1-140,round=all       | true  | lost timeout
            write | reorder=2,p=4%,psn=1-140            | false | late
            write | duplicate,p=4%,psn=2-               | false | duplicate
            write | duplicate,p=4%,psn=2-               | true  | duplicate
            read  | drop,in,p=4%,psn=1-140              | false | lost
            read  | drop,in,p=4%,psn=1-140              | true  | lost
            """)
    void faultsAtRandomAreNotTakenForOtherKinds(String operation, String fault, boolean wipesIpIds, String kinds) {
        int seeds = fault.startsWith("drop") ? 5 : 20; // A lost tail costs a timeout.
        for (int seed = 1; seed <= seeds; seed++) {
            List<byte[]> frames = Captures.framesOf(Captures.of(operation.equals("read"), fault + ",seed=" + seed));
            Analysis analysis = Captures.analyse(Captures.pcap(
                    wipesIpIds ? frames.stream().map(Captures::withoutIpId).toList() : frames));
            assertThat(analysis.findings())
                    .as("seed %d", seed)
                    .isNotEmpty()
                    .allSatisfy(finding ->
                            assertThat(finding.kind()).as(finding.text()).isIn((Object[]) kinds.split(" ")));
        }
    }

    @Test
    void aCaptureOfTheResponsesAloneShowsThatTheyWereSentAgain() {
        List<byte[]> frames = new ArrayList<>(Captures.framesOf(Captures.of(true)).stream()
                .filter(frame -> frame.length > 1000)
                .map(Captures::withoutIpId)
                .toList());
        frames.addAll(8, frames.subList(0, 8).stream().toList());
        assertThat(findings(Captures.analyse(Captures.pcap(frames)))).isEqualTo("resent 0");
    }

    @Test
    void aLossNamesItsGapItsNakAndItsResend() {
        byte[] capture = Captures.of(false, "drop,psn=13");
        Map<Long, String> lines = new HashMap<>();
        Analysis analysis = Captures.analyse(
                capture,
                (record, timeNs, packet, icrc, place) ->
                        lines.put(record.number(), PacketLine.describe(packet, place.relativePsn())));
        assertThat(analysis.findings().get(0).frames())
                .map(lines::get)
                .containsExactly("WRITE_MIDDLE 14 1024B", "NAK 13 msn=1", "WRITE_MIDDLE 13 1024B");
        assertThat(analysis.connections().get(0).recovery().count()).isOne();
    }

    @Test
    void injectedCnpsAreCountedAtTheirConnection() {
        assertThat(Captures.analyse(Captures.of(false, "cnp,op=write,count=3"))
                        .connections()
                        .get(0)
                        .cnps())
                .isEqualTo(3);
    }

    @Test
    void aLossOfTheCaptureItselfIsToldFromOneBeyondIt() {
        List<byte[]> clean = Captures.framesOf(Captures.of(false));
        List<byte[]> lossy = Captures.framesOf(Captures.of(false, "drop,psn=3"));
        clean.remove(3);
        assertThat(findings(Captures.analyse(Captures.pcap(clean)))).isEqualTo("uncaptured 3");

        List<byte[]> resent = lossy.stream()
                .filter(frame -> frame.length > 100)
                .filter(frame -> ByteBuffer.wrap(frame).getInt(50)
                        == Psn.next(ByteBuffer.wrap(lossy.get(2)).getInt(50)))
                .toList();
        lossy.add(3, resent.get(0));
        assertThat(findings(Captures.analyse(Captures.pcap(lossy)))).isEqualTo("lost_further_on 3");
    }
}
