package org.jroce.learn;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Map;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;

/** The terminal's keys, each as soon as it is pressed. Closing this gives the terminal its line mode back. */
public final class Keyboard implements Tutor.KeySource, AutoCloseable {
    private static final int CTRL_C = 3;
    private static final int CTRL_D = 4;
    private static final int ESCAPE = 27;
    private static final int BACKSPACE = 127;

    /** The bytes of one key come within this time of each other. */
    private static final long SEQUENCE_GAP_MS = 100;

    /** The arrows to the right and left, and Page Down and Page Up, which a presenter's remote control sends. */
    private static final Map<String, String> SEQUENCES = Map.of("C", "n", "D", "b", "6~", "n", "5~", "b");

    private final Terminal terminal;

    public Keyboard() throws IOException {
        // This provider runs stty, so the lessons still need no native library. Only keys are read, so the type
        // of the terminal does not matter, and for TERM=dumb JLine would wait for Enter.
        terminal = TerminalBuilder.builder()
                .system(true)
                .type("ansi")
                .provider(TerminalBuilder.PROP_PROVIDER_EXEC)
                .nativeSignals(false)
                .graphemeCluster(false)
                .dumb(true)
                .build();
        terminal.enterRawMode();
    }

    @Override
    public @Nullable String next() throws InterruptedException {
        try {
            int key = terminal.reader().read();
            return switch (key) {
                case -1, CTRL_D -> null;
                case CTRL_C -> throw new InterruptedException(); // In raw mode it is a key, and not a signal.
                case '\r', '\n', ' ' -> "n";
                case BACKSPACE -> "b";
                case ESCAPE -> SEQUENCES.getOrDefault(restOfSequence(), "?");
                default -> Character.toString(Character.toLowerCase(key));
            };
        } catch (InterruptedIOException e) {
            throw new InterruptedException();
        } catch (IOException e) {
            return null; // The terminal has hung up.
        }
    }

    /** An unknown sequence is read to its end too, or its last letter would act as a key. */
    private String restOfSequence() throws IOException {
        StringBuilder rest = new StringBuilder();
        int next = terminal.reader().read(SEQUENCE_GAP_MS);
        if (next == '[' || next == 'O') {
            do {
                next = terminal.reader().read(SEQUENCE_GAP_MS);
                rest.append((char) next);
            } while (next >= ' ' && next < '@');
        }
        return rest.toString();
    }

    @Override
    public void close() throws IOException {
        terminal.close();
    }
}
