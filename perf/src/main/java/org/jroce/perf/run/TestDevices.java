package org.jroce.perf.run;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.agrona.CloseHelper;
import org.jroce.perf.control.ControlChannel;
import org.jroce.perf.control.TcpChannel;
import org.jroce.perf.plan.Addresses;
import org.jroce.perf.plan.Plan;
import org.jroce.report.Console;
import org.jspecify.annotations.Nullable;

/** Opens and checks the devices of a perftest command, and keeps the main one from test to test. */
final class TestDevices implements AutoCloseable {
    private static final int LARGEST_PATH_MTU_BYTES = 4096;

    private final Plan plan;
    private final DeviceSource source;
    private final DeviceUse mainUse;
    private final Console console;
    private final Set<String> warned = ConcurrentHashMap.newKeySet();

    /** A server that takes its interface from its client has no device until the first client connects. */
    private @Nullable TestDevice main;

    TestDevices(Plan plan, DeviceSource source, DeviceUse mainUse, Console console) {
        this.plan = plan;
        this.source = source;
        this.mainUse = mainUse;
        this.console = console;
        if (!source.followsClient()) {
            main = open(mainUse);
        }
    }

    Optional<TestDevice> main() {
        return Optional.ofNullable(main);
    }

    /** The main device, on the client's interface. If it is there already, it and its capture file are kept. */
    TestDevice mainFor(ControlChannel client) {
        if (!isMainFor(client)) {
            close();
            main = open(mainUse);
        }
        return requireNonNull(main);
    }

    boolean isMainFor(ControlChannel client) {
        Optional<String> name = follow(client);
        return main != null && (name.isEmpty() || main.device().name().equals(name.get()));
    }

    /** A device for one test, which the caller closes. */
    TestDevice anotherFor(ControlChannel client) {
        follow(client);
        return open(DeviceUse.BESIDE_OTHERS);
    }

    private Optional<String> follow(ControlChannel client) {
        return source.followsClient() && client instanceof TcpChannel tcp
                ? Optional.of(source.follow(tcp.localPort(), tcp.peerSocket()))
                : Optional.empty();
    }

    private TestDevice open(DeviceUse use) {
        TestDevice opened = new TestDevice(source, plan, use);
        try {
            printNewWarnings(opened, console);
            new Gauges(plan.output(), opened::counters).take(); // Throws if -W names an unknown counter.
            plan.testAt(opened.pathMtuBytes());
            Addresses.requireUsable(opened.device(), plan.path());
        } catch (RuntimeException e) {
            opened.close();
            throw e;
        }
        return opened;
    }

    void printNewWarnings(TestDevice device, Console to) {
        device.all().stream()
                .flatMap(each -> each.warnings().stream())
                .filter(warned::add)
                .forEach(warning -> to.notice("warning: " + warning));
    }

    void warmUp() throws InterruptedException {
        int chosenBytes = plan.path().pathMtuBytes();
        int withoutDeviceBytes = chosenBytes == 0 ? LARGEST_PATH_MTU_BYTES : chosenBytes;
        WarmUp.run(plan, source.forWarmUp(), main == null ? withoutDeviceBytes : main.pathMtuBytes(), console);
    }

    @Override
    public void close() {
        TestDevice closing = main;
        main = null;
        CloseHelper.close(closing);
    }
}
