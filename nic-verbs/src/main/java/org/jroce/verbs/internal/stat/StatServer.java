package org.jroce.verbs.internal.stat;

import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jroce.linux.unix.AnsweringSocket;
import org.jroce.linux.unix.SocketFolder;

/** Answers {@code jroce stat} for one device, on a thread of its own. */
public final class StatServer implements AutoCloseable {
    private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(3);

    private final AnsweringSocket socket;

    public StatServer(Supplier<Snapshot> snapshots) {
        this.socket = SocketFolder.ofUser().answerWith(() -> {
            try {
                return snapshots.get().toText();
            } catch (IllegalStateException e) {
                return ""; // The device has just been closed.
            }
        });
    }

    /** Every device of this user that answers. */
    public static List<Snapshot> askAll(SocketFolder folder) {
        return folder.askAll(ANSWER_TIMEOUT).stream()
                .flatMap(text -> Snapshot.parse(text).stream())
                .toList();
    }

    @Override
    public void close() {
        socket.close();
    }
}
