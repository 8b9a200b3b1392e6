package org.jroce.it;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;

/** A {@code jroce net} with a runtime folder of its own. */
final class RunningNet implements AutoCloseable {
    final Path runtime;

    private final List<Object> jroce;

    RunningNet(Path folder, Path launcher, List<String> prefix) {
        RunningService.requireLibrary();
        Needs.toSucceed("user namespaces", prefix, "unshare", "-rnm", "true");
        this.runtime = folder.resolve("run");
        this.jroce = List.of(prefix, "env", "-C", folder, "--default-signal", "JROCE_RUNTIME_DIR=" + runtime, launcher);
    }

    RunningNet up(String flags) {
        net("up --warm_up=0 " + flags).await().succeeded();
        return this;
    }

    Program net(String words, Object... more) {
        return new Program(jroce, "net", Program.words(words), List.of(more));
    }

    Program exec(String host, Object... command) {
        return net("exec " + host + " --", command);
    }

    String output(String host, String script) {
        return net("exec " + host, script).await().succeeded().out();
    }

    /** Returns once it listens on this port, by TCP or by RDMA CM. */
    Program server(String host, int port, String script) {
        Program server = net("exec " + host, "exec env " + script);
        String listens = ":%04X 0+:0000 0A|jroce/cm-service/[0-9]+/106%04x$".formatted(port, port);
        server.awaitWhileAlive(
                "listening",
                () -> exec(host, "grep", "-qsE", listens, "/proc/net/tcp", "/proc/net/tcp6", "/proc/net/unix")
                                .await()
                                .status()
                        == 0);
        return server;
    }

    JsonNode status() {
        return JsonOutput.of(net("status --json").await().succeeded().out());
    }

    long counter(String host, String name) {
        return Long.parseLong(output(host, "cat /sys/class/infiniband/jroce0/ports/1/hw_counters/" + name)
                .strip());
    }

    @Override
    public void close() {
        net("down").await().succeeded();
    }
}
