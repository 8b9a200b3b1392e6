package org.jroce.perf.run;

import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jroce.perf.control.CmControlListener;
import org.jroce.perf.control.ControlChannel;
import org.jroce.perf.measure.Tally;
import org.jroce.perf.report.Notices;
import org.jroce.perf.report.SharedConsole;
import org.jroce.report.RunFailure;
import org.jspecify.annotations.Nullable;

/**
 * The clients that a server is serving at the same time, each on a thread of its own. If the main device is shared,
 * they all use it. Otherwise one has it, and each of the others gets a device for the time of its test.
 */
final class Clients implements AutoCloseable {
    private final TestRunner runner;
    private final TestDevices devices;
    private final @Nullable CmControlListener listener;
    private final SharedConsole console;
    private final Runnable afterEach;
    private final List<Thread> threads = new ArrayList<>();
    private final AtomicInteger count = new AtomicInteger();
    private final AtomicInteger usersOfMain = new AtomicInteger();
    private volatile @Nullable UncheckedIOException ownFailure;

    /** @param afterEach runs on a client's thread, once its place is free */
    Clients(TestRunner runner, @Nullable CmControlListener listener, SharedConsole console, Runnable afterEach) {
        this.runner = runner;
        this.devices = runner.devices();
        this.listener = listener;
        this.console = console;
        this.afterEach = afterEach;
    }

    int count() {
        return count.get();
    }

    boolean useMainDevice() {
        return usersOfMain.get() > 0;
    }

    /** A file that the server cannot write is no client's fault, and would fail every later test too. */
    void requireHealthy() {
        UncheckedIOException failure = ownFailure;
        if (failure != null) {
            throw failure;
        }
    }

    /** Takes over the channel, also if this fails. */
    void add(ControlChannel channel) {
        TestDevice device;
        try {
            device = deviceFor(channel);
        } catch (RuntimeException e) {
            channel.close();
            runner.reporting().tally().count(Tally.Outcome.FAILED);
            throw e;
        }
        boolean isMain = devices.main().equals(Optional.of(device));
        usersOfMain.addAndGet(isMain ? 1 : 0);
        count.incrementAndGet();
        Thread thread = new Thread(() -> serve(channel, device, isMain), "jroce-client");
        thread.setDaemon(true);
        threads.removeIf(each -> !each.isAlive());
        threads.add(thread);
        thread.start();
    }

    private TestDevice deviceFor(ControlChannel channel) {
        if (!useMainDevice()) {
            return devices.mainFor(channel);
        }
        TestDevice main = devices.main().orElseThrow();
        if (!main.isShared()) {
            return devices.anotherFor(channel);
        }
        if (!devices.isMainFor(channel)) {
            throw new RunFailure(channel.peer() + " came by another interface than "
                    + main.device().name() + ", on which the other clients share one device");
        }
        return main;
    }

    private void serve(ControlChannel channel, TestDevice device, boolean isMain) {
        SharedConsole.ClientConsole own = console.forClient(channel.peerAddress());
        Notices notices = new Notices(own.console(), runner.plan().output().isStock());
        String failure = null;
        try (TestDevice closed = isMain ? null : device;
                channel) {
            runner.run(device, channel, listener, notices, own::follow);
        } catch (InterruptedException e) {
            return;
        } catch (UncheckedIOException e) {
            ownFailure = e;
            return;
        } catch (RuntimeException | OutOfMemoryError e) {
            failure = Objects.requireNonNullElse(e.getMessage(), e.toString());
        } finally {
            usersOfMain.addAndGet(isMain ? -1 : 0);
            count.decrementAndGet();
            own.finish();
        }
        if (failure != null) {
            notices.release(true);
            own.console().notice(failure);
        }
        afterEach.run();
    }

    /** Ends each test as Ctrl-C would, and waits until it has written its files. */
    @Override
    public void close() {
        threads.forEach(Thread::interrupt);
        boolean wasInterrupted = false;
        for (Thread thread : threads) {
            while (thread.isAlive()) {
                try {
                    thread.join();
                } catch (InterruptedException e) {
                    wasInterrupted = true; // The device must not be closed under a test.
                }
            }
        }
        if (wasInterrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
