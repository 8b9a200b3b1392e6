package org.jroce.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.core.units.Units;
import org.jroce.core.wire.PathMtu;
import org.jroce.perf.plan.Addresses;
import org.jroce.perf.plan.PathSettings;
import org.jroce.perf.plan.TestParameters;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags for what goes into the headers. */
final class PathFlags {
    private static final Pattern PORTS = Pattern.compile("(\\d{1,9})(?:\\s*-\\s*(\\d{1,9}))?");

    @Option(
            names = {"-m", "--mtu"},
            paramLabel = "BYTES",
            description = "Path MTU: 256, 512, 1024, 2048 or 4096 (default: the largest that the interface carries).")
    private @Nullable String pathMtu;

    @Option(
            names = {"-u", "--qp-timeout"},
            paramLabel = "CODE",
            description = "ACK timeout of 4.096 us x 2^CODE; 0 for none (default: 14, 67 ms).")
    private int ackTimeoutCode = 14;

    @Option(names = "--retry_count", paramLabel = "0-7", description = "Resends before a QP gives up (default: 7).")
    private int retries = 7;

    @Option(
            names = {"-T", "--tos", "--tclass"},
            paramLabel = "0-255",
            description = "Traffic class: DSCP x 4, plus the ECN bits (default: 0).")
    private int trafficClass;

    @Option(
            names = {"-L", "--hop_limit"},
            paramLabel = "N",
            description = "The TTL (default: that of the route).")
    private @Nullable Integer hopLimit;

    @Option(names = "--vlan", paramLabel = "ID", description = "Tag each frame; 0 carries only the priority.")
    private @Nullable Integer vlan;

    @Option(
            names = {"-S", "--sl"},
            paramLabel = "N",
            description = "Service level: the priority in the VLAN tag.")
    private int serviceLevel;

    @Option(names = "--ipv6", description = "Send RoCE over IPv6, even if the handshake is over IPv4.")
    private boolean ipv6;

    @Option(
            names = {"--source_ip", "--bind_source_ip"},
            paramLabel = "ADDRESS",
            description = "Which of the interface's addresses RoCE uses.")
    private @Nullable String address;

    @Option(
            names = "--udp_sport",
            paramLabel = "PORTS",
            split = ",",
            description = "UDP source ports, such as 50000,50010-50013, dealt to the QPs in turn.")
    private List<String> udpSourcePorts = new ArrayList<>();

    @Option(
            names = "--flow_label",
            paramLabel = "LABELS",
            split = ",",
            description = "Flow labels, dealt to the QPs in turn. Each chooses a UDP source port, as on Linux.")
    private List<Integer> flowLabels = new ArrayList<>();

    @Mixin
    private ResumedReadFlag resumedRead = new ResumedReadFlag();

    PathSettings toPathSettings() {
        String mtu = pathMtu;
        return new PathSettings(
                mtu == null
                        ? 0
                        : Flags.read(
                                "-m", () -> PathMtu.require((int) Math.min(Units.parseBytes(mtu), Integer.MAX_VALUE))),
                address == null ? null : Addresses.resolve(address),
                ipv6,
                Flags.range("--tclass", trafficClass, 0, 255),
                hopLimit == null ? 0 : Flags.range("-L", hopLimit, 1, 255),
                vlan == null ? null : Integer.valueOf(Flags.range("--vlan", vlan, 0, 4094)),
                Flags.range("-S", serviceLevel, 0, 15),
                sourcePorts(),
                flowLabels.stream()
                        .map(label -> Flags.range("--flow_label", label, 0, 0xF_FFFF))
                        .toList(),
                Flags.range("-u", ackTimeoutCode, 0, 31),
                Flags.range("--retry_count", retries, 0, 7),
                resumedRead.choice());
    }

    private List<Integer> sourcePorts() {
        // A label of 0 is no label, and leaves the port to the QP numbers.
        boolean hasLabels = flowLabels.stream().anyMatch(label -> label != 0);
        Flags.require(
                !hasLabels || udpSourcePorts.isEmpty(), "--flow_label and --udp_sport both choose the source port");
        return udpSourcePorts.stream()
                .flatMap(PathFlags::portsIn)
                .limit(TestParameters.MAX_QUEUE_PAIRS)
                .toList();
    }

    private static Stream<Integer> portsIn(String text) {
        Matcher range = PORTS.matcher(text.strip());
        Flags.require(range.matches(), "--udp_sport: '" + text + "' is not a port or a range such as 50000-50007");
        int first = Flags.range("--udp_sport", Integer.parseInt(range.group(1)), 1, 65_535);
        int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
        return IntStream.rangeClosed(first, Flags.range("--udp_sport", last, first, 65_535))
                .boxed();
    }
}
