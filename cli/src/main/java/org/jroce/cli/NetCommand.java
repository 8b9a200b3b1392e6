package org.jroce.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedByInterruptException;
import java.util.ArrayList;
import java.util.List;
import org.jroce.linux.sys.LibC;
import org.jroce.net.NetFolder;
import org.jroce.report.RunFailure;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code jroce net}. The launcher hands {@code exec} and {@code down} to {@code jroce-net}; here is their help. */
@Command(
        name = "net",
        synopsisSubcommandLabel = "COMMAND",
        description = "Make a network of hosts with RDMA devices, and run programs on them.",
        subcommands = {
            NetUpCommand.class,
            NetCommand.NetExec.class,
            NetCommand.NetShowStatus.class,
            NetCommand.NetCapture.class,
            NetCommand.NetDown.class
        })
final class NetCommand {
    private NetCommand() {}

    /** The flag that every command of a network has. */
    static final class NameFlag {
        @Option(
                names = "--name",
                paramLabel = "NAME",
                description = "Which of your networks (default: $JROCE_NET, or else 'default').")
        private String name = System.getenv().getOrDefault("JROCE_NET", "");

        String name() {
            return name.isEmpty() ? "default" : name;
        }

        NetFolder folder() {
            return new NetFolder(name());
        }
    }

    @Command(
            name = "exec",
            customSynopsis = "jroce net exec [--name NAME] HOST -- PROGRAM [ARGUMENT...]",
            description = {
                "Run a program on a host, with that host's device.",
                "Without --, a shell reads the words, as with ssh. Without a program, you get a shell."
            })
    static final class NetExec extends Subcommand {
        @Mixin
        NameFlag network = new NameFlag();

        @Parameters(paramLabel = "HOST", description = "h0, h1 and so on, or the host's address.")
        List<String> words = new ArrayList<>();

        @Override
        public Integer call() {
            throw Supervisor.missing("net");
        }
    }

    @Command(name = "down", description = "End the network, and every program on its hosts.")
    static final class NetDown extends Subcommand {
        @Mixin
        NameFlag network = new NameFlag();

        @Override
        public Integer call() {
            throw Supervisor.missing("net");
        }
    }

    @Command(name = "status", description = "Show the hosts, the switch's ports and the counters.")
    static final class NetShowStatus extends Subcommand {
        @Mixin
        private NameFlag network = new NameFlag();

        @Option(names = "--json", description = "Print JSON.")
        private boolean json;

        @Override
        public Integer call() {
            try (InputStream status = network.folder().readStatus(json)) {
                console().out().println(new String(status.readAllBytes(), UTF_8));
                return 0;
            } catch (IOException e) {
                throw new UncheckedIOException("the network ended while it was asked: " + e.getMessage(), e);
            }
        }
    }

    @Command(
            name = "capture",
            description = {
                "Write the switch's frames to standard output as they pass, as a pcap file.",
                "To watch them: jroce net capture | wireshark -k -i -"
            })
    static final class NetCapture extends Subcommand {
        @Mixin
        private NameFlag network = new NameFlag();

        @Override
        public Integer call() {
            Flags.require(
                    LibC.get().isatty(1) != 1,
                    "a capture is not text. Send it to a file, or watch it: jroce net capture | wireshark -k -i -");
            NetFolder folder = network.folder();
            try (InputStream frames = folder.readCapture()) {
                frames.transferTo(new FileOutputStream(FileDescriptor.out));
            } catch (ClosedByInterruptException e) {
                return 0; // Ctrl-C is the usual way to end a capture.
            } catch (IOException e) {
                if (String.valueOf(e.getMessage()).contains("Broken pipe")) {
                    return 0; // So is closing Wireshark.
                }
                throw new UncheckedIOException("cannot write the capture: " + e.getMessage(), e);
            }
            if (folder.isUp()) {
                throw new RunFailure(
                        "the capture fell too far behind the network. 'jroce net up --pcap FILE' misses nothing");
            }
            return 0;
        }
    }
}
