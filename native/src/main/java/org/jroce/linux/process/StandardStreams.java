package org.jroce.linux.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.Optional;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.sys.Struct;

/** The standard streams of this process and of others, below what Java can reach. */
public final class StandardStreams {
    private static final int OUTPUT = 1;
    private static final int ERROR = 2;
    private static final int O_WRONLY_APPEND = 0x401;
    private static final int SYS_PIDFD_OPEN = 434;
    private static final int SYS_PIDFD_GETFD = 438;

    private StandardStreams() {}

    /** Lets go of our output and error streams, so that whoever reads them sees their end. The file must exist. */
    public static void redirectTo(Path file) {
        LibC libc = LibC.get();
        String action = "write to " + file;
        try (Descriptor log = new Descriptor(libc.open(file.toString(), O_WRONLY_APPEND), action)) {
            Errno.check(libc.dup2(log.fd(), OUTPUT), action);
            Errno.check(libc.dup2(log.fd(), ERROR), action);
        }
    }

    /** A copy of another process's standard error. Empty if the process has ended, or Linux is older than 5.6. */
    public static Optional<Descriptor> errorOf(int pid) {
        LibC libc = LibC.get();
        String action = "reach the standard error of process " + pid;
        try (Descriptor process = new Descriptor((int) libc.syscall(SYS_PIDFD_OPEN, pid, 0, 0), action)) {
            return Optional.of(new Descriptor((int) libc.syscall(SYS_PIDFD_GETFD, process.fd(), ERROR, 0), action));
        } catch (LinuxException e) {
            return Optional.empty();
        }
    }

    /** Writes the line in one piece. A failure goes unreported, since there is no better place for the report. */
    public static void printLine(Descriptor stream, String line) {
        Struct bytes = Struct.ofBytes((line + "\n").getBytes(UTF_8));
        LibC.get().write(stream.fd(), bytes.address(), bytes.capacity());
        Reference.reachabilityFence(bytes);
    }
}
