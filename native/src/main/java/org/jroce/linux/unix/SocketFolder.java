package org.jroce.linux.unix;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;

/**
 * Where one user's jroce processes keep their Unix sockets: {@code /tmp/jroce-UID}, or {@code $JROCE_RUNTIME_DIR}. It
 * does not follow XDG_RUNTIME_DIR, which differs between a login and the same user under sudo.
 */
public final class SocketFolder {
    private static final String SUFFIX = ".sock";
    private static final int MAX_PATH_BYTES = 106;
    private static final AtomicInteger SERIAL = new AtomicInteger();

    private final Path folder;

    public SocketFolder(Path folder) {
        this.folder = folder;
    }

    public static SocketFolder ofUser() {
        String chosen = System.getenv("JROCE_RUNTIME_DIR");
        return new SocketFolder(Path.of(
                chosen == null || chosen.isEmpty() ? "/tmp/jroce-" + LibC.get().getuid() : chosen));
    }

    public Path path() {
        return folder;
    }

    /** Listens on a new socket, and answers each connection with the text that the supplier gives. */
    public AnsweringSocket answerWith(Supplier<String> answer) {
        try {
            return new AnsweringSocket(requireShort(newEntry(SUFFIX)), answer);
        } catch (IOException e) {
            throw cannotListen(e);
        }
    }

    /** Listens for the programs of one {@code jroce run}. */
    public ServiceSocket newService() {
        try {
            return new ServiceSocket(Files.createDirectory(newEntry(".run")));
        } catch (IOException e) {
            throw cannotListen(e);
        }
    }

    private Path newEntry(String suffix) throws IOException {
        Files.createDirectories(
                folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        requirePrivate();
        // Processes in different PID namespaces may share the folder.
        return folder.toAbsolutePath()
                .resolve(ProcessHandle.current().pid() + "-" + SERIAL.incrementAndGet() + "-"
                        + Integer.toHexString(new SplittableRandom().nextInt()) + suffix);
    }

    static Path requireShort(Path socket) {
        if (socket.toString().getBytes(UTF_8).length > MAX_PATH_BYTES) {
            throw new LinuxException("the path " + socket + " is too long for a Unix socket");
        }
        return socket;
    }

    private LinuxException cannotListen(IOException e) {
        return new LinuxException("cannot make a socket in " + folder + ": " + e.getMessage());
    }

    /** Returns each socket's answer. A socket whose process has died is removed, and a silent one is skipped. */
    public List<String> askAll(Duration timeout) {
        if (!Files.exists(folder, LinkOption.NOFOLLOW_LINKS)) {
            return List.of();
        }
        try {
            requirePrivate();
            try (Stream<Path> entries = Files.list(folder)) {
                return entries.filter(file -> file.toString().endsWith(SUFFIX))
                        .sorted()
                        .flatMap(file -> AnsweringSocket.ask(file, timeout).stream())
                        .toList();
            }
        } catch (IOException e) {
            throw new LinuxException("cannot read " + folder + ": " + e.getMessage());
        }
    }

    /** Checks the owner and the mode, because another user could have made the folder in /tmp first. */
    private void requirePrivate() throws IOException {
        Map<String, Object> stat = Files.readAttributes(folder, "unix:uid,mode,isDirectory", LinkOption.NOFOLLOW_LINKS);
        boolean isPrivate = stat.get("mode") instanceof Integer mode && (mode & 0077) == 0;
        if (!isPrivate
                || !Objects.equals(stat.get("isDirectory"), true)
                || !Objects.equals(stat.get("uid"), LibC.get().getuid())) {
            throw new LinuxException(folder + " must be a folder of your own, with mode 700");
        }
    }
}
