package org.jroce.inspect;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Jeth;
import org.jroce.inspect.analysis.Analysis;
import org.jroce.inspect.analysis.Finding;
import org.jroce.inspect.fuzz.CaptureTarget;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Captures of two real devices that agree on jroce's extension. Their first messages are still standard. */
class ExtensionCapturesTest {
    private static void assertAllIsCountedOnce(Analysis analysis, String operation) {
        assertThat(analysis.connections()).singleElement().satisfies(connection -> {
            assertThat(connection.payloadBytes()).isEqualTo(20 * 8 * Captures.MTU_BYTES);
            assertThat(connection.operations()).isEqualTo(Map.of(operation, 20L));
            assertThat(connection.naks()).isZero();
            assertThat(connection.extension().sourcePorts()).isEqualTo(4);
            assertThat(connection.extension().feedbackPackets())
                    .isPositive()
                    .isEqualTo(analysis.extension().feedbackPackets());
        });
    }

    /** A busy machine may add a resend after a timeout, so the planted one need not be alone. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            write | drop,psn=70      | selective_resend 70
            write | drop,psn=159     | selective_resend 159
            write | duplicate,psn=70 | duplicate 70
            write | corrupt,psn=70   | bad_icrc 70
            read  | drop,in,psn=70   | selective_resend 70
            read  | drop,psn=72      | selective_resend 72
            """)
    void aPlantedFaultIsFoundAsWhatItIs(String operation, String fault, String expected) {
        Analysis analysis = Captures.analyse(Captures.selective(operation.equals("read"), fault));
        assertThat(analysis.findings())
                .map(finding -> finding.kind() + " " + finding.relativePsn())
                .contains(expected)
                .allMatch(finding -> finding.equals(expected) || finding.startsWith("selective_resend"));
        assertThat(analysis.extension().offers()).anyMatch(offer -> offer.selectiveRepeat() && offer.feedback());
        assertAllIsCountedOnce(analysis, operation);
    }

    @ParameterizedTest
    @ValueSource(strings = {"write", "read"})
    void lossAndReorderingInBothDirectionsRaiseNoFindingOfGoBackN(String operation) {
        for (int seed = 1; seed <= 5; seed++) {
            String some = ",psn=40-140,round=all,p=5%,seed=";
            Analysis analysis = Captures.analyse(Captures.selective(
                    operation.equals("read"),
                    "drop" + some + seed,
                    "drop,in" + some + (seed + 10),
                    "reorder=3" + some + (seed + 20),
                    "reorder=3,in" + some + (seed + 30),
                    "drop,in,op=feedback,p=5%,seed=" + seed));
            assertThat(analysis.findings())
                    .map(Finding::kind)
                    .as("seed %d", seed)
                    .containsOnly("selective_resend");
            assertAllIsCountedOnce(analysis, operation);
        }
    }

    /** From 62 bytes on the JETH is there, though the headers behind the hop records may not be. */
    @ParameterizedTest
    @ValueSource(strings = {"write", "read"})
    void anySnapLengthGivesEveryOutput(String operation) throws InterruptedException {
        List<byte[]> frames = Captures.framesOf(Captures.selective(operation.equals("read"), "drop,psn=72"));
        for (int snapBytes = 50; snapBytes < 150; snapBytes += 9) {
            byte[] capture = Captures.pcap(LITTLE_ENDIAN, 1, snapBytes, frames);
            CaptureTarget.fuzzerTestOneInput(capture);
            Analysis analysis = Captures.analyse(capture);
            if (snapBytes < 62) {
                assertThat(analysis.findings()).map(Finding::kind).contains("cut_off");
            } else if (snapBytes >= 70) {
                assertThat(analysis.findings())
                        .map(Finding::kind)
                        .as("%d bytes", snapBytes)
                        .containsOnly("selective_resend");
                assertAllIsCountedOnce(analysis, operation);
            }
        }
    }

    @Test
    void anotherVendorsUseOfTheOpcodeIsNotTakenForTheExtension() throws InterruptedException {
        List<byte[]> frames = Captures.framesOf(Captures.of(false)).subList(0, 8);
        for (byte[] frame : frames) {
            frame[Captures.BTH_OFFSET] = (byte) Jeth.BTH_OPCODE;
            frame[Captures.BTH_OFFSET + Bth.LENGTH + 1] = 0x70;
        }
        byte[] capture =
                Captures.pcap(frames.stream().map(Captures::withoutIpId).toList());
        CaptureTarget.fuzzerTestOneInput(capture);
        Analysis analysis = Captures.analyse(capture);
        assertThat(analysis.icrc()).containsEntry("ok", 8L);
        assertThat(analysis.connections()).isNotEmpty().allMatch(connection -> connection.extension() == null);
    }
}
