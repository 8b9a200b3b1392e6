package org.jroce.linux.unix;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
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
        return new SocketFolder(Path.of(chosen == null || chosen.isEmpty() ? "/tmp/jroce-" + outerUid() : chosen));
    }

    /** Inside {@code unshare -r} every user is root, but the files in /tmp still belong to who they are outside. */
    private static long outerUid() {
        long uid = Integer.toUnsignedLong(LibC.get().getuid());
        try {
            for (String line : Files.readAllLines(Path.of("/proc/self/uid_map"))) {
                String[] insideOutsideCount = line.strip().split(" +", -1);
                long offset = uid - Long.parseLong(insideOutsideCount[0]);
                if (offset >= 0 && offset < Long.parseLong(insideOutsideCount[2])) {
                    return Long.parseLong(insideOutsideCount[1]) + offset;
                }
            }
        } catch (IOException e) {
            // This kernel has no user namespaces.
        }
        return uid;
    }

    /** Makes a private folder in this one, unless it exists. */
    public SocketFolder child(String name) {
        SocketFolder child = new SocketFolder(folder.toAbsolutePath().resolve(name));
        try {
            create();
            child.create();
        } catch (IOException e) {
            throw cannotListen(e);
        }
        return child;
    }

    public Path path() {
        return folder;
    }

    /** Listens on a new socket, and answers each connection with the text that the supplier gives. */
    public AnsweringSocket answerWith(Supplier<String> answer) {
        return answerAt(uniqueName(), answer);
    }

    public AnsweringSocket answerAt(String name, Supplier<String> answer) {
        return serveAt(name, caller -> {
            try (caller) {
                Channels.newOutputStream(caller).write(answer.get().getBytes(UTF_8));
            }
        });
    }

    public AnsweringSocket serveAt(String name, AnsweringSocket.Answerer answerer) {
        try {
            create();
            return new AnsweringSocket(requireShort(socketAt(name)), answerer);
        } catch (IOException e) {
            throw cannotListen(e);
        }
    }

    /** Listens for the programs of one {@code jroce run}. */
    public ServiceSocket newService() {
        return newService(uniqueName() + ".run");
    }

    /** Listens for programs, in a folder of this name. */
    public ServiceSocket newService(String name) {
        try {
            return new ServiceSocket(child(name).folder);
        } catch (IOException e) {
            throw cannotListen(e);
        }
    }

    /** Deletes the folder with all that is in it. This follows no link, since some lead into /proc and /sys. */
    public void deleteAllBut(List<Path> kept) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                if (!kept.contains(file)) {
                    Files.deleteIfExists(file);
                }
            }
        }
    }

    private void create() throws IOException {
        Files.createDirectories(
                folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        requirePrivate();
    }

    private Path socketAt(String name) {
        return folder.toAbsolutePath().resolve(name + SUFFIX);
    }

    /** Processes in different PID namespaces may share the folder. */
    private static String uniqueName() {
        return ProcessHandle.current().pid() + "-" + SERIAL.incrementAndGet() + "-"
                + Integer.toHexString(new SplittableRandom().nextInt());
    }

    /** Empty if nobody listens on the socket of this name. */
    public Optional<InputStream> open(String name) {
        try {
            requirePrivate();
            return Optional.of(Channels.newInputStream(SocketChannel.open(UnixDomainSocketAddress.of(socketAt(name)))));
        } catch (IOException e) {
            return Optional.empty();
        }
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
