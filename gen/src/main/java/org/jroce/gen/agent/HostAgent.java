package org.jroce.gen.agent;

import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.agrona.CloseHelper;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;
import org.jroce.gen.protocol.HostJob;
import org.jroce.gen.protocol.HostReport;
import org.jroce.gen.protocol.Lines;
import org.jroce.gen.protocol.Order;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.sys.Threads;
import org.jroce.report.Console;
import org.jroce.report.RunFailure;
import org.jroce.verbs.DeviceException;
import org.jspecify.annotations.Nullable;

/**
 * Takes orders on standard input, and reports on standard output. It ends, and so does its traffic, when that input
 * ends or falls silent.
 */
public final class HostAgent {
    /** The longest sleep, which is how long an order may wait. */
    private static final long LONGEST_WAIT_NS = 10 * Time.MILLISECOND_NS;

    private static final long WATCH_INTERVAL_MS = 200;

    private final Function<List<String>, HostNic> opener;
    private final Console console;
    private final Thread main = Thread.currentThread();
    private final BlockingQueue<Order> orders = new LinkedBlockingQueue<>();
    private final Map<Integer, String> abandoned = new ConcurrentHashMap<>();

    /** Writes the reports, so that a slow shell does not hold the traffic up. */
    private final ExecutorService writer = Executors.newSingleThreadExecutor();

    private volatile long heardNs = System.nanoTime();
    private volatile long timeoutNs = 120 * Time.SECOND_NS;
    private @Nullable HostNic nic;
    private @Nullable HostTraffic traffic;
    private boolean isWarm;

    /** @param opener opens the device that some flags describe */
    public HostAgent(Function<List<String>, HostNic> opener, Console console) {
        this.opener = opener;
        this.console = console;
    }

    public void run(BufferedReader input) {
        Threads.startDaemon("jroce-orders", () -> read(input));
        Threads.startDaemon("jroce-watch", this::watch);
        report(new HostReport.Greeting(Lines.PROTOCOL));
        try {
            while (!Thread.interrupted()) {
                Order order = traffic == null ? orders.take() : orders.peek() == null ? null : orders.take();
                if (order != null) {
                    obey(order);
                } else {
                    requireNonNull(traffic).step(LONGEST_WAIT_NS);
                }
            }
        } catch (InterruptedException e) {
            // This is how an agent ends.
        } catch (IllegalArgumentException
                | IllegalStateException
                | RunFailure
                | DeviceException
                | LinuxException
                | UncheckedIOException e) {
            console.out().println(Lines.of(new HostReport.Failed(String.valueOf(e.getMessage()))));
        } finally {
            finish();
            writer.shutdown();
        }
    }

    /** A ping is answered here, because the other thread may be busy for seconds while it sets up. */
    private void read(BufferedReader input) {
        try {
            input.lines()
                    .flatMap(line -> Lines.parse(line, Order.class).stream())
                    .forEach(order -> {
                        heardNs = System.nanoTime();
                        if (order instanceof Order.Heartbeat ping) {
                            timeoutNs = ping.timeoutNs();
                            console.out().println(Lines.of(new HostReport.HeartbeatAnswer(ping.sentNs(), heardNs)));
                        } else if (order instanceof Order.Abandon abandon) {
                            abandoned.put(abandon.port(), abandon.reason());
                        } else {
                            orders.add(order);
                        }
                    });
        } finally {
            main.interrupt();
        }
    }

    private void watch() {
        while (System.nanoTime() - heardNs < timeoutNs) {
            LockSupport.parkNanos(WATCH_INTERVAL_MS * Time.MILLISECOND_NS);
        }
        console.notice("stopped, since no order came for " + Units.formatTime(timeoutNs));
        main.interrupt();
    }

    private void obey(Order order) throws InterruptedException {
        Duration timeout = Duration.ofNanos(timeoutNs);
        if (order instanceof Order.Open open) {
            nic = opener.apply(open.flags());
            report(new HostReport.DeviceOpened(
                    nic.address().getHostAddress(), nic.device().pathMtu()));
        } else if (order instanceof Order.Prepare prepare) {
            abandoned.clear();
            warmUp(prepare.job());
            traffic = new HostTraffic(requireNonNull(nic).device(), prepare.job(), this::report);
            report(new HostReport.Prepared(traffic.prepare(timeout)));
        } else if (order instanceof Order.Connect connect) {
            requireNonNull(traffic).connect(connect.peers());
            requireNonNull(traffic).meetPerftests(timeout, abandoned);
            report(new HostReport.Connected());
        } else if (order instanceof Order.Start start) {
            requireNonNull(traffic).start(start.atNs());
        } else if (order instanceof Order.Stop) {
            requireNonNull(traffic).stop();
        } else {
            finish();
        }
    }

    private void warmUp(HostJob job) throws InterruptedException {
        if (!isWarm) {
            isWarm = true;
            HostNic own = requireNonNull(nic);
            try {
                AgentWarmUp.run(
                        own.warmUpOptions(),
                        job.parts().stream().map(HostJob.JobPart::workload).toList(),
                        own.warmUpLimit());
            } catch (DeviceException | LinuxException e) {
                console.notice("warning: the warm-up failed, so the start of the run will be slow: " + e.getMessage());
            }
        }
    }

    private void finish() {
        CloseHelper.closeAll(traffic, nic == null ? null : nic.device());
        traffic = null;
        nic = null;
    }

    private void report(HostReport report) {
        writer.execute(() -> console.out().println(Lines.of(report)));
    }
}
