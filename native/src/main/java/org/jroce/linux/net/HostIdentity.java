package org.jroce.linux.net;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.UUID;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;

/**
 * Makes a {@link PrivateHost} look like a machine of its own to the programs that join it. MPI, UCX and NCCL would
 * otherwise see that they share a machine, and talk through its memory. It runs on that host's thread.
 */
public final class HostIdentity {
    private static final int CLONE_NEWNS_UTS_IPC = 0x0002_0000 | 0x0400_0000 | 0x0800_0000;
    private static final long MS_BIND = 0x1000;
    private static final long MS_SLAVE_RECURSIVELY = 0x8_4000;
    private static final long MS_NOSUID_NODEV_NOEXEC = 0xE;
    private static final int MNT_DETACH = 2;
    private static final Path HOSTS = Path.of("/etc/hosts");

    private HostIdentity() {}

    /**
     * Gives the thread its own host name, System V IPC and mounts, and links to them as {@code namespaces} in the
     * folder. The mounts of the real machine still show, but none of ours shows there.
     *
     * @param hostsLines what to add to {@code /etc/hosts}
     * @return what could not be done, as in a container that hides parts of {@code /sys}
     */
    public static List<String> assume(String name, String hostsLines, Path folder) {
        LibC libc = LibC.get();
        Errno.check(libc.unshare(CLONE_NEWNS_UTS_IPC), "make the namespaces of a host");
        Errno.check(libc.mount("none", "/", "none", MS_SLAVE_RECURSIVELY, 0), "keep a host's mounts to itself");
        Errno.check(libc.sethostname(name, name.length()), "name a host");
        try {
            Files.createSymbolicLink(
                    folder.resolve("namespaces"),
                    Path.of("/proc/thread-self/ns").toRealPath());
            cover(
                    Path.of("/proc/sys/kernel/random/boot_id"),
                    Files.writeString(folder.resolve("boot_id"), UUID.randomUUID() + "\n"));
            if (Files.exists(HOSTS)) {
                Path hosts = Files.writeString(folder.resolve("hosts"), hostsLines);
                cover(HOSTS, Files.write(hosts, Files.readAllBytes(HOSTS), StandardOpenOption.APPEND));
            }
            showOwnInterfaces(Files.createDirectory(folder.resolve("sysfs")));
            return List.of();
        } catch (LinuxException e) {
            return List.of(e.getMessage() + ", so its programs may see some of this machine's own network settings");
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write the files of " + name + ": " + e, e);
        }
    }

    /** sysfs shows the interfaces of the namespace that mounted it. The rest of /sys stays, with its cgroups. */
    private static void showOwnInterfaces(Path scratch) {
        Errno.check(
                LibC.get().mount("sysfs", scratch.toString(), "sysfs", MS_NOSUID_NODEV_NOEXEC, 0),
                "mount a host's sysfs");
        try {
            for (String part : List.of("class/net", "devices/virtual/net")) {
                cover(Path.of("/sys", part), scratch.resolve(part));
            }
        } finally {
            LibC.get().umount2(scratch.toString(), MNT_DETACH);
        }
    }

    private static void cover(Path original, Path replacement) {
        Errno.check(
                LibC.get().mount(replacement.toString(), original.toString(), "none", MS_BIND, 0),
                "give a host its own " + original);
    }
}
