package org.jroce.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jroce.verbs.Dcqcn;
import org.jroce.verbs.DeviceOptions;
import picocli.CommandLine.Option;

/** The flags that say how fast a NIC lets its QPs send. */
final class CongestionFlags {
    /** The values of {@code --cc}. */
    enum CongestionControl {
        DCQCN,
        NONE
    }

    @Option(names = "--cc", paramLabel = "dcqcn|none", description = "Congestion control (default: dcqcn).")
    private CongestionControl congestionControl = CongestionControl.DCQCN;

    @Option(
            names = "--dcqcn",
            paramLabel = "NAME=VALUE",
            split = ",",
            description = "Set a DCQCN parameter, or preset=software|paper|connectx. May be repeated.")
    private List<String> dcqcn = new ArrayList<>();

    @Option(
            names = "--window",
            paramLabel = "PACKETS",
            description = "The most packets in flight to the peer; 0 for no bound (default: 128).")
    private int windowPackets = 128;

    void describeIn(Map<String, Object> settings) {
        settings.put("window_packets", windowPackets);
        settings.put("cc", congestionControl.name().toLowerCase(Locale.ROOT));
        if (congestionControl == CongestionControl.DCQCN) {
            settings.put("dcqcn", dcqcnParameters().parameters());
        }
    }

    DeviceOptions.Builder applyAlgorithm(DeviceOptions.Builder options) {
        if (congestionControl == CongestionControl.DCQCN) {
            options.congestionControl(Flags.read("--dcqcn", this::dcqcnParameters));
        } else if (dcqcn.isEmpty()) {
            options.noCongestionControl();
        } else {
            throw new IllegalArgumentException("--dcqcn has no effect with --cc none");
        }
        return options;
    }

    void applyWindow(DeviceOptions.Builder options) {
        Flags.read("--window", () -> options.sendWindow(windowPackets));
    }

    /** A preset is applied first wherever it is on the command line, so that it never overrides another setting. */
    Dcqcn dcqcnParameters() {
        Dcqcn parameters = Dcqcn.defaults();
        List<String[]> settings = new ArrayList<>();
        for (String setting : dcqcn) {
            String[] nameAndValue = setting.split("=", 2);
            if (nameAndValue.length != 2) {
                throw new IllegalArgumentException(
                        "'" + setting + "' is not NAME=VALUE, such as preset=paper or g=1/256");
            }
            if (nameAndValue[0].strip().equalsIgnoreCase("preset")) {
                parameters = Dcqcn.preset(nameAndValue[1]);
            } else {
                settings.add(nameAndValue);
            }
        }
        for (String[] nameAndValue : settings) {
            parameters = parameters.with(nameAndValue[0], nameAndValue[1]);
        }
        return parameters;
    }
}
