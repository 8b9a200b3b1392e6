package org.jroce.perf.run;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import org.jroce.perf.DamagedPacketWarning;
import org.jroce.perf.control.CmControlListener;
import org.jroce.perf.control.ControlChannel;
import org.jroce.perf.control.ControlListener;
import org.jroce.perf.control.TcpControlListener;
import org.jroce.perf.measure.Tally;
import org.jroce.perf.plan.ControlSettings;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.report.Notices;
import org.jroce.perf.report.Results;
import org.jroce.perf.report.SharedConsole;
import org.jroce.report.Console;
import org.jroce.report.RunFailure;
import org.jroce.verbs.ConnectionException;
import org.jroce.verbs.DeviceException;
import org.jspecify.annotations.Nullable;

/** Listens for clients. It serves one, or under {@code --stay_up} any number: in turn, or several at once. */
final class TestServer {
    private static final Duration ACCEPT_INTERVAL = Duration.ofMillis(10);

    private final Plan plan;
    private final TestRunner runner;
    private final TestDevices devices;
    private final Notices notices;
    private final SharedConsole console;
    private @Nullable DamagedPacketWarning damageWarning;

    TestServer(TestRunner runner, Notices notices, Console direct) {
        this.plan = runner.plan();
        this.runner = runner;
        this.devices = runner.devices();
        this.notices = notices;
        this.console = new SharedConsole(direct, plan.output());
    }

    /** @param places how many clients it serves at once. With one place, later clients wait for their turn */
    void run(int places) throws InterruptedException {
        ControlSettings control = plan.control();
        CmControlListener cmListener = plan.test().setup() == SetupMethod.TCP
                ? null
                : new CmControlListener(devices.main().orElseThrow().device(), control.port(), plan.test());
        try (ControlListener listener =
                cmListener == null ? new TcpControlListener(control, this::onStray) : cmListener) {
            String listening = "listening on " + listener.name() + " for a client, with RoCE on "
                    + devices.main().map(main -> main.device().name()).orElse("the interface that it comes in by");
            Runnable announce = () -> console.print(direct -> announce(listening, direct));
            announce.run();
            devices.warmUp(); // A client that connects meanwhile waits in the listener's backlog.
            if (places == 1) {
                serveInTurn(listener, cmListener, announce);
            } else {
                try (Clients clients = new Clients(runner, cmListener, console, announce)) {
                    serveAtOnce(listener, clients, places);
                }
            }
        }
    }

    private void onStray(String text) {
        if (!plan.output().isStock()) {
            console.notice(text);
        }
    }

    private void announce(String listening, Console direct) {
        Results.onListening(plan.output(), direct);
        if (!plan.output().isStock()) {
            direct.notice(listening);
        }
    }

    private void serveInTurn(ControlListener listener, @Nullable CmControlListener cmListener, Runnable announce)
            throws InterruptedException {
        while (true) {
            try (ControlChannel channel = awaitClient(listener)) {
                runner.run(devices.mainFor(channel), channel, cmListener, notices, results -> {});
            } catch (RunFailure | DeviceException | ConnectionException | IllegalArgumentException e) {
                if (!plan.control().stayUp()) {
                    throw e;
                }
                notices.release(true);
                console.notice(String.valueOf(e.getMessage()));
            }
            if (!plan.control().stayUp()) {
                return;
            }
            announce.run();
        }
    }

    private ControlChannel awaitClient(ControlListener listener) throws InterruptedException {
        damageWarning = null;
        while (!Thread.interrupted()) {
            Optional<ControlChannel> client = listener.poll();
            if (client.isPresent()) {
                return client.get();
            }
            idle(false);
        }
        throw new InterruptedException();
    }

    private void serveAtOnce(ControlListener listener, Clients clients, int places) throws InterruptedException {
        while (!Thread.interrupted()) {
            clients.requireHealthy();
            try {
                if (clients.count() < places ? admitNext(listener, clients) : refuseNext(listener, places)) {
                    continue;
                }
            } catch (UncheckedIOException e) {
                throw e;
            } catch (RuntimeException e) {
                console.notice(String.valueOf(e.getMessage())); // One client could not be served.
            }
            idle(clients.useMainDevice());
        }
        throw new InterruptedException();
    }

    private boolean admitNext(ControlListener listener, Clients clients) throws InterruptedException {
        Optional<ControlChannel> client = listener.poll();
        if (client.isPresent()) {
            damageWarning = null;
            clients.add(client.get());
        }
        return client.isPresent();
    }

    private boolean refuseNext(ControlListener listener, int places) throws InterruptedException {
        Optional<String> refusal =
                listener.refuseNext("the server has " + places + " clients, which is its --max_clients");
        refusal.ifPresent(line -> {
            runner.reporting().tally().count(Tally.Outcome.REFUSED);
            console.notice(line);
        });
        return refusal.isPresent();
    }

    /** Keeps the NIC running unless a test does, so that RDMA CM requests for other ports are rejected. */
    private void idle(boolean isMainInUse) throws InterruptedException {
        runner.memory().collectIfIdle();
        TestDevice main = devices.main().orElse(null);
        if (main == null || (isMainInUse && !main.isShared())) {
            Thread.sleep(ACCEPT_INTERVAL.toMillis());
            return;
        }
        if (damageWarning == null && !isMainInUse) {
            damageWarning = new DamagedPacketWarning(main.device(), console::notice);
        }
        main.runFor(ACCEPT_INTERVAL);
        if (damageWarning != null) {
            damageWarning.poll();
        }
    }
}
