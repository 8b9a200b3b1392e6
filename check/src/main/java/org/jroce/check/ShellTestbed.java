package org.jroce.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jroce.report.RunFailure;
import org.jroce.verbs.internal.device.Port;

/**
 * A real interface, and a peer that is reached by a command such as {@code ssh lab2}.
 *
 * @param shell shell text, to which one more argument is added: what the peer is to run
 * @param prefix shell text that stands before a test's name, such as {@code ib_}
 * @param flags shell text that follows our own flags
 */
public record ShellTestbed(Port port, InetAddress peer, String shell, String prefix, String flags) implements Testbed {
    /** The peer's program runs under this timeout, so that it ends even if this process is killed. */
    private static final int LIFETIME_S = 120;

    private static final int KEPT_OUTPUT_CHARS = 1500;
    private static final int EXIT_TIMEOUT_S = 10;
    private static final Pattern PID = Pattern.compile("jroce-pid (\\d+)\\s*");
    private static final int DISCARD_PORT = 9;

    /** Connecting a UDP socket sends nothing, but has the kernel choose the address. */
    @Override
    public InetAddress ownForHandshake() {
        try (DatagramSocket socket = new DatagramSocket()) {
            socket.connect(new InetSocketAddress(peer, DISCARD_PORT));
            return socket.getLocalAddress();
        } catch (SocketException e) {
            throw new RunFailure("there is no route to " + peer.getHostAddress(), e);
        }
    }

    @Override
    public PeerProgram start(List<String> arguments) {
        String command = prefix + String.join(" ", arguments) + " " + flags;
        return new RemoteProgram(run("echo jroce-pid $$; exec timeout " + LIFETIME_S + " " + command));
    }

    private Process run(String script) {
        try {
            Process process = new ProcessBuilder("sh", "-c", shell + " \"$1\"", "sh", script)
                    .redirectErrorStream(true)
                    .start();
            process.getOutputStream().close();
            return process;
        } catch (IOException e) {
            throw new UncheckedIOException("cannot run the peer's shell: " + e.getMessage(), e);
        }
    }

    private final class RemoteProgram implements PeerProgram {
        private final Process process;
        private final Thread reader = new Thread(this::read, "peer-output");
        private final CompletableFuture<String> pid = new CompletableFuture<>();
        private volatile String output = "";

        RemoteProgram(Process process) {
            this.process = process;
            reader.setDaemon(true);
            reader.start();
        }

        private void read() {
            try (BufferedReader lines = process.inputReader(UTF_8)) {
                for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                    Matcher announced = PID.matcher(line);
                    if (!(announced.matches() && pid.complete(announced.group(1)))) {
                        output = StringUtils.right(
                                output + line.replaceAll("\\p{Cntrl}", " ") + "\n", KEPT_OUTPUT_CHARS);
                    }
                }
            } catch (IOException e) {
                output = "its output cannot be read: " + e.getMessage();
            }
            pid.complete("");
        }

        @Override
        public boolean hasEnded() {
            return !reader.isAlive();
        }

        @Override
        public String output() {
            return output.strip();
        }

        /** Kills the program at the peer, because ending the local ssh (as Ctrl-C may have done) leaves it running. */
        @Override
        public void close() {
            boolean interrupted = Thread.interrupted();
            try {
                String number = pid.completeOnTimeout("", 2, TimeUnit.SECONDS).join();
                if (!number.isEmpty() && (interrupted || !hasEnded())) {
                    end(run("kill " + number));
                }
                end(process);
            } catch (InterruptedException e) {
                interrupted = true;
            } finally {
                if (interrupted) {
                    Thread.currentThread().interrupt();
                }
            }
        }

        private void end(Process local) throws InterruptedException {
            try {
                local.waitFor(pid.getNow("").isEmpty() ? 0 : EXIT_TIMEOUT_S, TimeUnit.SECONDS);
            } finally {
                local.descendants().forEach(ProcessHandle::destroy);
                local.destroy();
            }
        }
    }
}
