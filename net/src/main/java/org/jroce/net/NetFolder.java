package org.jroce.net;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.agrona.CloseHelper;
import org.jroce.linux.unix.SocketFolder;
import org.jroce.report.RunFailure;

/**
 * Where other processes find a network. {@code jroce-net} reads it too, and removes it at the end.
 *
 * <pre>
 * NAME.net/lock             byte 0 is locked while the network is up, and byte 1 while the folder is cleared
 *          log              the JVM's output
 *          *.sock           for status and capture
 *          hN/socket        the service of a host
 *          hN/namespaces    a link to that host's namespaces
 * </pre>
 */
public final class NetFolder {
    static final String STATUS = "status";
    static final String JSON_STATUS = "json";
    static final String CAPTURE = "capture";

    private static final String LOCK = "lock";

    /** The collector would close a channel that nothing refers to, and so release its lock. */
    private static final List<FileChannel> HELD = new ArrayList<>();

    private final String name;

    public NetFolder(String name) {
        if (!name.matches("[A-Za-z0-9._-]+")) {
            throw new IllegalArgumentException("a network's name has letters, digits, '.', '_' and '-'");
        }
        this.name = name;
    }

    String name() {
        return name;
    }

    public Path path() {
        return SocketFolder.ofUser().path().toAbsolutePath().resolve(name + ".net");
    }

    SocketFolder sockets() {
        return new SocketFolder(path());
    }

    public Path log() {
        return path().resolve("log");
    }

    /** Takes the name until the process ends, and clears what a killed network has left. */
    public void claim() {
        try {
            boolean isClaimed;
            do {
                isClaimed = tryClaim();
            } while (!isClaimed);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write to " + path() + ": " + e.getMessage(), e);
        }
    }

    /** Returns false if the last network of this name has removed the folder meanwhile. */
    private boolean tryClaim() throws IOException {
        SocketFolder.ofUser().child(name + ".net");
        Path file = path().resolve(LOCK);
        FileChannel lock = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        FileLock clearing = lock.lock(1, 1, false);
        if (!Files.exists(file)) {
            lock.close();
            return false;
        }
        if (lock.tryLock(0, 1, false) == null) {
            lock.close();
            throw new RunFailure(
                    "the network '" + name + "' is up already. 'jroce net down' ends it, and --name starts another");
        }
        HELD.add(lock);
        sockets().deleteAllBut(List.of(path(), file));
        Files.createFile(log());
        clearing.release();
        return true;
    }

    public boolean isUp() {
        Optional<InputStream> status = sockets().open(STATUS);
        status.ifPresent(CloseHelper::quietClose);
        return status.isPresent();
    }

    public InputStream readStatus(boolean asJson) {
        return open(asJson ? JSON_STATUS : STATUS);
    }

    /** A pcap file that goes on until the network ends. */
    public InputStream readCapture() {
        return open(CAPTURE);
    }

    private InputStream open(String socket) {
        return sockets()
                .open(socket)
                .orElseThrow(() -> new RunFailure("the network '" + name + "' is not up; 'jroce net up' starts it"));
    }
}
