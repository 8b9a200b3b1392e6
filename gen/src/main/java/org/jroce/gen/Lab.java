package org.jroce.gen;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jroce.core.units.Time;
import org.jroce.gen.plan.PlanHost;
import org.jroce.gen.protocol.HostReport;
import org.jroce.gen.protocol.Order;
import org.jroce.report.Console;

/** The shells to all of a plan's hosts. What they say is handled on the one thread that waits in {@link #runUntil}. */
final class Lab implements AutoCloseable {
    private static final long PING_INTERVAL_NS = Time.SECOND_NS;

    /**
     * Waking up costs a host on this machine its core, so it is done often only where a perftest must start on time.
     */
    private static final long WAIT_MS = 200;

    private static final long WAIT_WITH_PERFTEST_MS = 10;
    private static final long EXIT_NS = 1500 * Time.MILLISECOND_NS;

    final List<RemoteHost> hosts = new ArrayList<>();
    final long timeoutNs;

    private final BlockingQueue<Runnable> events = new LinkedBlockingQueue<>();
    private final long waitMs;
    private Runnable meanwhile = () -> {};
    private long nextPingNs = System.nanoTime();

    /** @param timeout how long a host may be silent */
    Lab(List<PlanHost> plan, String launcher, Duration timeout, Console console) {
        this.timeoutNs = timeout.toNanos();
        this.waitMs = plan.stream().anyMatch(PlanHost::runsPerftest) ? WAIT_WITH_PERFTEST_MS : WAIT_MS;
        try {
            for (PlanHost host : plan) {
                hosts.add(
                        host.runsPerftest()
                                ? new PerftestHost(hosts.size(), host, timeoutNs, events::add, console)
                                : new AgentHost(hosts.size(), host, launcher, timeoutNs, events::add, console));
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Those that have not failed. */
    List<AgentHost> agents() {
        return working(AgentHost.class);
    }

    <T extends RemoteHost> List<T> working(Class<T> kind) {
        return hosts.stream()
                .filter(RemoteHost::works)
                .filter(kind::isInstance)
                .map(kind::cast)
                .toList();
    }

    /** Has every wait from now on also run this task. */
    void meanwhile(Runnable task) {
        meanwhile = task;
    }

    /** Returns false if the time ran out first. */
    boolean runUntil(BooleanSupplier condition, long limitNs) throws InterruptedException {
        long startNs = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - startNs > limitNs) {
                return false;
            }
            Runnable event = events.poll(waitMs, TimeUnit.MILLISECONDS);
            for (int left = events.size(); event != null; event = left-- > 0 ? events.poll() : null) {
                event.run();
            }
            meanwhile.run();
            if (System.nanoTime() - nextPingNs >= 0) {
                nextPingNs = System.nanoTime() + Math.min(PING_INTERVAL_NS, timeoutNs / 4);
                for (RemoteHost host : working(RemoteHost.class)) {
                    host.ping();
                    host.failIfSilent(timeoutNs);
                }
            }
        }
        return true;
    }

    void awaitHosts() throws InterruptedException {
        runUntil(() -> working(RemoteHost.class).stream().allMatch(RemoteHost::isUp), 2 * timeoutNs);
        working(RemoteHost.class).stream()
                .filter(host -> !host.isUp())
                .forEach(host -> host.fail("it prints, but does not run our commands"));
    }

    /** Gives each agent an order, and returns their answers by host. An agent that gives none has failed. */
    <T extends HostReport> Map<Integer, T> ask(Function<AgentHost, Order> order, Class<T> kind)
            throws InterruptedException {
        Map<Integer, T> answers = new HashMap<>();
        agents().forEach(agent -> agent.tell(order.apply(agent)));
        runUntil(
                () -> {
                    agents().forEach(agent -> agent.next(kind).ifPresent(answer -> answers.put(agent.number, answer)));
                    return agents().stream().allMatch(agent -> answers.containsKey(agent.number));
                },
                4 * timeoutNs);
        agents().stream()
                .filter(agent -> !answers.containsKey(agent.number))
                .forEach(agent -> agent.fail("it did not get ready in time"));
        return answers;
    }

    @Override
    public void close() {
        hosts.forEach(RemoteHost::hangUp);
        long giveUpNs = System.nanoTime() + EXIT_NS;
        hosts.forEach(host -> host.shell.close(giveUpNs));
    }
}
