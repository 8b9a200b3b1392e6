package org.jroce.run;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jroce.linux.sys.Errno;
import org.jspecify.annotations.Nullable;

/** All that one program has created. A handle means nothing in any other program's. */
final class HandleTable {
    static final int MAX_OBJECTS = 1 << 17;

    /** Oldest first. */
    private final Map<Integer, Held> byHandle = new LinkedHashMap<>();

    private final Map<ResourceLimit, Long> used = new EnumMap<>(ResourceLimit.class);
    private final Map<ResourceLimit, Long> usedByAll;
    private int lastHandle;

    HandleTable(Map<ResourceLimit, Long> usedByAll) {
        this.usedByAll = usedByAll;
    }

    boolean hasRoomForId() {
        return byHandle.size() < MAX_OBJECTS && hasRoom(ResourceLimit.HEAP, Held.PLAIN_HEAP_BYTES);
    }

    /** Releases it again, and refuses, if it is one too many. */
    <T extends Held> T add(T held) {
        String excess = limitBrokenBy(held);
        if (excess != null) {
            held.release();
            throw new ErrnoException(Errno.ENOMEM, excess);
        }
        do {
            lastHandle = Math.max(1, lastHandle + 1);
        } while (byHandle.putIfAbsent(lastHandle, held) != null);
        held.handle = lastHandle;
        count(held, 1);
        return held;
    }

    private @Nullable String limitBrokenBy(Held held) {
        if (byHandle.size() == MAX_OBJECTS) {
            return "a process may hold " + MAX_OBJECTS + " objects";
        }
        return Stream.of(ResourceLimit.values())
                .filter(what -> !hasRoom(what, held.cost(what)))
                .map(ResourceLimit::describeLimit)
                .findFirst()
                .orElse(null);
    }

    private boolean hasRoom(ResourceLimit what, long cost) {
        return used.getOrDefault(what, 0L) + cost <= what.forOne
                && usedByAll.getOrDefault(what, 0L) + cost <= what.forAll;
    }

    <T extends Held> T get(int handle, Class<T> kind) {
        Held held = byHandle.get(handle);
        ErrnoException.check(kind.isInstance(held), "it names something that this process does not have");
        return kind.cast(requireNonNull(held));
    }

    <T extends Held> List<T> all(Class<T> kind) {
        return byHandle.values().stream()
                .filter(kind::isInstance)
                .map(kind::cast)
                .toList();
    }

    /** Null for handle 0. */
    <T extends Held> @Nullable T getOptional(int handle, Class<T> kind) {
        return handle == 0 ? null : get(handle, kind);
    }

    void destroy(Held held) {
        if (held instanceof Context || held instanceof CmEventChannel) {
            // They take along whatever is left in them, as closing a descriptor does.
            releaseAll(other -> held.equals(other.context())
                    || (other instanceof HostedCmId id && id.channel().equals(held)));
        }
        ErrnoException.check(held.users == 0, Errno.EBUSY, "it is still in use");
        release(held);
    }

    /** Newest first, so that users go before what they use. */
    void releaseAll(Predicate<Held> which) {
        List<Held> chosen =
                new ArrayList<>(byHandle.values().stream().filter(which).toList());
        Collections.reverse(chosen);
        chosen.forEach(this::release);
    }

    private void release(Held held) {
        if (!held.isReleased) {
            held.isReleased = true;
            byHandle.remove(held.handle);
            count(held, -1);
            held.release();
        }
    }

    private void count(Held held, int sign) {
        held.needs.forEach(needed -> needed.users += sign);
        for (ResourceLimit what : ResourceLimit.values()) {
            used.merge(what, sign * held.cost(what), Long::sum);
            usedByAll.merge(what, sign * held.cost(what), Long::sum);
        }
    }
}
