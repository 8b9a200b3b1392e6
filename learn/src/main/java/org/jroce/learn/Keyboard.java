package org.jroce.learn;

import java.io.IOError;
import java.io.IOException;
import java.io.InterruptedIOException;
import org.jline.keymap.BindingReader;
import org.jline.keymap.KeyMap;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;

/** The terminal's keys, each as soon as it is pressed. Closing this gives the terminal its line mode back. */
public final class Keyboard implements Tutor.KeySource, AutoCloseable {
    /** In raw mode, Ctrl-C is a key and not a signal. */
    private static final String INTERRUPT = "interrupt";

    private final Terminal terminal;
    private final BindingReader reader;
    private final KeyMap<String> names = new KeyMap<>();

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
        reader = new BindingReader(terminal.reader());
        for (char letter = 'a'; letter <= 'z'; letter++) {
            names.bind(String.valueOf(letter), String.valueOf(letter), String.valueOf(Character.toUpperCase(letter)));
        }
        // A presenter's remote control sends Page Down and Page Up.
        names.bind("n", "\r", "\n", " ", "\033[C", "\033OC", "\033[6~");
        names.bind("b", KeyMap.del(), "\033[D", "\033OD", "\033[5~");
        names.bind("q", KeyMap.ctrl('D'));
        names.bind(INTERRUPT, KeyMap.ctrl('C'));
        names.bind("?", "\033[A", "\033OA", "\033[B", "\033OB", "\033[H", "\033[F", "\033[3~");
        names.setNomatch("?");
        names.setUnicode("?");
    }

    @Override
    public @Nullable String next() throws InterruptedException {
        try {
            String name = reader.readBinding(names);
            if (INTERRUPT.equals(name)) {
                throw new InterruptedException();
            }
            return name;
        } catch (IOError e) {
            if (e.getCause() instanceof InterruptedIOException) {
                throw new InterruptedException();
            }
            return null; // The terminal has hung up.
        }
    }

    @Override
    public void close() throws IOException {
        terminal.close();
    }
}
