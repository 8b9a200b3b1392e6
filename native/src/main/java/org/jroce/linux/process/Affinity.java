package org.jroce.linux.process;

import java.io.File;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.sys.Struct;

/** Keeps this process on chosen processors, or on a NUMA node. */
public final class Affinity {
    private static final Path SYSTEM = Path.of("/sys/devices/system");
    private static final Pattern RANGE = Pattern.compile("(\\d{1,5})(?:-(\\d{1,5}))?");
    private static final int MPOL_BIND = 2;
    private static final int SET_MEMPOLICY_X86 = 238;
    private static final int SET_MEMPOLICY_ARM = 237;

    private Affinity() {}

    /** From the kernel's form of a list, such as {@code 0-3,8}. */
    public static BitSet parseList(String text) {
        BitSet members = new BitSet();
        for (String part : text.split(",", -1)) {
            Matcher range = RANGE.matcher(part.strip());
            boolean isRange = range.matches();
            int first = isRange ? Integer.parseInt(range.group(1)) : 0;
            int last = isRange && range.group(2) != null ? Integer.parseInt(range.group(2)) : first;
            if (!isRange || last < first) {
                throw new IllegalArgumentException("'" + text + "' is not a list such as 2 or 0-3,8");
            }
            members.set(first, last + 1);
        }
        return members;
    }

    /** Moves every thread, the JVM's own too. Later threads inherit the choice. */
    public static void pinTo(BitSet cpus) {
        String present = read("cpu/present");
        BitSet absent = (BitSet) cpus.clone();
        absent.andNot(parseList(present));
        if (!absent.isEmpty()) {
            throw new IllegalArgumentException(
                    "there is no CPU " + absent.nextSetBit(0) + "; this host has " + present);
        }
        Struct mask = maskOf(cpus);
        Set<String> moved = new HashSet<>();
        // A thread that has not moved yet may start another meanwhile.
        for (List<String> threads = threads(); !moved.containsAll(threads); threads = threads()) {
            threads.stream().filter(moved::add).forEach(thread -> pin(Integer.parseInt(thread), mask));
        }
        Reference.reachabilityFence(mask);
    }

    /** Runs on the node's processors, and takes the memory that the calling thread touches from now on from it. */
    public static void bindToNode(int node) {
        String online = read("node/online");
        if (node < 0 || !parseList(online).get(node)) {
            throw new IllegalArgumentException("there is no node " + node + "; this host has " + online);
        }
        String cpus = read("node/node" + node + "/cpulist");
        if (cpus.isEmpty()) {
            throw new IllegalArgumentException("node " + node + " has no CPUs");
        }
        pinTo(parseList(cpus));
        BitSet nodes = new BitSet();
        nodes.set(node);
        Struct mask = maskOf(nodes);
        int number = LibC.isX86() ? SET_MEMPOLICY_X86 : SET_MEMPOLICY_ARM;
        long result = LibC.get().syscall(number, MPOL_BIND, mask.address(), (long) Byte.SIZE * mask.capacity() + 1);
        Reference.reachabilityFence(mask);
        // Containers forbid the call. Linux then still takes a page from the node that first touches it, if it can.
        if (result == -1 && Errno.last() != Errno.EPERM) {
            throw LinuxException.of(Errno.last(), "take memory from node " + node);
        }
    }

    private static void pin(int thread, Struct mask) {
        if (LibC.get().sched_setaffinity(thread, mask.capacity(), mask.address()) == 0) {
            return;
        }
        int errno = Errno.last();
        if (errno == Errno.EINVAL) {
            throw new IllegalArgumentException("those CPUs are offline, or outside this process's cpuset");
        }
        if (errno != Errno.ESRCH) {
            throw new LinuxException("cannot choose the CPUs: " + LibC.get().strerror(errno));
        }
    }

    private static Struct maskOf(BitSet members) {
        long[] words = members.toLongArray();
        Struct mask = new Struct(words.length * Long.BYTES);
        for (int i = 0; i < words.length; i++) {
            mask.putLong(i * Long.BYTES, words[i]);
        }
        return mask;
    }

    /** Without /proc, 0 names the calling thread. */
    private static List<String> threads() {
        return List.of(Objects.requireNonNullElse(new File("/proc/self/task").list(), new String[] {"0"}));
    }

    private static String read(String file) {
        try {
            return Files.readAllLines(SYSTEM.resolve(file)).stream().findFirst().orElse("");
        } catch (IOException e) {
            throw new LinuxException("cannot read " + SYSTEM.resolve(file) + ", which describes the processors");
        }
    }
}
