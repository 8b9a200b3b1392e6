package org.jroce.run;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.jroce.core.address.Gid;
import org.jroce.linux.net.PrivateHost;
import org.jroce.linux.process.JitCompiler;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.sys.Resources;
import org.jroce.linux.sys.Threads;
import org.jroce.run.WarmUpProgram.WarmUpQp;
import org.jroce.transport.queue.Verb;
import org.jroce.verbs.DeviceOptions;
import org.jspecify.annotations.Nullable;

/**
 * Has the JIT compile the packet path while the first program sets itself up. The traffic runs on NICs of its own, in
 * memory and between private network namespaces, so no program, capture or counter sees it.
 */
public final class ServiceWarmUp {
    private static final int LINK_MTU_BYTES = 1500;
    private static final int SHORT_MESSAGE_BYTES = 8;

    private final DeviceOptions options;
    private final Duration limit;
    private final Resources resources = new Resources();
    private final List<ConnectedQps> pairs = new ArrayList<>();
    private @Nullable Thread thread;
    private Cabling cabling = (here, there, hereAddress, thereAddress, mtuBytes) -> {
        here.cableTo(there, hereAddress, thereAddress, mtuBytes);
        return () -> {};
    };

    /** Joins two private hosts, whose interfaces get these addresses, until the result is closed. */
    public interface Cabling {
        AutoCloseable join(PrivateHost here, PrivateHost there, Gid hereAddress, Gid thereAddress, int mtuBytes);
    }

    private record ConnectedQps(WarmUpQp requester, WarmUpQp responder) {}

    /** @param options those of the real NIC that change which code a packet runs through */
    public ServiceWarmUp(DeviceOptions options, Duration limit) {
        this.options = options;
        this.limit = limit;
    }

    public static ServiceWarmUp none() {
        return new ServiceWarmUp(DeviceOptions.defaults(), Duration.ZERO);
    }

    /** Only the first call does anything. */
    synchronized void start(boolean hasInterface, WarningPrinter warnings) {
        if (thread == null && !limit.isZero()) {
            thread = Threads.startDaemon("jroce-warm-up", () -> run(hasInterface, warnings));
        }
    }

    /** For NICs on interfaces that are up before any program is. Returns when the warm-up has ended. */
    public void runNow(Cabling between, Consumer<String> warnings) {
        cabling = between;
        try (WarningPrinter printer = new WarningPrinter(warnings, false)) {
            start(true, printer);
            await();
        }
    }

    synchronized void await() {
        if (thread != null) {
            Threads.join(thread);
        }
    }

    private void run(boolean hasInterface, WarningPrinter warnings) {
        try {
            if (!hasInterface || !tryPrivateHosts(warnings)) {
                connectToItself(resources.own(new WarmUpProgram(null, options, warnings)));
            }
            JitCompiler.warm(this::runRound, limit);
        } catch (InterruptedException | RuntimeException e) {
            warnings.tell("the warm-up failed, so the first messages will be slow: " + e.getMessage());
        } finally {
            CloseHelper.quietClose(resources);
            pairs.clear();
        }
    }

    private boolean tryPrivateHosts(WarningPrinter warnings) {
        PrivateHost here;
        PrivateHost there;
        try {
            here = resources.own(new PrivateHost());
            there = resources.own(new PrivateHost());
            resources.own(cabling.join(here, there, Gid.ofIpv4(0xC612_0001), Gid.ofIpv4(0xC612_0002), LINK_MTU_BYTES));
        } catch (LinuxException e) {
            return false; // Namespaces need more privilege than an interface does.
        }
        WarmUpProgram near =
                resources.own(here.call(() -> new WarmUpProgram(PrivateHost.INTERFACE, options, warnings)));
        WarmUpProgram far =
                resources.own(there.call(() -> new WarmUpProgram(PrivateHost.INTERFACE, options, warnings)));
        ConnectedQps pair = new ConnectedQps(near.createQp(), far.createQp());
        here.run(() -> near.connect(pair.requester, pair.responder));
        there.run(() -> far.connect(pair.responder, pair.requester));
        pairs.add(pair);
        connectToItself(near);
        return true;
    }

    private void connectToItself(WarmUpProgram program) {
        ConnectedQps pair = new ConnectedQps(program.createQp(), program.createQp());
        program.connect(pair.requester, pair.responder);
        program.connect(pair.responder, pair.requester);
        pairs.add(pair);
    }

    private void runRound() throws InterruptedException {
        for (int i = 0; i < JitCompiler.CALLS_PER_ROUND; i++) {
            for (ConnectedQps pair : pairs) {
                exchange(pair, i % 2 == 0 ? SHORT_MESSAGE_BYTES : WarmUpProgram.LONGEST_MESSAGE_BYTES);
            }
        }
    }

    private static void exchange(ConnectedQps pair, int bytes) throws InterruptedException {
        WarmUpProgram requester = pair.requester.owner();
        WarmUpProgram responder = pair.responder.owner();
        responder.post(pair.responder, Verb.RECEIVE, bytes, pair.requester);
        for (Verb verb : List.of(Verb.SEND, Verb.WRITE, Verb.READ)) {
            requester.post(pair.requester, verb, bytes, pair.responder);
        }
        requester.awaitCompletions();
        responder.awaitCompletions();
    }
}
