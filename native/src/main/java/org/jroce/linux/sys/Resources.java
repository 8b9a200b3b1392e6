package org.jroce.linux.sys;

import java.util.ArrayDeque;
import java.util.Deque;
import org.agrona.CloseHelper;

/** Things that are opened one after another, and closed together in the opposite order. */
public final class Resources implements AutoCloseable {
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    public <T extends AutoCloseable> T own(T resource) {
        opened.push(resource);
        return resource;
    }

    /** Closes all, even if one fails. Closing again does nothing. */
    @Override
    public void close() {
        try {
            CloseHelper.closeAll(opened);
        } finally {
            opened.clear();
        }
    }
}
