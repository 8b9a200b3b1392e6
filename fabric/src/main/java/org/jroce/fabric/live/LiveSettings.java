package org.jroce.fabric.live;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jroce.core.wire.Frame;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.YamlReader;
import org.jroce.fabric.scenario.SwitchReader;
import org.jroce.fabric.scenario.SwitchSettings;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.packet.PromiscuousPort;

/** The ports of a switch between real interfaces. */
public record LiveSettings(List<HostInterface> interfaces, double rateBps, SwitchSettings settings) {
    /** Queue depths are given as the seconds that they take to drain, so that they suit any rate. */
    private static final double KMIN_S = 0.004;

    private static final double KMAX_S = 0.032;
    private static final double XOFF_S = 0.02;
    private static final double LIMIT_S = 0.06;
    private static final String PMAX = "5%";

    /** A program may not see a pause for milliseconds, and sends at its own speed meanwhile. */
    private static final int HEADROOM_BYTES = 8 << 20;

    private static final long BUFFER_BYTES = 1L << 32;
    private static final long MIN_LIMIT_BYTES = 2L * PromiscuousPort.MAX_FRAME_BYTES;

    /** @param changes dotted keys of a scenario's section {@code switch}, which {@code section} has too */
    public static LiveSettings of(
            List<HostInterface> interfaces, double rateBps, Entry section, Map<String, Entry> changes) {
        List<String> names = interfaces.stream().map(HostInterface::name).toList();
        return new LiveSettings(interfaces, rateBps, read(names, rateBps, section, changes));
    }

    /** The same for ports that need not exist yet. */
    public static SwitchSettings read(
            List<String> portNames, double rateBps, Entry section, Map<String, Entry> changes) {
        Entry settings = defaults(rateBps).mergedWith(section);
        for (Map.Entry<String, Entry> change : changes.entrySet()) {
            settings = settings.with(change.getKey().replaceFirst("^switch\\.", ""), change.getValue());
        }
        List<SwitchReader.PortSpec> specs = portNames.stream()
                .map(name -> new SwitchReader.PortSpec(name, rateBps, 0))
                .toList();
        // Imported settings name the ports to hosts h*, and real interfaces have other names.
        SwitchReader.requireEachToMatch(settings.section("ports").without("h*"), portNames, "port");
        return new SwitchReader(settings, Frame.MAX_BYTES).read("the switch", specs);
    }

    private static Entry defaults(double rateBps) {
        double bytesPerSecond = Math.min(rateBps, 1e10) / 8;
        return YamlReader.readValue(
                "the defaults",
                String.format(
                        Locale.ROOT,
                        "{buffer: %dB, queues: {all: {ecn: {kmin: %.0fB, kmax: %.0fB, pmax: %s}, "
                                + "xoff: %.0fB, limit: %.0fB, headroom: %dB}}}",
                        BUFFER_BYTES,
                        KMIN_S * bytesPerSecond,
                        KMAX_S * bytesPerSecond,
                        PMAX,
                        Math.max(MIN_LIMIT_BYTES, XOFF_S * bytesPerSecond),
                        Math.max(MIN_LIMIT_BYTES, LIMIT_S * bytesPerSecond),
                        HEADROOM_BYTES));
    }
}
