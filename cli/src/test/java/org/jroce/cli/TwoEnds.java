package org.jroce.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import org.jroce.core.link.Link;
import org.jroce.perf.plan.ControlSettings;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.ServerLimits;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.run.DeviceSource;
import org.jroce.perf.run.Generator;
import org.jroce.report.Console;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.Threading;
import org.jroce.verbs.internal.Devices;
import org.jroce.verbs.internal.device.MemoryPort;
import org.jroce.verbs.internal.device.Port;
import org.jroce.verbs.internal.device.Wiring;
import picocli.CommandLine;

/** A client and a server from their command lines, on the in-memory link, with any TCP handshake over loopback. */
final class TwoEnds implements AutoCloseable {
    final End server = new End(0);
    final End client = new End(1);

    /** Given the server's port, says which the client is to call. */
    IntUnaryOperator portToCall = IntUnaryOperator.identity();

    /** As under JROCE_STOCK_OUTPUT=1. */
    boolean stockOutput;

    /** As under {@code 2>&1}: each end's {@code out} then holds both streams. */
    boolean sharesStream;

    ServerLimits limits = ServerLimits.DEFAULT;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Port> ports = MemoryPort.pair();

    final class End {
        final StringWriter out = new StringWriter();
        final StringWriter err = new StringWriter();
        UnaryOperator<Link> link = UnaryOperator.identity();
        final DeviceOptions.Builder options = DeviceOptions.builder().threading(Threading.CALLER);
        private final int side;
        private Future<?> run;

        End(int side) {
            this.side = side;
        }

        void await() throws InterruptedException, ExecutionException {
            run.get();
        }

        void interrupt() {
            run.cancel(true);
        }

        /** The fields of each row of the table. */
        List<List<String>> rows() {
            return out.toString()
                    .lines()
                    .filter(line -> line.matches(" \\d+ .*"))
                    .map(line -> List.of(line.strip().split("\\s+")))
                    .toList();
        }

        private void start(Plan plan) {
            DeviceSource source = (engine, mtu) -> {
                mtu.ifPresent(options::pathMtu);
                return Devices.open(
                        ports.get(side), options.build(), Wiring.real().wrapping(link));
            };
            run = threads.submit(() -> {
                new Generator(
                                plan,
                                limits,
                                source,
                                new Console(new PrintWriter(out), new PrintWriter(sharesStream ? out : err)))
                        .run();
                return null;
            });
        }
    }

    TwoEnds start(String line) throws InterruptedException {
        return start(line, line);
    }

    TwoEnds start(String serverLine, String clientLine) throws InterruptedException {
        Plan plan = commandOf(serverLine).plan(stockOutput, sharesStream);
        boolean overTcp = plan.test().setup() == SetupMethod.TCP;
        ControlSettings given = plan.control();
        // Under stock output a server does not say which port it was dealt.
        int wanted = !overTcp ? 1 : stockOutput ? freePort() : 0;
        ControlSettings anyPort =
                new ControlSettings(null, wanted, false, given.peerTimeout(), given.version(), given.parameterBlock());
        server.start(new Plan(
                plan.test(), plan.sizeWasChosen(), plan.tuning(), plan.path(), anyPort, plan.output(), plan.warmUp()));
        StringWriter notices = sharesStream || stockOutput ? server.out : server.err;
        while (!notices.toString().matches(stockOutput ? "(?s).*Waiting for client.*" : "(?s).*for a client.*")) {
            assertThat(server.run).isNotDone();
            Thread.sleep(1);
        }
        int port = portToCall.applyAsInt(
                wanted != 0 ? wanted : Integer.parseInt(notices.toString().replaceAll("(?s).* port (\\d+).*", "$1")));
        client.start(commandOf(clientLine + " -p " + port + (overTcp ? " localhost" : " 198.18.0.1"))
                .plan(stockOutput, sharesStream));
        return this;
    }

    TwoEnds await() throws InterruptedException, ExecutionException {
        client.await();
        server.await();
        return this;
    }

    private static int freePort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Plan planOf(String line) {
        return commandOf(line).plan(false, false);
    }

    /**
     * The timeouts are so long that no stall of a busy machine reaches them. A line may end {@code --no_live=false}.
     */
    static TestCommand commandOf(String line) {
        List<String> words = new ArrayList<>(List.of(line.split(" ")));
        words.addAll(1, List.of("-d", "memory", "--warm_up", "0", "--no_live", "-u", "20", "--peer-timeout", "60"));
        CommandLine.ParseResult parsed = Main.commandLine().parseArgs(words.toArray(String[]::new));
        return (TestCommand) parsed.subcommand().commandSpec().userObject();
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
