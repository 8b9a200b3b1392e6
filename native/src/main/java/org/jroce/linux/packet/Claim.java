package org.jroce.linux.packet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Optional;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.sys.Struct;

/**
 * A name that only one jroce device in this network namespace can hold. It is an abstract Unix socket, so the kernel
 * gives it up however the process ends.
 */
public final class Claim implements AutoCloseable {
    private final Descriptor socket;

    private Claim(Descriptor socket) {
        this.socket = socket;
    }

    public static Optional<Claim> tryTake(String name) {
        Descriptor socket = openSocket();
        if (socket.tryBind(addressOf(name))) {
            return Optional.of(new Claim(socket));
        }
        socket.close();
        return Optional.empty();
    }

    /** Checks the name without taking it even for a moment. If the check fails, the name counts as taken. */
    public static boolean isTaken(String name) {
        try (Descriptor socket = openSocket()) {
            return socket.tryConnect(addressOf(name));
        } catch (LinuxException e) {
            return true; // A packet can cause this call, so a shortage of descriptors must not stop the engine.
        }
    }

    private static Descriptor openSocket() {
        return Descriptor.socket(LibC.AF_UNIX, LibC.SOCK_DGRAM, 0, "open a Unix socket");
    }

    private static Struct addressOf(String name) {
        Struct address = Struct.ofBytes(("..\0jroce/" + name).getBytes(US_ASCII));
        address.putShort(0, (short) LibC.AF_UNIX);
        return address;
    }

    @Override
    public void close() {
        socket.close();
    }
}
