package org.jroce.cli;

import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.sys.LinuxException;
import org.jroce.perf.plan.Addresses;
import org.jroce.perf.report.ResultFile;
import org.jroce.perf.run.DeviceSource;
import org.jroce.perf.run.DeviceUse;
import org.jroce.report.RunFailure;
import org.jroce.stat.metrics.Metrics;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.Threading;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that choose the interface and set up the NIC, which all traffic commands share. */
final class NicFlags {
    @Option(
            names = {"-d", "--ib-dev"},
            paramLabel = "IFACE",
            description = "The network interface (default: the one that leads to the peer).")
    private @Nullable String interfaceName;

    @Mixin
    EngineFlags engine = new EngineFlags();

    /**
     * What the other flags say about how the device will be used.
     *
     * @param server the host to connect to; null for a server
     * @param ownAddress null unless the user chose one
     * @param vlanId 0 for none
     */
    record Purpose(
            @Nullable String server,
            @Nullable InetAddress ownAddress,
            boolean overCm,
            boolean pingPong,
            int vlanId,
            int engines) {}

    /**
     * Checks the flags now. The device is opened later.
     *
     * @param onUntagged is run if the chosen interface is not a VLAN interface
     */
    DeviceSource source(PrintWriter err, Purpose purpose, Runnable onUntagged) {
        return source(err, purpose, onUntagged, Metrics.OFF);
    }

    /** The same for a command that opens many devices. Each is published as it opens. */
    DeviceSource source(PrintWriter err, Purpose purpose, Runnable onUntagged, Metrics metrics) {
        FlagDeviceSource source = new FlagDeviceSource(err, purpose, onUntagged, metrics);
        source.options(0).build(); // A bad flag throws here, before any wait for a peer.
        if (engine.pcap != null && purpose.engines > 1) {
            err.println("jroce: each engine writes a capture of its own: " + engine.pcap + ", " + engine.pcapOf(1)
                    + (purpose.engines > 2 ? " and so on" : "") + "; mergecap joins them");
        }
        if (source.followsClient()) {
            Interfaces.requirePrivilege();
            ResultFile.requireWritable("--pcap", engine.pcap);
        }
        return source;
    }

    /** Without {@code -d}, takes the host's only interface. */
    void requireInterface(String advice) {
        interfaceName = interfaceName == null ? Interfaces.onlyCandidate(advice) : interfaceName;
    }

    private final class FlagDeviceSource implements DeviceSource {
        private final PrintWriter err;
        private final Purpose purpose;
        private final Runnable onUntagged;
        private final Metrics metrics;
        private @Nullable String ofClient;
        private boolean hasOpened;

        FlagDeviceSource(PrintWriter err, Purpose purpose, Runnable onUntagged, Metrics metrics) {
            this.metrics = metrics;
            this.err = err;
            this.purpose = purpose;
            this.onUntagged = onUntagged;
        }

        @Override
        public Device open(int number, OptionalInt pathMtuBytes) {
            return open(number, pathMtuBytes, DeviceUse.ALONE);
        }

        @Override
        public Device open(int number, OptionalInt pathMtuBytes, DeviceUse use) {
            DeviceOptions.Builder options = use.applyTo(options(number));
            pathMtuBytes.ifPresent(options::pathMtu);
            String name = chooseInterface();
            if (!hasOpened && HostInterface.running(name).vlanId() == 0) {
                onUntagged.run();
            }
            hasOpened = true;
            Device device = Device.open(name, options.build());
            metrics.publish(device);
            return device;
        }

        @Override
        public boolean governsPort() {
            return engine.governsPort();
        }

        @Override
        public int engines() {
            return purpose.engines;
        }

        private String chooseInterface() {
            if (interfaceName != null) {
                return Interfaces.named(interfaceName);
            }
            if (purpose.server != null) {
                return Interfaces.toServer(Addresses.resolve(purpose.server), purpose.ownAddress, purpose.overCm);
            }
            if (purpose.ownAddress != null) {
                return Interfaces.owning(purpose.ownAddress);
            }
            return Optional.ofNullable(ofClient).orElseGet(Interfaces::onlyCandidate);
        }

        @Override
        public boolean followsClient() {
            return interfaceName == null && purpose.server == null && purpose.ownAddress == null && !purpose.overCm;
        }

        @Override
        public String follow(int port, InetSocketAddress client) {
            try {
                ofClient = Interfaces.ofClient(port, client);
                return ofClient;
            } catch (LinuxException e) {
                throw new RunFailure(String.valueOf(e.getMessage()), e); // A --stay_up server survives a RunFailure.
            }
        }

        @Override
        public DeviceOptions forWarmUp() {
            return onCallersThread(engine.warmUpOptions()).build();
        }

        @Override
        public boolean injectsFaults() {
            return !engine.faults.isEmpty();
        }

        @Override
        public Map<String, Object> settings() {
            return engine.describe();
        }

        DeviceOptions.Builder options(int number) {
            return onCallersThread(engine.options(err, number, purpose.engines)).vlan(purpose.vlanId);
        }

        private DeviceOptions.Builder onCallersThread(DeviceOptions.Builder options) {
            return (purpose.pingPong ? options.repliesBeforeAcks() : options).threading(Threading.CALLER);
        }
    }
}
