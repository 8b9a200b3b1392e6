package org.jroce.run;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jroce.linux.sys.Errno;
import org.jroce.verbs.internal.core.Mr;
import org.jspecify.annotations.Nullable;

/** The objects of one program, by handle. Each program has its own table, so it cannot name the objects of another. */
final class HandleTable {
    static final int MAX_OBJECTS = 1 << 17;

    /** The devices of a network share one JVM, and each has its own thread. */
    private static final Map<ResourceLimit, Long> USED_BY_ALL = new ConcurrentHashMap<>();

    private final Map<Integer, UserObject> byHandle = new LinkedHashMap<>();

    private final Map<ResourceLimit, Long> used = new EnumMap<>(ResourceLimit.class);
    private int lastHandle;

    boolean hasRoomForId() {
        return byHandle.size() < MAX_OBJECTS && hasRoom(ResourceLimit.HEAP, UserObject.PLAIN_HEAP_BYTES);
    }

    /** Gives the object its handle. If it is past a limit, it is closed again and the call fails. */
    <T extends UserObject> T add(T entry) {
        String excess = limitBrokenBy(entry);
        if (excess != null) {
            entry.object.close();
            throw new ErrnoException(Errno.ENOMEM, excess);
        }
        do {
            lastHandle = Math.max(1, lastHandle + 1);
        } while (byHandle.putIfAbsent(lastHandle, entry) != null);
        entry.handle = lastHandle;
        count(entry, 1);
        return entry;
    }

    /** Runs an action that changes what the object costs, unless that would be past the limit on the heap. */
    void resize(UserObject entry, long newHeapBytes, Runnable action) {
        ErrnoException.check(
                hasRoom(ResourceLimit.HEAP, newHeapBytes - entry.cost(ResourceLimit.HEAP)),
                Errno.ENOMEM,
                ResourceLimit.HEAP.describeLimit());
        count(entry, -1);
        try {
            action.run();
        } finally {
            count(entry, 1);
        }
    }

    private @Nullable String limitBrokenBy(UserObject entry) {
        if (byHandle.size() == MAX_OBJECTS) {
            return "a process may hold " + MAX_OBJECTS + " objects";
        }
        return Stream.of(ResourceLimit.values())
                .filter(what -> !hasRoom(what, entry.cost(what)))
                .map(ResourceLimit::describeLimit)
                .findFirst()
                .orElse(null);
    }

    private boolean hasRoom(ResourceLimit what, long cost) {
        return used.getOrDefault(what, 0L) + cost <= what.forOne
                && USED_BY_ALL.getOrDefault(what, 0L) + cost <= what.forAll;
    }

    /** @param kind the class of the {@link UserObject}, or of the core's object behind it */
    <T> T get(int handle, Class<T> kind) {
        UserObject entry = byHandle.get(handle);
        Object found = entry == null || kind.isInstance(entry) ? entry : entry.object;
        ErrnoException.check(kind.isInstance(found), "it names something that this process does not have");
        return kind.cast(requireNonNull(found));
    }

    <T extends UserObject> List<T> all(Class<T> kind) {
        return byHandle.values().stream()
                .filter(kind::isInstance)
                .map(kind::cast)
                .toList();
    }

    /** Null for handle 0. */
    <T> @Nullable T getOptional(int handle, Class<T> kind) {
        return handle == 0 ? null : get(handle, kind);
    }

    void destroy(UserObject entry) {
        boolean isInUse = entry.object.isInUse() || (entry.object instanceof Mr mr && mr.hasWindows());
        ErrnoException.check(entry.destroysUsers() || !isInUse, Errno.EBUSY, "it is still in use");
        entry.object.close();
    }

    void remove(UserObject entry) {
        if (byHandle.remove(entry.handle, entry)) {
            count(entry, -1);
        }
    }

    private void count(UserObject entry, int sign) {
        for (ResourceLimit what : ResourceLimit.values()) {
            used.merge(what, sign * entry.cost(what), Long::sum);
            USED_BY_ALL.merge(what, sign * entry.cost(what), Long::sum);
        }
    }
}
