package org.jroce.verbs;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** What all verbs objects share: each belongs to a parent, and closing the parent closes it. */
abstract class Resource implements AutoCloseable {
    private final Object lock = new Object();

    private final @Nullable Resource parent;
    private final String kind;
    private final Set<Resource> children = new LinkedHashSet<>();
    private volatile boolean closed;

    /** How many QPs need this open. */
    int users;

    Resource(@Nullable Resource parent, String kind) {
        this.parent = parent;
        this.kind = kind;
    }

    /** Guards the tree of resources and the control calls of one device. The packet path never takes it. */
    Object lock() {
        return parent == null ? lock : parent.lock();
    }

    /** Creates a child, unless this is closed. */
    final <T extends Resource> T adopt(Supplier<T> factory) {
        synchronized (lock()) {
            requireOpen();
            T child = factory.get();
            children.add(child);
            return child;
        }
    }

    final boolean isClosed() {
        return closed;
    }

    final void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the " + kind + " is closed");
        }
    }

    final void closeWithChildren(Runnable release) {
        synchronized (lock()) {
            if (closed) {
                return;
            }
            if (users > 0) {
                throw new IllegalStateException("the " + kind + " is still in use: close its QPs first");
            }
            List<Resource> usersFirst = new ArrayList<>(children);
            usersFirst.sort(
                    Comparator.comparing(child -> !(child instanceof ProtectionDomain || child instanceof QueuePair)));
            try {
                CloseHelper.closeAll(usersFirst);
            } finally {
                closed = true;
                if (parent != null) {
                    parent.children.remove(this);
                }
                release.run();
            }
        }
    }

    @Override
    public abstract void close();
}
