package org.jroce.cli;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jroce.cc.Algorithm;
import org.jroce.core.units.Units;
import org.jroce.transport.delivery.ExtensionSettings;
import org.jroce.verbs.CongestionAlgorithm;
import org.jroce.verbs.Dcqcn;
import org.jroce.verbs.DeviceOptions;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that say how fast a NIC lets its QPs send. */
final class CongestionFlags {
    private static final String DCQCN = "dcqcn";
    private static final String NONE = "none";

    @Mixin
    private AlgorithmFlags algorithm = new AlgorithmFlags();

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
        Optional<CongestionAlgorithm> other = otherAlgorithm();
        settings.put("cc", other.map(CongestionAlgorithm::name).orElse(algorithm.is(NONE) ? NONE : DCQCN));
        if (other.isPresent()) {
            settings.put("cc_parameters", other.get().parameters());
        } else if (!algorithm.is(NONE)) {
            settings.put(DCQCN, dcqcnParameters().parameters());
        }
        settings.put("recovery", isSelective() ? "selective" : "go-back-n");
        settings.put("spray_ports", algorithm.sprayPorts());
    }

    DeviceOptions.Builder applyAlgorithm(DeviceOptions.Builder options) {
        options.congestionControl(Flags.read("--dcqcn", this::dcqcnParameters));
        otherAlgorithm().ifPresent(options::congestionAlgorithm);
        if (algorithm.is(NONE)) {
            if (!dcqcn.isEmpty() || !algorithm.parameters().isEmpty()) {
                throw new IllegalArgumentException(
                        (dcqcn.isEmpty() ? "--cc-param" : "--dcqcn") + " has no effect with --cc none");
            }
            options.noCongestionControl();
        }
        if (algorithm.baseRtt != null) {
            String time = algorithm.baseRtt;
            Flags.read("--base-rtt", () -> options.baseRtt(Duration.ofNanos(Units.parseTimeNs(time))));
        }
        if (isSelective()) {
            options.selectiveRepeat();
        }
        return Flags.read("--spray", () -> options.spray(algorithm.sprayPorts()));
    }

    private boolean isSelective() {
        return Flags.read(
                "--recovery", () -> algorithm.recovery != null && ExtensionSettings.isSelective(algorithm.recovery));
    }

    /** Empty for DCQCN and for none. */
    private Optional<CongestionAlgorithm> otherAlgorithm() {
        Optional<CongestionAlgorithm> plugin = algorithm.plugin().map(CongestionAlgorithm::load);
        String name =
                algorithm.name().orElse(plugin.map(CongestionAlgorithm::name).orElse(DCQCN));
        if (plugin.isPresent() && !plugin.get().name().equals(name)) {
            throw new IllegalArgumentException("--plugin gives " + plugin.get().name() + ", but --cc asks for " + name);
        }
        if (plugin.isEmpty() && (name.equals(DCQCN) || name.equals(NONE))) {
            return Optional.empty();
        }
        if (plugin.isEmpty() && Algorithm.BUILT_IN.stream().noneMatch(each -> each.isNamed(name))) {
            throw new IllegalArgumentException(
                    "--cc: '" + name + "' is not one of " + AlgorithmFlags.NAMES + ". Your own needs --plugin FILE");
        }
        CongestionAlgorithm chosen = plugin.orElseGet(() -> CongestionAlgorithm.named(name));
        return Optional.of(Flags.read("--cc-param", () -> chosen.with(algorithm.parameters())));
    }

    void applyWindow(DeviceOptions.Builder options) {
        Flags.read("--window", () -> options.sendWindow(windowPackets));
    }

    /** A preset is applied first wherever it is on the command line, so that it never overrides another setting. */
    Dcqcn dcqcnParameters() {
        Map<String, String> settings = AlgorithmFlags.byName(dcqcn, "preset=paper or g=1/256");
        if (algorithm.plugin().isEmpty() && algorithm.name().orElse(DCQCN).equals(DCQCN)) {
            settings.putAll(algorithm.parameters());
        }
        String preset = settings.remove("preset");
        Dcqcn parameters = preset == null ? Dcqcn.defaults() : Dcqcn.preset(preset);
        for (Map.Entry<String, String> setting : settings.entrySet()) {
            parameters = parameters.with(setting.getKey(), setting.getValue());
        }
        return parameters;
    }
}
