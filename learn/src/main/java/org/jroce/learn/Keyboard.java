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
public final class Keyboard implements Tutor.Keys, AutoCloseable {
    private final Terminal terminal;
    private final BindingReader reader;
    private final KeyMap<String> names = new KeyMap<>();

    public Keyboard() throws IOException {
        // This provider runs stty, so the lessons still need no native library.
        terminal = TerminalBuilder.builder()
                .system(true)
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
        names.bind("n", "\r", "\n", " ", "\033[C", "\033OC");
        names.bind("b", KeyMap.del(), "\033[D", "\033OD");
        names.bind("q", KeyMap.ctrl('D'), KeyMap.ctrl('C'));
        names.bind("?", "\033[A", "\033OA", "\033[B", "\033OB");
        names.setNomatch("?");
        names.setUnicode("?");
    }

    @Override
    public @Nullable String next() throws InterruptedException {
        try {
            return reader.readBinding(names);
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
