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
import org.jroce.report.RunFailure;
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
    @Nullable
    String interfaceName;

    @Mixin
    EngineFlags engine = new EngineFlags();

    /**
     * What the rest of the command line says about the interface.
     *
     * @param server null for a server
     * @param ownAddress null unless the user chose one
     */
    record Ends(@Nullable String server, @Nullable InetAddress ownAddress, boolean overCm) {}

    /**
     * What the rest of the command line says about VLAN tags.
     *
     * @param vlanId 0 for none
     * @param onUntagged is run if the interface turns out to be no VLAN's
     */
    record Tags(int vlanId, Runnable onUntagged) {
        static final Tags NONE = new Tags(0, () -> {});
    }

    /** Checks the flags now, and opens the device when asked. */
    DeviceSource source(PrintWriter err, boolean pingPong, Ends ends, Tags tags) {
        Source source = new Source(err, pingPong, ends, tags);
        source.options().build(); // Throws now if it ever will.
        if (source.followsClient()) {
            Interfaces.requirePrivilege();
            ResultFile.requireWritable("--pcap", engine.pcap);
        }
        return source;
    }

    private final class Source implements DeviceSource {
        private final PrintWriter err;
        private final boolean pingPong;
        private final Ends ends;
        private final Tags tags;
        private @Nullable String ofClient;
        private boolean hasOpened;

        Source(PrintWriter err, boolean pingPong, Ends ends, Tags tags) {
            this.tags = tags;
            this.err = err;
            this.pingPong = pingPong;
            this.ends = ends;
        }

        @Override
        public Device open(OptionalInt pathMtuBytes) {
            DeviceOptions.Builder options = options();
            pathMtuBytes.ifPresent(options::pathMtu);
            String name = chooseInterface();
            if (!hasOpened && HostInterface.running(name).vlanId() == 0) {
                tags.onUntagged.run();
            }
            hasOpened = true;
            return Device.open(name, options.vlan(tags.vlanId).build());
        }

        private String chooseInterface() {
            if (interfaceName != null) {
                return Interfaces.named(interfaceName);
            }
            if (ends.server != null) {
                return Interfaces.toServer(Addresses.resolve(ends.server), ends.ownAddress, ends.overCm);
            }
            if (ends.ownAddress != null) {
                return Interfaces.owning(ends.ownAddress);
            }
            return Optional.ofNullable(ofClient).orElseGet(Interfaces::onlyCandidate);
        }

        @Override
        public boolean followsClient() {
            return interfaceName == null && ends.server == null && ends.ownAddress == null && !ends.overCm;
        }

        @Override
        public String follow(int port, InetSocketAddress client) {
            try {
                ofClient = Interfaces.ofClient(port, client);
                return ofClient;
            } catch (LinuxException e) {
                throw new RunFailure(String.valueOf(e.getMessage()), e); // A server that stays up outlives this kind.
            }
        }

        @Override
        public DeviceOptions forWarmUp() {
            return onCallersThread(engine.pathOptions()).build();
        }

        @Override
        public boolean plantsFaults() {
            return !engine.faults.isEmpty();
        }

        @Override
        public Map<String, Object> settings() {
            return engine.describe();
        }

        DeviceOptions.Builder options() {
            return onCallersThread(engine.options(err));
        }

        private DeviceOptions.Builder onCallersThread(DeviceOptions.Builder options) {
            return (pingPong ? options.repliesBeforeAcks() : options).threading(Threading.CALLER);
        }
    }
}
