package org.jroce.it;

import java.nio.file.Path;
import java.util.List;

/** {@code tools/scripted-core} behind the TAP interface wire0 of a namespace. It shares no code with jroce. */
final class ScriptedCore implements AutoCloseable {
    static final String ADDRESS = "198.18.0.2";

    private static final Path TOOL = Jroce.ROOT.resolve("tools/scripted-core");

    final Namespace host;
    final Path memory;

    private final Path socket;

    /** @param delaySeconds how long it takes for each packet */
    ScriptedCore(Path folder, double delaySeconds) {
        Needs.python();
        this.host = Namespace.create("core");
        this.memory = folder.resolve("memory");
        this.socket = folder.resolve("socket");
        host.ip("tuntap add wire0 mode tap");
        host.ip("address add 198.18.0.1/24 dev wire0");
        host.ip("link set wire0 up");
        host.start(TOOL, "run", "wire0", socket, "--delay", delaySeconds, "--memory", memory, "--cnp")
                .awaitOutput("ready");
        host.awaitCarrier("wire0");
    }

    /** The user's set-up command, with variables before it and a planted fault or nothing after it. */
    String setup(String variables, String fault) {
        return variables + " '" + TOOL + "' reset '" + socket + "'" + (fault.isEmpty() ? "" : " --fault " + fault);
    }

    Program jroce(String words, Object... more) {
        return Jroce.start(host, words, List.of(more), ADDRESS);
    }

    @Override
    public void close() {
        host.close();
    }
}
