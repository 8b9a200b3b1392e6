package org.jroce.cli;

import java.io.PrintWriter;
import java.util.Map;
import java.util.OptionalInt;
import org.jroce.perf.run.DeviceSource;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.Threading;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that choose the interface and set up the NIC, which all traffic commands share. */
final class NicFlags {
    @Option(
            names = {"-d", "--ib-dev"},
            required = true,
            paramLabel = "IFACE",
            description = "The network interface to use.")
    String interfaceName = "";

    @Mixin
    EngineFlags engine = new EngineFlags();

    /** Checks the flags now, and opens the device when asked. */
    DeviceSource source(PrintWriter err, boolean pingPong) {
        DeviceOptions options = onCallersThread(engine.options(err), pingPong).build(); // Throws now if it ever will.
        return new DeviceSource() {
            @Override
            public Device open(OptionalInt pathMtuBytes) {
                return Device.open(
                        interfaceName,
                        pathMtuBytes.isEmpty()
                                ? options
                                : onCallersThread(engine.options(err), pingPong)
                                        .pathMtu(pathMtuBytes.getAsInt())
                                        .build());
            }

            @Override
            public DeviceOptions forWarmUp() {
                return onCallersThread(engine.pathOptions(), pingPong).build();
            }

            @Override
            public boolean plantsFaults() {
                return !engine.faults.isEmpty();
            }

            @Override
            public Map<String, Object> settings() {
                return engine.describe();
            }
        };
    }

    private static DeviceOptions.Builder onCallersThread(DeviceOptions.Builder options, boolean pingPong) {
        return (pingPong ? options.repliesBeforeAcks() : options).threading(Threading.CALLER);
    }
}
