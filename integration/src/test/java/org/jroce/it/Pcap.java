package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A capture file, read by tshark and scapy so that jroce does not check its own output. */
record Pcap(Path file) {
    static final String ROCE = "udp.dstport == 4791 && !icmp";
    static final String CNP = "infiniband.bth.opcode == 0x81";

    /** scapy has no ICRC for RoCEv1, so this masks the variant fields through its layers and takes zlib's CRC. */
    private static final String VERSION_ONE_SCRIPT = """
            import sys, zlib
            from scapy.contrib.roce import BTH, GRH
            from scapy.utils import PcapReader
            for frame in PcapReader(sys.argv[1]):
                if GRH in frame:
                    grh, bth = frame[GRH], frame[BTH]
                    carried = bytes(grh)[-4:]
                    grh.tclass, grh.flowlabel, grh.hoplmt = 0xff, 0xfffff, 0xff
                    bth.fecn, bth.becn, bth.resv6 = 1, 1, 0x3f
                    computed = zlib.crc32(b"\\xff" * 8 + bytes(grh)[:-4]).to_bytes(4, "little")
                    print(bth.psn, bth.opcode, carried == computed, sep="\\t")
            """;

    /** A row of tshark's fields for each frame that the display filter matches. Fails if the file is cut short. */
    List<List<String>> fields(String filter, String... names) {
        Needs.programs("tshark");
        List<String> flags =
                Stream.of(names).flatMap(name -> Stream.of("-e", name)).toList();
        List<String> tshark = Program.words(
                "tshark -n -o ip.check_checksum:TRUE -o udp.check_checksum:TRUE -T fields -E occurrence=f");
        return rows(Program.run(tshark, "-r", file, "-Y", filter, flags));
    }

    /** The same fields as lines of words, without those that a frame lacks, and without repeats such as resends. */
    List<String> distinct(String filter, String... names) {
        return fields(filter, names).stream()
                .map(row -> String.join(" ", row).strip().replaceAll(" +", " "))
                .distinct()
                .toList();
    }

    int count(String filter) {
        return fields(filter, "frame.number").size();
    }

    /** For RoCEv2 over IPv4, which is all that scapy computes. */
    void assertScapyAgreesWithEveryIcrc() {
        assertThat(scapy(Jroce.ROOT.resolve("tools/scapy-icrc")))
                .isNotEmpty()
                .hasSize(count(ROCE))
                .allSatisfy(icrc -> assertThat(icrc.get(0)).isEqualTo(icrc.get(1)));
    }

    /** For each RoCEv1 frame, the PSN and opcode that scapy reads, and whether the ICRC is right. */
    List<String> versionOneByScapy() {
        return scapy("-c", VERSION_ONE_SCRIPT).stream()
                .map(row -> String.join(" ", row))
                .toList();
    }

    private List<List<String>> scapy(Object... script) {
        Needs.scapy();
        return rows(Program.run(Needs.PYTHON, List.of(script), file));
    }

    private static List<List<String>> rows(ProgramResult result) {
        return result.succeeded()
                .out()
                .lines()
                .map(line -> List.of(line.split("\t", -1)))
                .toList();
    }
}
