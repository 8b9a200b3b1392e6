package org.jroce.run;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.agrona.CloseHelper;
import org.jroce.linux.unix.AnsweringSocket;
import org.jroce.linux.unix.Caller;
import org.jroce.linux.unix.ServiceSocket;
import org.jroce.linux.unix.SocketFolder;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.ResumedRead;
import org.jspecify.annotations.Nullable;

/**
 * A NIC for other processes. Each makes its control calls over a Unix socket ({@link CallHandler}), posts through
 * shared memory ({@link PostRing}), and polls shared memory for completions ({@link UserCq}). The engine reads and
 * writes their buffers directly ({@link RemoteMemoryBuffer}).
 */
public final class VerbsService implements AutoCloseable {
    private final SharedDevice device;
    private final ServiceWarmUp warmUp;
    private final ServiceSocket socket;
    private final AnsweringSocket fileRequests;
    private final WarningPrinter warnings;
    private volatile boolean closing;
    private volatile boolean hasHadProgram;

    /**
     * The service of one {@code jroce run}.
     *
     * @param interfaceName null for a NIC that reaches only itself
     * @param warnings is told why a program's call or QP has failed
     */
    public static VerbsService forOneRun(
            @Nullable String interfaceName, DeviceOptions options, ServiceWarmUp warmUp, Consumer<String> warnings) {
        return new VerbsService(
                new ServicePort(interfaceName),
                options,
                warmUp,
                new WarningPrinter(warnings, false),
                SocketFolder.ofUser()::newService);
    }

    /** A service that outlives its programs, and shares no terminal with them. It tells each its own warnings. */
    public static VerbsService forHost(
            String host,
            String interfaceName,
            DeviceOptions options,
            Supplier<ServiceSocket> socket,
            Consumer<String> log) {
        return new VerbsService(
                new ServicePort(host, interfaceName),
                options,
                ServiceWarmUp.none(),
                new WarningPrinter(log, true),
                socket);
    }

    private VerbsService(
            ServicePort port,
            DeviceOptions options,
            ServiceWarmUp warmUp,
            WarningPrinter warnings,
            Supplier<ServiceSocket> newSocket) {
        this.warnings = warnings;
        this.warmUp = warmUp;
        this.device = SharedDevice.open(port, options);
        ServiceSocket opened = null;
        try {
            opened = newSocket.get();
            DeviceFiles files = new DeviceFiles(opened.folder(), device);
            this.fileRequests = new SocketFolder(opened.folder()).serveAt("files", caller -> update(files, caller));
            this.socket = opened;
        } catch (RuntimeException e) {
            CloseHelper.quietCloseAll(opened, device);
            throw e;
        }
        device.driver.run(() -> {
            port.onEvent(event -> {
                device.gids.update(port.gids());
                device.programs.onPortEvent(event);
            });
            device.gids.update(port.gids());
        });
        socket.serve(this::serve);
    }

    /** Hanging up tells the caller that the files are ready. */
    private synchronized void update(DeviceFiles files, SocketChannel caller) throws IOException {
        try (caller) {
            if (!closing) {
                files.update();
            }
        } catch (IllegalStateException e) {
            // The engine has stopped, so the files stay as they were.
        }
    }

    public void resumeReadsAs(ResumedRead choice) {
        device.resumesReadsWithFirst = choice == ResumedRead.RESTARTS;
    }

    /** Whether any process has loaded the library and looked for a device. */
    public boolean hasHadProgram() {
        return hasHadProgram;
    }

    /** How many processes use the device now. */
    public int programs() {
        return device.driver.call(device.programs::count);
    }

    public boolean isPortUp() {
        return device.port.isUp();
    }

    public Device device() {
        return device.api;
    }

    /** A private folder that holds the socket, and is removed at the end. */
    public Path folder() {
        return socket.folder();
    }

    /** Throws if the engine has stopped, as it does when its capture cannot be written. */
    public void requireRunning() {
        device.driver.requireRunning();
    }

    private void serve(Caller caller) {
        hasHadProgram = true;
        try (caller) {
            ClientProcess program = device.driver.call(
                    () -> device.programs.add(new ClientProcess(device, caller.pid(), caller::hangUp, warnings)));
            warmUp.start(device.port.hasInterface(), warnings);
            try {
                new CallHandler(caller, program, warmUp).run();
            } finally {
                device.driver.run(() -> device.programs.close(program));
            }
        } catch (RuntimeException e) {
            if (!closing) {
                warnings.tell("process " + caller.pid() + " loses the device: " + e.getMessage());
            }
        }
    }

    @Override
    public synchronized void close() {
        closing = true;
        try (warnings;
                socket;
                fileRequests) {
            device.close();
        }
    }
}
