package org.jroce.cli.wire;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A capture file, as other people's decoders read it. */
record Pcap(Path file) {
    static final String ROCE = "udp.dstport == 4791 && !icmp";
    static final String CNP = "infiniband.bth.opcode == 0x81";

    private static final String PYTHON = "/usr/bin/python3";

    /** A row of tshark's fields for each frame that the display filter matches. Fails if the file is cut short. */
    List<List<String>> fields(String filter, String... names) {
        Needs.programs("tshark");
        List<String> flags =
                Stream.of(names).flatMap(name -> Stream.of("-e", name)).toList();
        List<String> tshark = Program.words("tshark -n -o ip.check_checksum:TRUE -T fields -E occurrence=f");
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

    /** For each RoCE frame, the ICRC that it carries and the one that scapy computes. */
    List<List<String>> icrcs() {
        Needs.that(Files.isExecutable(Path.of(PYTHON)), "needs " + PYTHON);
        Needs.toSucceed("scapy", PYTHON, "-c", "import scapy");
        return rows(Program.run(PYTHON, Jroce.ROOT.resolve("tools/scapy-icrc"), file));
    }

    private static List<List<String>> rows(Result result) {
        return result.succeeded()
                .out()
                .lines()
                .map(line -> List.of(line.split("\t", -1)))
                .toList();
    }
}
