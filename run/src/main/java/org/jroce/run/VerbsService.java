package org.jroce.run;

import java.nio.file.Path;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.jroce.linux.unix.Caller;
import org.jroce.linux.unix.ServiceSocket;
import org.jroce.linux.unix.SocketFolder;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceOptions;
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
    private final WarningPrinter warnings;
    private volatile boolean closing;

    /**
     * @param interfaceName null for a NIC that reaches only itself
     * @param warnings is told why a program's call or QP has failed
     */
    public VerbsService(
            @Nullable String interfaceName, DeviceOptions options, ServiceWarmUp warmUp, Consumer<String> warnings) {
        ServicePort port = new ServicePort(interfaceName);
        this.warnings = new WarningPrinter(warnings);
        this.warmUp = warmUp;
        this.device = SharedDevice.open(port, options);
        try {
            this.socket = SocketFolder.ofUser().newService();
        } catch (RuntimeException e) {
            CloseHelper.quietClose(device);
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
        try (caller) {
            ClientProcess program = device.driver.call(
                    () -> device.programs.add(new ClientProcess(device, caller.pid(), caller::hangUp, warnings)));
            warmUp.start(device.port.interfaceIndex() != 0, warnings);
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
    public void close() {
        closing = true;
        try (warnings;
                socket) {
            device.close();
        }
    }
}
