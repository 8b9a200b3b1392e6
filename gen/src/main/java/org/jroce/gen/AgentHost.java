package org.jroce.gen;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jroce.core.units.Time;
import org.jroce.gen.plan.PlanHost;
import org.jroce.gen.protocol.HostReport;
import org.jroce.gen.protocol.Lines;
import org.jroce.gen.protocol.Order;
import org.jroce.report.Console;
import org.jroce.report.RunFailure;
import org.jroce.report.Shell;

/** A host that runs jroce. */
final class AgentHost extends RemoteHost {
    /** The first answers come from code that is not compiled yet, so the clock is read several times. */
    private static final int FIRST_PINGS = 8;

    /** An older reading of the clock is given up for a worse one, because two clocks drift apart. */
    private static final long CLOCK_LIFETIME_NS = 10 * Time.SECOND_NS;

    private final Deque<HostReport> reports = new ArrayDeque<>();
    private final long timeoutNs;
    private int pongs;
    private boolean hasGreeted;
    private long clockOffsetNs;
    private long roundTripNs = Time.NEVER;
    private long clockReadNs;

    /** @param launcher the path of this jroce, which a host uses if it has that file too */
    AgentHost(int number, PlanHost plan, String launcher, long timeoutNs, Executor lab, Console console) {
        super(number, plan, lab, console);
        this.timeoutNs = timeoutNs;
        String own = Shell.quote(launcher);
        // One line, since the shell may read ahead. Nothing else is sent until the agent has greeted.
        shell.send(
                plan.command() != null
                        ? plan.command() + " gen --agent; exit"
                        : "if [ -x " + own + " ]; then exec " + own + " gen --agent; fi; exec jroce gen --agent");
    }

    @Override
    void take(String line, long arrivedNs) {
        try {
            Lines.parse(line, HostReport.class).ifPresent(report -> take(report, arrivedNs));
        } catch (RunFailure e) {
            fail(printable(String.valueOf(e.getMessage())));
        }
    }

    private void take(HostReport report, long arrivedNs) {
        if (report instanceof HostReport.Greeting hello) {
            if (hello.protocol() != Lines.PROTOCOL) {
                fail("its jroce is of another release than this one");
            }
            hasGreeted = true;
            ping();
        } else if (report instanceof HostReport.HeartbeatAnswer pong) {
            readClock(pong, arrivedNs);
        } else if (report instanceof HostReport.Failed failed) {
            fail(printable(failed.reason()));
        } else {
            reports.addLast(report);
        }
    }

    /** As in NTP, the host is taken to have read its clock halfway through the quickest round trip. */
    private void readClock(HostReport.HeartbeatAnswer pong, long arrivedNs) {
        long tripNs = arrivedNs - pong.pingSentNs();
        if (tripNs <= roundTripNs || arrivedNs - clockReadNs > CLOCK_LIFETIME_NS) {
            roundTripNs = tripNs;
            clockReadNs = arrivedNs;
            clockOffsetNs = pong.hostNs() - (pong.pingSentNs() + tripNs / 2);
        }
        if (++pongs < FIRST_PINGS) {
            ping();
        }
    }

    @Override
    void ping() {
        if (hasGreeted) {
            tell(new Order.Heartbeat(System.nanoTime(), timeoutNs));
        }
    }

    @Override
    boolean isUp() {
        return pongs >= FIRST_PINGS;
    }

    void tell(Order order) {
        shell.send(Lines.of(order));
    }

    /** Takes its oldest report, if that is of this kind. */
    <T extends HostReport> Optional<T> next(Class<T> kind) {
        return kind.isInstance(reports.peekFirst()) ? Optional.of(kind.cast(reports.removeFirst())) : Optional.empty();
    }

    long roundTripNs() {
        return roundTripNs;
    }

    long onItsClock(long ownNs) {
        return ownNs + clockOffsetNs;
    }

    /** Two machines' clocks count from their own boots, so only a host on this machine has ours. */
    boolean sharesThisMachine() {
        return Math.abs(clockOffsetNs) <= roundTripNs;
    }
}
