package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;

/** Records an interface with tcpdump, independently of jroce's own {@code --pcap}. */
final class Recorder {
    private static final String END_MARK = "the end of the recording";

    private final Program tcpdump;
    private final Path file;

    Recorder(Namespace namespace, String device, Path file) {
        Needs.programs("tcpdump");
        this.file = file;
        this.tcpdump = namespace
                .start(
                        Program.words("tcpdump -n -U --immediate-mode -Z root -s 4200 -B 65536 -i " + device),
                        "-w",
                        file)
                .awaitOutput("listening on");
    }

    /**
     * When tcpdump is stopped, it loses the frames that it has not written yet. So this sends one last datagram, and
     * waits until that datagram is in the file.
     */
    Pcap finish(Namespace from, String toAddress) {
        from.run("bash", "-c", "echo '" + END_MARK + "' >/dev/udp/" + toAddress + "/9")
                .succeeded();
        Wait.until(() -> "tcpdump to catch up", this::hasEndMark);
        assertThat(tcpdump.signal("TERM").await().succeeded().err()).contains("\n0 packets dropped by kernel");
        return new Pcap(file);
    }

    private boolean hasEndMark() {
        return Program.run("grep", "-qF", END_MARK, file).status() == 0;
    }
}
