package org.jroce.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;

/** Collects one stream of a child process as it comes, so that the child never blocks on a full pipe. */
final class StreamCollector {
    private final StringBuffer text = new StringBuffer();
    private final Thread collector;
    private int taken;

    StreamCollector(InputStream stream) {
        collector = new Thread(() -> collect(stream), "child-output");
        collector.setDaemon(true);
        collector.start();
    }

    private void collect(InputStream stream) {
        byte[] chunk = new byte[65_536];
        try (stream) {
            for (int length = stream.read(chunk); length >= 0; length = stream.read(chunk)) {
                text.append(new String(chunk, 0, length, ISO_8859_1));
            }
        } catch (IOException e) {
            text.append("\n[the rest is lost: ").append(e.getMessage()).append("]\n");
        }
    }

    boolean hasEnded() {
        return !collector.isAlive();
    }

    boolean holds(String words) {
        return text.indexOf(words, taken) >= 0;
    }

    String takeLine() {
        int end = text.indexOf("\n", taken);
        String line = text.substring(taken, end);
        taken = end + 1;
        return line;
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
