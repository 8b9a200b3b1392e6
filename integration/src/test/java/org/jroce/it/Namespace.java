package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import jnr.ffi.LibraryLoader;
import jnr.ffi.Platform;

/** A network namespace that the tests made. Every test that uses a network does so inside one. */
final class Namespace implements AutoCloseable {
    private static final int CLONE_NEWNET = 0x4000_0000;
    private static final int O_RDONLY = 0;
    private static final AtomicInteger MADE = new AtomicInteger();

    private final String name;
    private final List<Program> programs = new CopyOnWriteArrayList<>();

    /** The calls that take a thread into a namespace. */
    public interface LibC {
        LibC INSTANCE = LibraryLoader.create(LibC.class)
                .load(Platform.getNativePlatform().getStandardCLibraryName());

        int open(String path, int flags);

        int setns(int fd, int type);

        int close(int fd);
    }

    /** Refers to a namespace that exists already. */
    Namespace(String name) {
        this.name = name;
    }

    static Namespace create(String role) {
        Needs.namespaces();
        Namespace namespace = new Namespace(uniqueName(role));
        Program.run("ip", "netns", "add", namespace.name).succeeded();
        Leftovers.OPEN.add(namespace);
        namespace.ip("link set lo up");
        return namespace;
    }

    static String uniqueName(String role) {
        return "jroce-" + ProcessHandle.current().pid() + "-" + MADE.incrementAndGet() + "-" + role;
    }

    String name() {
        return name;
    }

    String ip(String arguments) {
        return Program.run("ip", "-n", name, Program.words(arguments))
                .succeeded()
                .out();
    }

    /** The kernel takes up to a second to notice a carrier, and drops what is sent until then. */
    void awaitCarrier(String device) {
        Wait.until(
                () -> "a carrier on " + device, () -> ip("link show " + device).contains("state UP"));
    }

    /** Joins two namespaces with a veth pair, and brings both ends up. */
    void cable(String ownEnd, Namespace other, String otherEnd, int mtuBytes) {
        ip("link add %s mtu %d up type veth peer name %s mtu %d netns %s"
                .formatted(ownEnd, mtuBytes, otherEnd, mtuBytes, other.name));
        other.ip("link set " + otherEnd + " up");
        awaitCarrier(ownEnd);
        other.awaitCarrier(otherEnd);
    }

    /** Each setting is {@code name=value}, with the name relative to {@code net}. */
    void sysctl(String... settings) {
        run("sysctl", "-w", Stream.of(settings).map(setting -> "net." + setting).toList())
                .succeeded();
    }

    String macOf(String device) {
        return Program.words(ip("-brief link show " + device)).get(2);
    }

    ProgramResult run(Object... words) {
        return start(words).await();
    }

    /** Closing the namespace kills the program. */
    Program start(Object... words) {
        Program program = new Program("ip", "netns", "exec", name, List.of(words));
        programs.add(program);
        return program;
    }

    /**
     * Runs a task on a thread in this namespace. Sockets and threads that the task creates belong to the namespace too.
     */
    <T> T call(Callable<T> task) {
        FutureTask<T> inside = new FutureTask<>(() -> {
            int fd = LibC.INSTANCE.open("/run/netns/" + name, O_RDONLY);
            int status = LibC.INSTANCE.setns(fd, CLONE_NEWNET);
            LibC.INSTANCE.close(fd);
            assertThat(status).as("setns into " + name).isZero();
            return task.call();
        });
        new Thread(inside, name).start();
        try {
            return inside.get(Wait.TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | InterruptedException | TimeoutException e) {
            throw new AssertionError("a task failed in " + name, e);
        }
    }

    void endPrograms() {
        programs.forEach(Program::close);
        programs.clear();
    }

    @Override
    public void close() {
        endPrograms();
        Program.run("ip", "netns", "delete", name).succeeded();
        Leftovers.OPEN.remove(this);
    }
}
