package org.jroce.run;

import java.nio.file.Path;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.jroce.linux.unix.Caller;
import org.jroce.linux.unix.ServiceSocket;
import org.jroce.linux.unix.SocketFolder;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.internal.Devices;
import org.jroce.verbs.internal.device.Wiring;
import org.jspecify.annotations.Nullable;

/**
 * A NIC for other processes. Each makes its control calls over a Unix socket ({@link CallHandler}), posts through
 * shared memory ({@link PostRing}), and polls shared memory for completions ({@link HostedCq}). The engine reaches
 * their buffers by itself ({@link RemoteMemoryBuffer}).
 */
public final class VerbsService implements AutoCloseable {
    private final Device device;
    private final Adapter adapter;
    private final ClientProcesses programs;
    private final ServiceSocket socket;
    private final WarningPrinter notices;
    private volatile boolean closing;

    /**
     * @param interfaceName null for a NIC that reaches only itself
     * @param notices hears why a program's call or QP has failed
     */
    public VerbsService(@Nullable String interfaceName, DeviceOptions options, Consumer<String> notices) {
        ServicePort port = new ServicePort(interfaceName);
        this.notices = new WarningPrinter(notices);
        this.device = Devices.open(port, options, Wiring.real());
        try {
            this.adapter = new Adapter(port, device);
            this.programs = new ClientProcesses(adapter.courier);
            this.socket = SocketFolder.ofUser().newService();
        } catch (RuntimeException e) {
            CloseHelper.quietClose(device);
            throw e;
        }
        adapter.onEngine(() -> {
            adapter.engine.host(programs);
            port.onEvent(event -> {
                adapter.gids.update(port.gids());
                programs.onPortEvent(event);
            });
            adapter.gids.update(port.gids());
        });
        socket.serve(this::serve);
    }

    public Device device() {
        return device;
    }

    /** A private folder that holds the socket, and is removed at the end. */
    public Path folder() {
        return socket.folder();
    }

    /** Throws if the engine has stopped, as it does when its capture cannot be written. */
    public void requireRunning() {
        adapter.parts.driver().requireRunning();
    }

    private void serve(Caller caller) {
        try (caller) {
            ClientProcess program =
                    adapter.parts.driver().call(() -> programs.add(new ClientProcess(adapter, caller, notices)));
            try {
                new CallHandler(caller, program).run();
            } finally {
                adapter.onEngine(() -> programs.close(program));
            }
        } catch (RuntimeException e) {
            if (!closing) {
                notices.tell("process " + caller.pid() + " loses the device: " + e.getMessage());
            }
        }
    }

    /** Peers are told of the connections that are still up. */
    @Override
    public void close() {
        closing = true;
        try (notices;
                socket;
                device) {
            adapter.onEngine(programs::closeAll);
        }
    }
}
