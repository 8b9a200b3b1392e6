package org.jroce.net;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jroce.core.fault.Fault;
import org.jroce.fabric.live.LiveSettings;
import org.jroce.linux.net.HostInterface;
import org.jroce.verbs.DeviceOptions;
import org.jspecify.annotations.Nullable;

/**
 * What {@code jroce net up} was asked for.
 *
 * @param ofNics for each host
 * @param ofSwitch is given the switch's ports, which are named after the hosts
 */
public record NetSettings(
        int hosts,
        int pathMtuBytes,
        List<DeviceOptions> ofNics,
        Function<List<HostInterface>, LiveSettings> ofSwitch,
        List<Fault> faults,
        @Nullable Path pcap) {
    public static List<String> hostNames(int hosts) {
        return IntStream.range(0, hosts).mapToObj(NetHost::nameOf).toList();
    }
}
